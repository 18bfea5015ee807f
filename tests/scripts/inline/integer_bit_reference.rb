# Integer#[] gives 0 for a negative bit and the sign from bit 63 up, for constant and variable bits.
def fixed(n) = [n[-64], n[-1], n[0], n[1], n[31], n[32], n[61], n[62], n[63], n[64], n[65], n[1_000]]
def bit(n, at) = n[at]
def branch(n, at) = n[at] == 1 ? :set : :clear
def of_constant(at) = [0b1010[at], -2[at]]

VALUES = [0, 1, -1, 0x5555_5555_5555, 2**31, 2**61, 2**62 - 1, -(2**62), -(2**61) - 1]
BITS = [-(2**62), -65, -64, -1, 0, 1, 31, 32, 60, 61, 62, 63, 64, 65, 127, 128, 2**32, 2**62 - 1]

def table = VALUES.map { |n| [fixed(n).join, BITS.map { bit(n, it) }.join, BITS.count { branch(n, it) == :set }] }

5_000.times { |i| fixed(i); bit(i, i & 15); branch(i, i & 15); of_constant(i & 3) }
first = table
first.each { p it }
p BITS.map { of_constant(it).join }
# The edges are now part of what the sites have seen.
p 100.times.all? { table == first }

p fixed(2**64 + 1), fixed(-(2**64)), bit(5, 2**64), bit(-5, 2**64), bit(-5, -(2**64)), bit(5, 2.9), bit(0xabc, 4..7)
begin
  bit(1, nil)
rescue TypeError => e
  p e.class
end
