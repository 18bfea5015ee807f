# Array#rotate! is right for every length and any count.
def spin(list, count) = list.rotate!(count)
def fixed(list) = [list.dup.rotate!, list.dup.rotate!(0), list.dup.rotate!(8), list.dup.rotate!(-1),
  list.dup.rotate!(-(2**62))]

def model(size, count) = Array.new(size) { |i| (i + count) % size }

5_000.times { |i| spin([1, 2, 3, 4], i & 3); fixed([i] * 16) }

[0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33].each do |size|
  counts = [*(-2 * size - 1..2 * size + 1), 2**31, -(2**31), 2**32 + 1, 2**62 - 1, -(2**62), 2**62, 2**63 - 1, -(2**63)]
  wrong = counts.reject { |count| spin((0...size).to_a, count) == model(size, count) }
  p [size, wrong, fixed((0...size).to_a).map(&:first)]
end
p spin([1, 2, 3], -(2**63)), spin([1, 2, 3, 4, 5, 6, 7], 2**63 - 1), spin([1, 2, 3], 1.9), spin([nil, "a", 0.5, :b], 3)

list = (1..40).to_a
part = list[2, 30]
p spin(list, 5).equal?(list), part.first(2), spin(part, -1).first(2), list.first(2)
list.shift(35)
p spin(list, 2)

[2**63, -(2**63) - 1, nil, "1"].each do |count|
  spin([1, 2], count)
rescue RangeError, TypeError => e
  p e.class
end
