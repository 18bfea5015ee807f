# retry and redo are loops: a local may change type around them, and a method's arguments are not evaluated again.
def settle(value, log = [])
  log << value
  100 / value + 1
rescue ZeroDivisionError
  value = nil
  retry
rescue TypeError
  value = 0.5
  retry
else
  log
end

def doubled(limit)
  value = 1
  checks = 0
  while (checks += 1) < 3
    value *= 2
    redo if value < limit
  end
  [value, checks]
end

def persist(times)
  tries = 0.0
  begin
    raise IOError if (tries += 1) < times
    tries
  rescue IOError
    retry
  end
end

5_000.times { |i| settle(i + 1); doubled(8) }
p settle(0), settle(nil), doubled(2**70), persist(5_000), $!
