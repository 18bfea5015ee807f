def show
  p yield
rescue StandardError, SyntaxError => e
  puts "#{e.class}: #{e.message}"
end

found = /(?<first>é+)(?<gap>-)?(?<last>\w)/.match("aééb!")
p found, found.to_a, found.captures, found.names, found.named_captures(symbolize_names: true), found.size
p found[0], found[-1], found[9], found[:first], found["gap"], found[1, 2], found[1..], found.values_at(0, :last, 2..4)
p found.pre_match, found.post_match, found.string.frozen?, found.regexp, found.dup == found
p found.offset(1), found.byteoffset(:first), found.offset(:gap), found.begin(3), found.end(0), found.match_length(1)
p found.deconstruct_keys([:last, :other, :first]), [$&, $`, $', $+, $1, $2, $4, Regexp.last_match(:last)]
show { found[:other] }
show { found.begin(4) }
show { $~ = 1 }
show { MatchData.allocate }

subject = +"abc"
subject =~ /b/
subject.replace("xyz")
p $~.string, $`
"a.b".sub(".", "")
p $~.regexp
p(/(?<word>\w+)/ =~ " é hi", word, /a/.match("aba", 1).begin(0), /a/.match?("ab", -1), /a/ === :a, /a/ === 1, $~)
p "ab".match("(b)") { it[1] * 2 }, :ab =~ /b/, :ab.match?(/c/), /a/.match(nil)
show { "a" =~ "a" }
show { "a".match(1) }
