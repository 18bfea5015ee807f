# NaN ends a while loop, continues an until loop, matches no case, and cannot become an Integer.
def turns(x, limit)
  up = 0
  up += 1 while x < limit && up < 3
  down = 0
  down += 1 until x >= limit || down == 3
  [up, down]
end

def selects(a, b) = [a < b ? a : b, a > b ? a : b, a <= b ? 1 : 0, a == a, a - a == 0.0, a * 0 == 0]
def sign(x) = [x.positive?, x.negative?, x.zero?, x.nan?, x.finite?,
  (case x when 0.0.. then :up when ..0.0 then :down end)]

def whole(x)
  x.to_i
rescue FloatDomainError => e
  e.message
end

5_000.times { |i| x = i - 2_500.5; turns(x, 0.5); selects(x, 0.5); sign(x); whole(x) }
nan = 0.0 / 0.0
p turns(nan, 1.0), turns(1.0, nan), selects(nan, 1.0), selects(1.0, nan), selects(Float::INFINITY, 1.0), sign(nan)
p whole(nan), whole(Float::INFINITY), whole(-Float::INFINITY)
