# Random patterns, each searched until it is hot. The checksums cover every group of every match.
$VERBOSE = nil
SEED = [(ARGV[0] || 1).to_i]
def pick(choices) = choices[((SEED[0] = SEED[0] * 48_271 % 2_147_483_647) >> 8) % choices.size]

ATOMS = ["a", "b", "ab", "A", " ", ".", '\n', '\w', '\W', '\s', '[ab]', '[^a\n]', '[[:upper:]]', '\.', '[\w.]',
         "é", '\p{L}', '[^é]', "ss"]
ASSERTIONS = ["^", "$", '\A', '\z', '\Z', '\b', '\B', "(?=a)", "(?<!b)", "(?<=a|b.)", "(?!ab)"]
QUANTIFIERS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{,2}", "{2,}?", "++"]

def item(depth)
  case pick(depth == 0 ? [0, 0, 0, 0, 0, 1] : [0, 0, 0, 0, 1, 2, 2])
  when 0 then pick(ATOMS) + pick(QUANTIFIERS)
  when 1 then pick(ASSERTIONS)
  else "#{pick(["(", "(", "(?:", "(?i:", "(?m:", "(?>"])}#{pattern(depth - 1, pick(ATOMS))})#{pick(QUANTIFIERS)}"
  end
end

# Groups end in an atom, because engines differ over rounds of a loop that match nothing.
def pattern(depth, tail = "")
  Array.new(pick([1, 1, 2])) { Array.new(pick([1, 2, 3])) { item(depth) }.join + tail }.join("|")
end

def results(regexp, texts)
  texts.map { |text| text.gsub(regexp) { "<#{$~.begin(0)}#{$~.captures.map { it || "-" }.join(",")}>" } }
end

warm_up = ["x", "é"]
(ARGV[1] || 60).to_i.times do
  regexp = Regexp.new(pick(["", "", "^"]) + pattern(pick([0, 1, 2])))
  texts = Array.new(12) { |index| Array.new(index) { pick(["a", "a", "b", "A", " ", ".", "\n", index.even? ? "é" : "b"]) }.join }
  cold = results(regexp, texts)
  warm_up.each { |text| 500.times { regexp.match?(text) } }
  # The first branch never matches, but runs away, so the search starts again with a memo.
  runaway, long = Regexp.new("(?:x+x+)+y|#{regexp.source}"), "#{"x" * 14}#{texts.last}"
  500.times { runaway.match?("") }
  puts "#{regexp.source} #{cold.join.sum} #{results(regexp, texts) == cold} #{runaway.match(long).to_a == regexp.match(long).to_a}"
end

kept = []
"abc".gsub(/./) { |letter| kept << $~ unless letter == "b" }
p kept, $~
