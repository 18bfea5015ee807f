# A loop compiled while it runs keeps the locals, pending operands and handlers of the activation that entered it.
def pending(turns)
  i = 0
  ["before", 1.5 * turns, (i += 1 while i < turns; i), "after"]
end

def unset_until_late(turns)
  i = 0
  while i < turns
    late = i * 0.5 if i == turns - 2
    early = :set if i == 0
    never = 1 if i < 0
    i += 1
  end
  [early, late, never]
end

def nested(size)
  sum = 0
  y = 0
  while y < 3
    x = 0
    while x < size
      sum += x * y
      x += 1
    end
    sum = y == 0 ? sum + 2**62 : sum * 0.5
    y += 1
  end
  sum
end

def in_handlers(turns)
  log = []
  i = 0
  begin
    raise IOError
  rescue IOError
    i += 1 while i < turns
    log << $!.class
    i += 100 / (2 * turns - i) * 0 + 1 while true
  ensure
    i -= 1 while i > 10
    log << i
  end
rescue ZeroDivisionError => e
  log << e.cause.class
end

p pending(6_000), unset_until_late(6_000), nested(6_000), in_handlers(6_000)

count = 0
count += count < 5_500 ? 1 : 0.5 while count < 6_000
p count
