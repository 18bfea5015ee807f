# A constant names one object for good, but that object's contents may change, even inside a frozen Array.
TABLE = [1, 2, 3]
NESTED = [[1], +"a"].freeze
LIMITS = { top: 5 }
def read = [TABLE[1], TABLE.size, NESTED[0][0], NESTED[1].size, LIMITS[:top]]

seen = Hash.new(0)
6_000.times do |turn|
  if turn == 5_000
    TABLE.unshift(0.5)
    NESTED[0][0] = nil
    NESTED[1] << "bc"
    LIMITS[:top] = :none
  end
  seen[read] += 1
end
p seen
