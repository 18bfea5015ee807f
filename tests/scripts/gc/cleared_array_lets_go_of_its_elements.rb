seen = ObjectSpace::WeakMap.new
kept = Array.new(200) { Object.new.tap { seen[it] = it } }
kept.clear
GC.start
p seen.keys.size < 100, kept, kept << 1
