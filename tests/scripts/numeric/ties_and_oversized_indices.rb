# A Float halfway between two shortest forms prints the even one, and a big Integer refuses an oversized Float index.
p (20..30).map { |power| 0.5**power }, 3 * 0.5**25, -(0.5**25), 1e23, 5e-324, 2.0**70
[[-(2**62) - 1, 5.9e20], [-(2**62) - 1, -5.9e20], [-(2**62) - 1, 2.5], [5, 5.9e20], [-(2**62) - 1, 2**70]].each do |number, index|
  p number[index]
rescue RangeError => error
  puts error.message
end
