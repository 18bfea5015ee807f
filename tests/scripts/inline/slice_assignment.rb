# a[start, length] = other is right when the size stays the same, and for every form that falls back.
class Window
  attr_accessor :start
  def initialize = @start = 0
  def copy(list, source) = (list[@start, 4] = source; list)
end

def splice(list, start, length, source) = (list[start, length] = source; list)
def value_of(list, source) = (list[0, 2] = source)

def model(list, start, length, source)
  start += list.size if start < 0
  Array.new(start) { list[it] } + source + list.drop(start + length)
end

window = Window.new
5_000.times do |i|
  window.start = i & 3
  window.copy([0] * 8, [i, 1, 2, 3])
  splice([0] * 8, i & 3, 2, [i, i])
  value_of([1, 2], [3, 4])
end

[0, 3, 4, 5, 8, 10, -4, -3, -8, 1.9].each { window.start = it; p window.copy((1..8).to_a, %i[a b c d]) }
window.start = 1
p [[], [9], [9] * 5, 9, nil, [0.5, nil, "s", 2**64]].map { window.copy((1..6).to_a, it) }

cases = [0, 1, 4, 9, 20].product([0, 1, 3, 4, 9, 21, -1], [0, 1, 2, 8, 17], [0, 1, 2, 8, 17])
wrong = cases.reject do |size, start, length, count|
  source = Array.new(count) { -it }
  start < -size || splice((1..size).to_a, start, length, source) == model((1..size).to_a, start, length, source)
end
p cases.size, wrong

[[0, 4], [1, 4], [0, 2], [4, 0]].each { |start, length| row = [1, 2, 3, 4]; p splice(row, start, length, row) }
convertible = Object.new
def convertible.to_ary = [:x, :y]
source = [7, 8]
p splice([1, 2, 3], 1, 2, convertible), value_of([1, 2], source).equal?(source), splice([1, 2], 1, 2**62 - 1, [7])

whole = (1..40).to_a
part = whole[0, 30]
p splice(part, 0, 2, [0, 0]).first(3), splice(whole, 1, 2, [-1, -1]).first(3), part.first(3)

[[-4, 1], [0, -1], [2**62 - 1, 1], [nil, 1], [0, nil]].each do |start, length|
  splice([1, 2, 3], start, length, [0])
rescue IndexError, TypeError => e
  p e.class
end
