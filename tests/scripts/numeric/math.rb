require_relative "fixtures/show"

show <<~'RUBY'
  [Math.sqrt(16), Math.sqrt(-0.0), Math.cbrt(27), Math.hypot(3, 4), Math.log(8, 2), Math.log2(2**2000), Math.log10(1000)]
  [Math.gamma(5), Math.gamma(-0.0), Math.lgamma(0), Math.frexp(8), Math.ldexp(0.5, 4), Math.atanh(1), Math.sqrt(1/4r)]
  Math.sqrt(-1)
  Math.acos(2)
  Math.gamma(-1)
  Math.log("1")
RUBY
