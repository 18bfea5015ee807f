def show
  p yield
rescue StandardError, SyntaxError => e
  puts "#{e.class}: #{e.message}"
end

["", " a  é\tb ", ",a,,é,,", "abc"].product([nil, " ", ",", "", //, / /, /(,)|(x)/, /,*/, /(?=b)/, /\b/]) do |text, separator|
  p [text, separator, *[0, -1, 1, 2, 4].map { text.split(separator, it) }]
end
p "a,b,,".split(",") { p it }
show { "a".split(1) }
show { "\xff".split(",") }
show { "a".split(",", 2**40) }

["é", /é+/, "", //, "x", /\Gb/].each do |pattern|
  p [pattern, "aééb".partition(pattern), "aééb".rpartition(pattern), "éa".start_with?(pattern)]
  p([-5, -2, 0, 2, 3, 4, 5].map { ["aééb".index(pattern, it), "aééb".rindex(pattern, it)] })
  p ["aééb".byteindex(pattern, 3), "aééb".byterindex(pattern), "aééb".byterindex(pattern, 1)]
end
p "é".index("\xA9"), "é".start_with?("\xC3"), :ab.start_with?("x", /a/), $~
show { "é".byteindex("a", 1) }
show { "a".index(1) }
show { "é".index("\xff".b) }
