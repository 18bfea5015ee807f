def extremes(array) = [array.min, array.max]

[[], [4], [2, -7, 9], [2, 2**70, 1.5]].each { p extremes(it) }

class Integer
  def <=>(other) = self < other ? 1 : -1
end
p extremes([2, -7, 9])
