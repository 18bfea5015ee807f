# Negative zero, and Floats too large or small to be immediate, come back unchanged from wherever they are kept.
class Sample
  attr_accessor :value
end

def travel(x, sample, list)
  sample.value = x * 1.0
  list[0] = sample.value * 1
  captured = list[0] / 1.0
  -> { captured }.call
end

def with_integers(x) = [x + 0, 0 + x, x - 0, 0 - x, x * 0, 0 * x, x * -1, x % 2, x / -1]

def alternate(turns)
  zero = 0.0
  turns.times { zero = -zero }
  zero
end

sample = Sample.new
list = [0.5]
5_000.times { |i| travel(i + 0.5, sample, list); with_integers(i + 0.5) }
[0.0, -0.0, 5e-324, 1.727233711018889e-77, -1.727233711018889e-77, 1.7272337110188893e-77, 1.157920892373162e+77,
 2.315841784746324e+77, Float::MAX].each { p travel(it, sample, list) }
p with_integers(0.0), with_integers(-0.0), with_integers(-4.0), alternate(5_000), alternate(5_001)
