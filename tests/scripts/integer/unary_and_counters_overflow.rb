# Negation, abs, succ, pred, powers, Float conversion and loop counters all cross the fixnum limit exactly.
MAX = 2**62 - 1
def unary(n) = [-n, n.abs, n.succ, n.pred, ~n, n * -1, n * 2, n**2, n + n]
def truncated(f) = [f.to_i, f.floor, f.ceil, f.round]
def masked(a, b) = ((a & 0xffff_ffff) * (b & 0xffff_ffff)) >> 32

def last_of(from, to)
  seen = []
  from.upto(to) { |i| seen[0] = i }
  (from..to).each { |i| seen[1] = i }
  from.step(to, 2) { |i| seen[2] = i }
  (-from).downto(-to) { |i| seen[3] = i }
  seen
end

5_000.times { |i| unary(i); truncated(i * 0.5); masked(i, i); last_of(i, i + 1) }
[MAX, -MAX, -MAX - 1, 2**31].each { p unary(it) }
[2.0**62, -(2.0**62), 2.0**63, -(2.0**63), 1e19].each { p truncated(it) }
p masked(-1, -1), last_of(MAX - 2, MAX), last_of(MAX - 2, MAX + 2)
