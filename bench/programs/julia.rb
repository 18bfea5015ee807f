# Float arithmetic on locals: how long each point of a grid takes to escape a Julia set.
def escape_time(x, y, limit)
  count = 0
  while count < limit && x * x + y * y <= 4.0
    x, y = x * x - y * y - 0.8, 2.0 * x * y + 0.156
    count += 1
  end
  count
end

SIZE = 800
total = 0
inside = 0
SIZE.times do |row|
  SIZE.times do |column|
    count = escape_time(column * 3.0 / SIZE - 1.5, row * 2.0 / SIZE - 1.0, 250)
    total += count
    inside += 1 if count == 250
  end
end
puts "iterations: #{total}", "points inside: #{inside}"
