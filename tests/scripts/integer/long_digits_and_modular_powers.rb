random = Random.new(7)
digest = ->(numbers) { numbers.inject(0) { |sum, number| (sum * 31 + number) % 1_000_000_007 } }

# Each length is near the edge of a group of digits or of words.
[38, 39, 57, 75, 76, 77, 152, 900, 7700, 7710].each do |length|
  numbers = [10**length - 1, 10**length, -10**length - 1, random.rand(10**length), 2**(length * 10 / 3 / 64 * 64 + 64) - 1]
  p [length, numbers.map { it.to_s.size }, digest[numbers.map { it.to_s.sum }], numbers.all? { it.to_s.to_i == it }]
end

[63, 64, 65, 128, 129, 256, 257, 384, 385, 576, 577].each do |bits|
  moduli = [2**bits - 1, 2**(bits - 1) + 1, random.rand(2**bits) | 1, 2**bits - 2, 1 - 2**bits]
  powers = moduli.flat_map do |modulus|
    bases = [0, -1, modulus, random.rand(2**(bits + 70))]
    bases.product([0, 1, 16, random.rand(2**70)]).map { |base, exponent| base.pow(exponent, modulus) }
  end
  p [bits, digest[powers]]
end
p (2**200).pow(2**70, 1), (2**200).pow(0, 1)

divisors = Array.new(60) do
  common = random.rand(2**random.rand(1..200))
  (common * random.rand(2**random.rand(1..400))).gcd(-common * random.rand(2**random.rand(1..400)))
end
p digest[divisors], (2**256 - 1).gcd(2**256 - 2), (2**256 - 1).gcd(2**192 - 1), (2**256).gcd(2**256)
