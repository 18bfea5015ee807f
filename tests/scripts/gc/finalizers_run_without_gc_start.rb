$finalized = 0
def self.counter = proc { $finalized += 1 }
def abandon = 200.times { ObjectSpace.define_finalizer(Object.new, counter) }

abandon
before = GC.count
junk = "x" * 4000
junk = junk.succ while $finalized.zero? && GC.count < before + 500
p $finalized.positive?
