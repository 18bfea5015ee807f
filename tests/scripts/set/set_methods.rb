# Set's methods, with their argument forms and errors.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

set = Set[3, 1, 2]
p set, set | [4], set & [2, 3, 9], set - [1], set ^ [1, 5], set.add?(1), set.dup.delete?(1), set.join("-")
p set <= Set[1, 2, 3], set < Set[1, 2, 3], set <=> Set[1], set <=> Set[7], set.disjoint?([4]), set === 2
p set == Set[1, 2, 3], set.hash == Set[1, 2, 3].hash, Set.new(1..3) { it / 2 }, [1, 1].to_set, set.to_set.equal?(set)
p set.dup.map!(&:odd?), set.dup.select!(&:odd?), set.dup.reject! { false }, set.classify(&:odd?), set
p Set[1, Set[2, Set[3]]].flatten, Set[1, 2, 4, 5].divide { |a, b| (a - b).abs == 1 }.map(&:sort).sort
p Set.new.compare_by_identity.merge([+"a", +"a"]).size, Set[+"a"].first.frozen?
class Tags < Set; end
p Tags[1], Set[].then { it << it }

puts failure { Set.new(1) }, failure { set <= [1] }, failure { set.each { set << 9 } }, failure { set.freeze << 1 }
