def show
  p yield
rescue StandardError, SyntaxError => e
  puts "#{e.class}: #{e.message}"
end

['\0\&', '\2\1', "\\`|\\'", '\+', '\\\\1', '\z\\', '\9', "é", '\k<x>', '\k<x'].each do |template|
  show { "<ab>ab".gsub(/(a)(b)/, template) }
end
p "ab".sub(/(?<x>a)/, '[\k<x>\1]'), "a.a".gsub(".", '\0\0'), "aé".gsub("", "-"), "aéb".gsub(/b*/, "-")
p "abc".gsub(/[ab]/, "a" => 1), "abc".gsub(/./, Hash.new { |_, key| key.upcase }), "abc".gsub(/b/).to_a
p "abab".gsub(/(a)(b)/) { |text| "#{$2}#{text.sub(/a/, "")}" }, $~.begin(0)
text = +"aaa"
p text.sub!(/b/, ""), $~, text.sub!(/a/, "b"), text.gsub!("a") { "c" }, text.gsub!(/a/, "")
p "a".b.gsub(/a/, "é").encoding, "a1b22".scan(/\d+/), "a1b".scan(/(\w)(\d)?/), "aé".scan(""), "aaa".scan("aa")
"a1b2".scan(/(\w)(\d)/) { |letter, digit| p [letter, digit, $~.begin(0)] }
show { text.gsub(/./) { text << "x" } }
show { "a".freeze.sub!(/b/, "") }
show { "a".sub(/a/) }
show { "a".gsub(1, "") }
show { "a".gsub(/a/, 1) }
show { "éa".gsub(/a/, "\xff".b) }
