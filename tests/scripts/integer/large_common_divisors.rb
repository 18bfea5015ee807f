def euclid(a, b) = b == 0 ? a.abs : euclid(b, a % b)

random = Random.new(3)
p(Array.new(60) do
  a, b, shared = Array.new(3) { random.rand(2**random.rand(1..300)) }
  (a * shared).gcd(-b * shared) == euclid(a * shared, b * shared)
end.uniq)

# Neighbouring Fibonacci numbers give the longest run of quotients.
small, large = 300.times.inject([1, 1]) { |(a, b), _| [b, a + b] }
p large.gcd(small), (large << 70).gcd(small << 65), large.gcd(large) == large, (2**200).gcd(2**200 - 1)
