require_relative "fixtures/show"

show <<~'RUBY'
  [7, -7].product([2, -2, 2.5]).map { |a, b| [a / b, a % b, a.divmod(b), a.div(b), a.remainder(b), a.ceildiv(b)] }
  [2**64 + 5, -2**70].product([7, -2**65]).map { |a, b| [a / b, a % b, a.divmod(b), a.remainder(b)] }
  [-2**62 / -1, (-2**62).abs, (2**62 - 1).succ, (-2**62).pred, (2**64 - 2**64).zero?]
  [1.fdiv(3), (10**400).fdiv(10**399), 1.fdiv(0), 1.quo(3), 1.fdiv(2r)]
  [2**-2, 2**0.5, (-8)**0.5, 0**0, (-1)**(2**64 + 1), 6**30, 4**(1/2r)]
  [3.pow(200, 1000), 3.pow(2**64, -7), (-3).pow(5, 2**65), 5.pow(0, 1)]
  [12.gcd(-18), 4.lcm(6), 0.lcm(0), (6**40).gcdlcm(4**30), Integer.sqrt(10**40 - 1)]
  [1234.digits, 0.digits, (2**64).digits(1000), (2**70).digits(2**64), 255.to_s(2), (-2**64).to_s(36)]
  [65.chr, 200.chr, 200.chr.encoding, 0x3042.chr("UTF-8"), 1.to_s.encoding]
  [3.times.size, -1.times.size, 1.upto(3.5).to_a, 3.downto(1).size, 1.upto(0).size, (2**64).upto(2**64 + 1).to_a]
  1 / 0
  1 % 0.0
  0**-1
  2**2**40
  1.pow(-1, 2)
  1.pow(1, 2.0)
  1.gcd(1.0)
  1.to_s(37)
  -1.digits
  256.chr
  Integer.sqrt(-1)
  1.upto("a") {}
RUBY
