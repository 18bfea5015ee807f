# Branches, loop conditions and case compare an Integer with a Float exactly, with a constant on either side.
def against_float(n) = [(:eq if n == 9_007_199_254_740_992.0), (:le if n <= 9_007_199_254_740_992.0), (:ne if n != 0.5)]
def against_int(f) = [(:eq if f == 9_007_199_254_740_993), (:ge if f >= 9_007_199_254_740_993),
  (:lt if f < 4_611_686_018_427_387_903)]
def covered(n) = case n when 0.0..9_007_199_254_740_992.0 then :inside else :outside end
def round_trip(n) = n.to_f == n

def steps(n, limit)
  count = 0
  while n <= limit
    n += 1
    count += 1
  end
  count
end

5_000.times { |i| against_float(i); against_int(i * 0.5); covered(i); round_trip(i); steps(0, 2.5) }
[2**53 - 1, 2**53, 2**53 + 1, 2**62 - 1].each { p [against_float(it), covered(it), round_trip(it)] }
[2.0**53, 2.0**53 + 2, 2.0**62].each { p against_int(it) }
p steps(2**60 - 5_000, 2.0**60)
