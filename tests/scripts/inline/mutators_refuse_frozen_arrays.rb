# After warm-up, each inline mutator raises FrozenError and changes nothing, even where it has room or no work.
def append(list) = list << 1
def chain(list) = list << 1 << 2 << 3
def spin(list, count) = list.rotate!(count)
def splice(list, source) = list[0, source.size] = source
def unpack(list) = (list[0], list[1] = [8, 9])

CALLS = [->(a) { append(a) }, ->(a) { chain(a) }, ->(a) { spin(a, 1) }, ->(a) { spin(a, 0) },
         ->(a) { splice(a, [8, 9]) }, ->(a) { splice(a, []) }, ->(a) { unpack(a) }]

def refusals(list)
  CALLS.count do |call|
    call.call(list)
    false
  rescue FrozenError => e
    e.receiver.equal?(list)
  end
end

5_000.times { |i| refusals([i, 2, 3, 4]) }
roomy = (1..20).to_a
roomy.pop(16)
[[], [1], [1, 2, 3, 4], roomy, [0.5, 1.5], ["a", nil]].each { p [refusals(it.freeze), it] }
p 1_000.times.sum { refusals(roomy) }, roomy, refusals(roomy.dup)
begin
  append([1].freeze)
rescue FrozenError => e
  puts e.message
end
