# Short-lived Arrays, Strings and cyclic objects are whole and distinct when a raise or a rare branch exposes them.
class Link
  attr_accessor :peer, :weight
  def initialize(weight) = @weight = weight
end

def cycle(n, divisor)
  a = Link.new(n * 0.5)
  b = Link.new([n, a])
  a.peer = b
  b.peer = a
  n / divisor
rescue ZeroDivisionError
  [a.peer.peer.equal?(a), b.weight[1].equal?(a), a.weight, b.weight[0]]
end

def literals(keep)
  list = [1, 2]
  text = +"ab"
  list[0] += 1
  keep&.push(list, text)
  list[1] = text << "c"
  list.size
end

def carried(turns)
  last = Link.new(0)
  previous = nil
  turns.times { previous, last = last, Link.new(last.weight + 1) }
  [previous.weight, last.weight, previous.equal?(last)]
end

5_000.times { |i| cycle(i, 1); literals(nil) }
kept = []
2.times { literals(kept) }
p cycle(3, 0), kept, kept[0].equal?(kept[2]), kept[0][1].equal?(kept[1]), carried(5_000)
