# Closures made together share their variables, with each other and with a method that has not returned.
def counter(start)
  count = start
  [-> { count += 1 }, ->(value) { count = value }, -> { count }]
end

def around(value)
  seen = 1
  set = proc { seen = value }
  before = seen + 1
  set.call
  [before, seen * 2]
end

def fresh(count)
  kept = []
  count.times do |i; scratch|
    kept << -> { [i, scratch] } if i >= count - 2
    scratch = i * 0.5 if i.odd?
    i += 100
  end
  kept.map(&:call)
end

5_000.times { |i| up, set, get = counter(i); up.call; set.call(get.call); around(i) }
up, set, get = counter(2**62 - 2)
p up.call, up.call, set.call(0.5), up.call, get.call, counter(0).last.call
p around(1.25), around("ab"), fresh(5_000)
