# Handlers that run all the time see the locals as they were, put $! back, and let other unwindings pass.
def check(n) = n % 3 == 0 ? raise(IOError, "n#{n}") : n

def guarded(log)
  yield
ensure
  log[0] += 1
end

def attempt(n, log)
  weight = 0.5
  guarded(log) do
    weight *= 3
    throw :out, :thrown if n % 7 == 0
    check(n)
  end
rescue IOError => e
  inner = (check(n + n % 2) rescue $!.message)
  [e.equal?($!), inner, weight]
end

def first_long(words) = words.gsub(/\w+/) { |word| word.size > 2 ? (break word) : word }

log = [0]
results = Array.new(6_000) { |n| [catch(:out) { attempt(n, log) }, $!, first_long(n.odd? ? "a bcd" : "a b")] }
p results.last(8), log
