# Shifts that follow each other, or feed a mask, behave as if Integers had no width.
def pairs(n) = [(n << 8) >> 8, (n >> 3) << 3, (n << 32) << 32, (n >> 40) >> 40, (n << 60) & 0xff, (n << 61) >> 62]
def rotate32(n, by) = ((n << by) | (n >> (32 - by))) & 0xffff_ffff
def mask(bits) = (1 << bits) - 1
def masked_count(n, by) = [n << (by & 63), n >> (by & 127), n << -(by & 3)]

5_000.times { |i| pairs(i & 1); rotate32(i, i & 15); mask(i & 31); masked_count(i & 1, i & 31) }
[2, -1, -2, -3, 2**54, -(2**54) - 1, 2**62 - 1, -(2**62)].each { p pairs(it) }
p [0, 31, 32, 33, 40].map { rotate32(0xdead_beef, it) }, [61, 62, 63, 64, -1].map { mask(it) }
[61, 62, 63, 64, 127].each { p masked_count(1, it), masked_count(-3, it) }
