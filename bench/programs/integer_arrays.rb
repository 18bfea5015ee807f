# Integer loops over Arrays: a prime sieve, a matrix product, an edit distance and a backtracking search.
def count_primes(limit)
  composite = Array.new(limit + 1, false)
  (2..limit).count do |n|
    next false if composite[n]

    (n * n).step(limit, n) { |multiple| composite[multiple] = true }
    true
  end
end

def multiply(a, b)
  Array.new(a.size) do |row|
    Array.new(a.size) do |column|
      sum = 0
      a.size.times { |k| sum += a[row][k] * b[k][column] }
      sum % 1_009
    end
  end
end

def edit_distance(a, b)
  previous = (0..b.size).to_a
  a.each_with_index do |item, row|
    current = [row + 1]
    column = 0
    while column < b.size
      current << [previous[column] + (item == b[column] ? 0 : 1), previous[column + 1] + 1, current[column] + 1].min
      column += 1
    end
    previous = current
  end
  previous.last
end

def queens(size, row = 0, columns = [], rising = [], falling = [])
  return 1 if row == size

  solutions = 0
  size.times do |column|
    next if columns[column] || rising[row + column] || falling[row - column + size]

    columns[column] = rising[row + column] = falling[row - column + size] = true
    solutions += queens(size, row + 1, columns, rising, falling)
    columns[column] = rising[row + column] = falling[row - column + size] = false
  end
  solutions
end

matrix = Array.new(300) { |row| Array.new(300) { |column| (row * 31 + column * 17) % 101 } }
puts "primes: #{count_primes(5_000_000)}"
puts "matrix: #{multiply(matrix, matrix).sum(&:sum)}"
puts "edit distance: #{edit_distance(Array.new(4_000) { |n| n * n % 7 }, Array.new(4_000) { |n| n * 3 % 5 })}"
puts "queens: #{queens(12)}"
