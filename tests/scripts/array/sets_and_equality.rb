# Arrays compared as wholes and as sets, short enough to be scanned and long enough to be hashed.
def show
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

[1, 12].each do |times|
  left = [1, 1.0, "a", [2], nil] * times
  right = ["a", 1, :b, [2]] * times
  show { [(left - right).uniq, left & right, left | right, left.intersect?(right), left.intersect?([2])] }
  show { [left.union([3], [3, 4]), left.difference([1], [nil]).size, left.intersection(right, [1])] }
  show { [left.count(1), left.index("a"), left.rindex(1), left.include?([2.0]), left.delete(1), left.delete(7) { :none }] }
end
show { [1] - 1 }
show { [[1] == [1.0], [1].eql?([1.0]), [1, [2]].hash == [1, [2]].hash, [1, 2].hash == [2, 1].hash] }
show { [[1, 2] <=> [1, 3], [1] <=> [1, 0], [1] <=> ["a"], [1] <=> 1] }
show { [[[1, 2], [3, 4]].assoc(3), [[1, 2], 5].rassoc(2), [1, 2, 3].uniq(&:odd?), [1].uniq!] }

one, other = [1], [1]
one << one
other << other
show { [one == other, one.eql?(other), one <=> other, one.hash == [1, one].hash, one] }
show { one.join }
show { [[1, [nil, [:a]], [], "é"].join("-"), [].join.encoding, [1].join.encoding] }
show { ["é", "\xff".b].join }
show { ["\xff\"".b, "é".encode("UTF-16LE")].map { |text| Class.new { define_method(:inspect) { text } }.new } }
