# Array#<< returns its receiver and keeps every element across each growth, alone or in a chain.
def append(list, item) = list << item
def chain(list, a, b) = list << a << b << a << b << a << b << a << b
def watching(list) = list << list.size << list.size << list.last

5_000.times { |i| append([1], i); chain([], i, 1); watching([i]) }

p (0..70).reject { |size| append((0...size).to_a, size) == (0..size).to_a }
p (0..70).reject { |size| chain(Array.new(size, 0), 1, 2) == [0] * size + [1, 2] * 4 }
grown = []
5_000.times { |i| append(grown, i) }
p grown.size, grown.sum, append(grown, 0).equal?(grown)

p [nil, 0.5, 2**64, "text", [1]].map { append([1, 2], it) }, chain([1], 2, 0.5), append([0.5], 1), watching([])
itself = [1]
p append(itself, itself)

# Storage that is shared or has been shifted must not be written in place.
whole = (1..40).to_a
part = whole[0, 30]
copy = whole.dup
p append(part, :part).last(2), append(copy, :copy).last(2), append(whole, :whole)[29..]
queue = [1, 2, 3]
5_000.times { |i| append(queue, i).shift }
p queue, append(queue.clear, 1)

p append(Class.new(Array) { def <<(item) = super(item * 2) }.new, 4), append(+"a", "b"), append(1, 4)
