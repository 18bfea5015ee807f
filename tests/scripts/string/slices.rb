require_relative "fixtures/show"

positions = [[0], [3], [4], [-1], [-5], [1, 2], [4, 1], [5, 0], [1, -1], [-2, 9], [1..2], [1...-1], [4..], [5..], [..-3], [3..1], [-9..], [1.9], ["b"], ["x"], [nil], [/(x)?(b)/, 2], [/b/, 1], [/x/], [2**64]]
["abcd", "aéb😀", "\xE3b\x81\xFF"].product(positions) do |string, position|
  next if position[0].is_a?(Regexp) && !string.valid_encoding?
  try(string, :[], *position)
  try(string, :slice!, *position)
  try(string, :[]=, *position, "ü-")
end
try("b", :[]=, /(x)?b/, 1, "y")
[[1], [9], [1, 2], [-3, 2], [1..], [8, 1], [9..], [0, -1]].each { |position| try("aéb😀", :byteslice, *position) }
[0, 2, 3, -1, -3, -4].each { |index| try("é!", :insert, index, "xy") }
[[0, 1, "xy"], [1, 1, "x"], [1..2, ""], [9, 0, "x"], [0, 1, "éa", 2, 1], [0..0, "xyz", 1..], [0, "x"], [0, 1, "x", 0]].each { |arguments| try("aéb", :bytesplice, *arguments) }
[[0, 255], [-1, 256 + 65], [3, 0], [0, -(2**64) - 1]].each { |arguments| try("abc", :setbyte, *arguments) }
p [0, -1, 2, -3].map { |index| "é".getbyte(index) }

long = "é" * 300 + "😀z" * 300
p [0, 8, 9, 299, 300, 301, 777, 899, 900, -1, -602].map { |index| long[index] }, long.length, long[290, 12]
show { "a😀b".encode("UTF-16LE").then { |wide| [wide[1], wide[-2], wide.length, wide.reverse, wide.chop] } }
show { "aあ表\\".encode("Shift_JIS").then { |kanji| [kanji[-2], kanji.length, kanji.chop.end_with?("\\"), kanji.chop.include?("\\")] } }
