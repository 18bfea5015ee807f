# A loop compiled while it runs shares its locals with closures and bindings made before it or during it.
def captured_before(turns)
  total = 0
  reset = -> { total = 0.5 }
  read = -> { total }
  i = 0
  while i < turns
    total += 1
    reset.call if i == turns - 10
    i += 1
  end
  [total, read.call]
end

def captured_during(turns)
  total = 0
  read = nil
  seen = []
  i = 0
  while i < turns
    8.times { |k| total += k }
    read = -> { [i, total] } if i == turns - 3
    seen << read.call if read
    i += 1
  end
  seen << read.call
ensure
  total = :finished
  p read.call
end

def inside_block(turns)
  outer = 0
  [1, 0.5].map do |step|
    i = 0
    (outer += step; i += 1) while i < turns
    outer
  end
end

p captured_before(6_000), captured_during(6_000), inside_block(6_000)
