# Stepping through ranges and numbers, with a block and as arithmetic sequences.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

sequences = [
  (1..10).step(3), (1...10) % 3, (10..1).step(-4), (1..0).step, (1.0..2).step(0.5), (0...1).step(0.1),
  (1.0...5.6).step(1.5), 1.step(10, 4), 1.step(by: -2, to: -4), 1.0.step(1.3, 0.1), 1.step(2, Float::INFINITY), 3.step(1)
]
sequences.each do |sequence|
  show { [sequence, sequence.size, sequence.to_a, sequence.first, sequence.first(2), sequence.last, sequence.last(2)] }
end
show { [1.step.first(3), (1.5..).step(2).first(2), 1.step(nil, -1).size, (..3).step(2).begin] }
show { 1.step(5, 2).then { [it.begin, it.end, it.step, it.exclude_end?, it == (1..5) % 2, it.next, it.with_index.to_a] } }
show { (1r..2).step(1/2r).to_a }
show { (2**62 - 2).step(2**62 + 1, 2) { p it } }
show { [("a".."e").step(2).to_a, (:a..:e).step(3).to_a, ("a".."aaa").step("a").to_a, ("y"..).step(2).first(3)] }
show { (1..3).step(0) {} }
show { 1.step(3, 0) }
show { 1.step(3, "a") {} }
show { 1.step(3, to: 4) }
show { (..3).step(1) {} }
show { ([1]..[2]).step {} }
show { 1.step.last }
show { (0.5..2).each {} }
show { Enumerator::ArithmeticSequence.new }
