operation "64-bit hash mixing" do |size|
  list = integers(size)
  measure { list.inject(0xcbf29ce484222325) { |hash, item| (hash ^ item) * 0x9e3779b97f4a7c15 & 0xffffffffffffffff } }
end

operation "64-bit xorshift" do |size|
  measure do
    state = 88_172_645_463_325_252
    size.times do
      state ^= state << 13 & 0xffffffffffffffff
      state ^= state >> 7
    end
    state
  end
end

operation "product modulo a 61-bit prime" do |size|
  list = integers(size)
  measure { list.inject(1) { |product, item| product * (item + 1_000_003) % 2_305_843_009_213_693_951 } }
end

operation "factorial", sizes: [25, 400] do |size|
  measure { (1..size).inject(:*) }
end

operation "big addition", sizes: [100, 4000] do |size|
  measure do
    a, b = 0, 1
    size.times { a, b = b, a + b }
    a
  end
end

operation "big to_s", sizes: [30, 900] do |size|
  number = 10**size / 7
  measure { number.to_s }
end

operation "big division", sizes: [30, 900] do |size|
  number, divisor = 10**size / 7, 10**(size / 2) / 3
  measure { number.divmod(divisor) }
end

operation "huge multiplication", sizes: [2000, 100_000], bar: false do |size|
  number = 10**size / 7
  measure { (number * number).bit_length }
end

operation "Integer#**" do |size|
  list = integers(size)
  measure { list.sum { it**2 } }
end

operation "Integer#pow with a modulus" do |size|
  list = integers(size)
  measure { list.sum { it.pow(65_537, 1_000_000_007) } }
end

operation "Integer#gcd and lcm" do |size|
  list = integers(size)
  measure { list.sum { it.gcd(5040) + it.lcm(12) } }
end

operation "Integer#digits" do |size|
  list = integers(size)
  measure { list.sum { it.digits.size } }
end

operation "Integer#divmod" do |size|
  list = integers(size)
  measure { list.map { it.divmod(7) } }
end

operation "Integer.sqrt and bit_length" do |size|
  list = integers(size)
  measure { list.sum { Integer.sqrt(it) + it.bit_length } }
end

operation "Float#round and floor" do |size|
  list = integers(size).map { it / 7.0 }
  measure { list.sum { it.round + it.floor } }
end

operation "Float#round to digits" do |size|
  list = integers(size).map { it / 7.0 }
  measure { list.map { it.round(2) } }
end

operation "Float#to_s" do |size|
  list = integers(size).map { it / 7.0 }
  measure { list.map(&:to_s) }
end

operation "Math" do |size|
  list = integers(size).map { it + 0.5 }
  measure { list.sum { Math.sin(it) + Math.log(it) + Math.sqrt(it) }.round(6) }
end

operation "Rational arithmetic" do |size|
  list = integers(size).map { Rational(it, 12) }
  measure { list.map { it * 3r / 5 + it - 1 } }
end

operation "Rational() and <" do |size|
  list = integers(size)
  measure { list.count { Rational(it, 360) < 5r } }
end

operation "Complex arithmetic" do |size|
  list = integers(size).map { Complex(it / 7.0, 0.5) }
  measure { list.map { it * it + it } }
end

operation "Complex() and abs" do |size|
  list = integers(size)
  measure { list.count { Complex(it, 0.5).abs < 99 } }
end

operation "Random#rand" do |size|
  random = Random.new(1)
  measure { Array.new(size) { random.rand + random.rand(100) } }
end

operation "Random#rand of a range" do |size|
  random = Random.new(1)
  measure { Array.new(size) { random.rand(1..6) } }
end

operation "big gcd", sizes: [30, 150] do |size|
  one, other = 10**size / 7, 3**(2 * size) + 2
  measure { one.gcd(other) }
end

operation "big pow with a modulus", sizes: [127, 255] do |size|
  modulus = 2**size - 19
  measure { (modulus / 7).pow(modulus - 2, modulus) }
end
