# Weak maps keep what is alive and drop most of what is not, and finalizers run by the time of exit.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

kept = +"kept"
map, key_map = ObjectSpace::WeakMap.new, ObjectSpace::WeakKeyMap.new
map[kept] = kept
key_map[kept] = [:only_here]
1000.times { map[Object.new] = key_map["key #{it}"] = 1 }
count = GC.count
GC.start
p GC.count > count, map[kept], map["kept"], map.size < 500, key_map["kept"], key_map.getkey("kept").equal?(kept)
show { key_map[1] = 1 }
p GC.disable, GC.enable
ObjectSpace.define_finalizer(kept, ->(_id) { puts "finalized" })
show { ObjectSpace.define_finalizer(kept, 1) }
