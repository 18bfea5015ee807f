# Multiple assignment from an Array pads, trims and gathers at every length, and falls back for other values.
def exact(source) = (a, b, c = source; [a, b, c])
def leading(source) = (a, *rest = source; [a, rest])
def middle(source) = (a, *rest, y, z = source; [a, rest, y, z])
def nested(source) = (a, (b, c), d = source; [a, b, c, d])
def value_of(source) = (_, _ = source)
def over_itself(source) = (source, b, c = source; [source, b, c])
def into_itself(source) = (source[1], source[0], source[2] = source; source)
def summed(source) = (a, b = source; a + b)

class Fields
  def load(source) = (@a, @b, @c = source; [@a, @b, @c])
end

fields = Fields.new
5_000.times do |i|
  row = [i, 1, 2]
  exact(row); leading(row); middle(row); nested([i, row, 2]); value_of(row); over_itself(row); into_itself(row)
  summed(row); fields.load(row)
end

convertible = Object.new
def convertible.to_ary = [:x, :y]
[[], [1], [1, 2], [1, 2, 3], [1, [2], 3, 4], (1..9).to_a, [0.5, nil, "s"], nil, 7, { a: 1 },
  convertible].each do |source|
  p [exact(source), leading(source), middle(source), nested(source), over_itself(source), fields.load(source)]
  p value_of(source).equal?(source)
end
p into_itself([1, 2, 3]), into_itself([1]), summed([2**62 - 1, 1]), summed([0.5, 1]), summed(%w[a b])

# Elements that were popped or shifted away are gone, although their storage is still there.
row = [1, 2, 3]
row.pop
p exact(row)
row.shift
p exact(row), exact([4, 5, 6].freeze)
row = [1, 2, 3]
leading(row)[1] << 4
p row
