$log = []

def guarded(tag)
  yield
ensure
  $log << tag if $loud
end

def twice(&) = guarded(:outer) { guarded(:inner, &) }
def returns(n) = (twice { return [n, n + 1] if n > 0 }; :fell)
def breaks(n) = twice { break n * 0.5 if n > 0 }

def overridden(n)
  yield
ensure
  return :overridden if n > 400
end

def raising(n)
  yield
ensure
  raise "in ensure" if n > 400
end

def from_rescue(n)
  guarded(:rescue) do
    raise "first"
  rescue
    return [$!.message, n]
  end
end

def looping(n)
  yield
ensure
  count = 0
  count += 1 while count < 3
  [1, 2].each { break if it > n }
  $log << count if $loud
end

def in_hash(table, wanted) = table.each { |key, value| return key if value == wanted }

table = { a: 1, b: 2 }
results = nil
600.times do |n|
  $loud = n == 599
  results = [returns(n), breaks(n), overridden(n) { break :broke }, (raising(n) { break n } rescue $!.message),
             from_rescue(n), $!, looping(n) { break n }, in_hash(table, 2)]
  p results if n == 300
end
table[:unlocked] = true
p results, $log
