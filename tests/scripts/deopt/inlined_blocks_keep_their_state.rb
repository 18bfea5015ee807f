# After a guard fails inside nested blocks, each iterator carries on from its place, and jumps still find their target.
def scan(rows, stop)
  total = 0
  weight = 0.5
  visited = []
  found = rows.each_with_index do |row, y|
    doubled = row.map do |cell|
      weight += 1
      2.times { |k| total += cell * k }
      next -1 if cell == 3
      return [:returned, total, weight, visited] if cell == stop
      cell * 2
    end
    visited << doubled
    break y if total > 1_000
  end
  [found.equal?(rows) || found, total, weight, visited]
end

5_000.times { scan([[1, 2], [3, 4]], 0) }
p scan([[1, 2.5, 3], [4]], 0)
p scan([[1], [2**62 - 1, 5], [6]], 0)
p scan([[1], [2, 7.0, 9]], 7)
p scan([[1, 2], 5..6], 0)
