def z = 1

def shapes(a = 1)
  x = 1; y = 2
  if !x then z
  elsif y
    x = 2
  end
  x = x ?
    z : 2
  while x < 4
    x += 1
  end
  x = [
    z,
    "a#{z}"]
  begin
    raise "no" if (x = !x)
    raise "yes"
  rescue TypeError
    z
  rescue
    retry unless x
  ensure
    z
  end
  case x
  when 3, 4 then z
  else
    z
  end
  z and
    z
end

def jumps
  i = 0
  while true
    i += 1
    if i == 1
      next
    end
    if i == 3
      break
    end
    z
  end
  begin
    i -= 1
  end while i > 1
  [1, 2].each do |n|
    if n == 1
      next
    end
    return n
  end
end

%i[shapes jumps].each do |name|
  lines = []
  TracePoint.new(:line) { lines << it.lineno if it.path == __FILE__ }.enable { send(name) }
  p lines
end
