# An error raised by an operator deep in small methods and blocks lists each of them, with the right line.
module Chain
  def self.divide(a, b)
    a / b
  end

  def self.each_part(list)
    list.each do |part|
      yield part
    end
  end

  def self.sum(list)
    total = 0
    each_part(list) do |part|
      total += divide(100, part)
    end
    total
  end
end

5_000.times { |i| Chain.sum([1, i + 1]) }
[[1, 0], [nil]].each do |list|
  Chain.sum(list)
rescue ZeroDivisionError, TypeError => e
  puts e.message, e.backtrace
end
