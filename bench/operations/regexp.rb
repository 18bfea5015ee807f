operation "=~" do |size|
  text = ascii_text(size) + " id=123"
  measure { text =~ /id=\d+/ }
end

operation "=~, UTF-8" do |size|
  text = utf8_text(size) + " id=123"
  measure { text =~ /id=\d+/ }
end

operation "=~ that fails" do |size|
  text = ascii_text(size)
  measure { text =~ /[<>&]/ }
end

operation "match?" do |size|
  text = "a" * size
  measure { text.match?(/\A[a-z_]\w*\z/) }
end

operation "match? of blank text" do |size|
  text = " " * size
  measure { /\A\s*\z/.match?(text) }
end

operation "match? ignoring case" do |size|
  text = ascii_text(size) + " Content-Type"
  measure { text.match?(/content-type/i) }
end

operation "match? of words, UTF-8" do |size|
  text = utf8_text(size) + " while"
  measure { text.match?(/\b(?:if|else|while|return)\b/) }
end

operation "match and []" do |size|
  text = ascii_text(size) + " bob@example.com"
  measure { text.match(/(\w+)@(\w+)\.com/)[2] }
end

operation "match at a position" do |size|
  text = ascii_text(size)
  measure { /\G\w+/.match(text, 4).end(0) }
end

operation "$1 and $2" do |size|
  text = "key = #{"v" * size}"
  measure { [$1, $2] if text =~ /\A(\w+)\s*=\s*(.*)\z/ }
end

operation "named captures" do |size|
  text = ascii_text(size) + " 2024-05-17"
  measure { text.match(/(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/)[:month] }
end

operation "captures" do |size|
  text = "GET /#{"p" * size} HTTP/1.1"
  measure { text.match(%r{^([A-Z]+) (\S+) HTTP/(\d\.\d)$}).captures }
end

operation "lazy repetition" do |size|
  text = "{{ #{ascii_text(size)} }}"
  measure { text[/\{\{(.*?)\}\}/m, 1] }
end

operation "quoted string" do |size|
  text = ascii_text(size).inspect
  measure { text[/"(?:[^"\\]|\\.)*"/] }
end

operation "look-around" do |size|
  text = ascii_text(size) + " $15 each"
  measure { text[/(?<=\$)\d+(?= )/] }
end

operation "back-reference" do |size|
  text = ascii_text(size) + " the the end"
  measure { text[/\b(\w+) \1\b/] }
end

operation "Unicode properties" do |size|
  text = utf8_text(size)
  measure { text.scan(/\p{L}+/) }
end

operation "case on regexps" do |size|
  words = ascii_text(size).split
  measure do
    words.sum do |word|
      case word
      when /\A\d+\z/ then 1
      when /\A[A-Z]/ then 2
      when /[,.]\z/ then 3
      else 0
      end
    end
  end
end

operation "index" do |size|
  text = ascii_text(size) + "<"
  measure { text.index(/[<&]/, 1) }
end

operation "start_with?" do |size|
  text = ascii_text(size)
  measure { text.start_with?(/[A-Z]\w+/) }
end

operation "scan" do |size|
  text = ascii_text(size)
  measure { text.scan(/\w+/) }
end

operation "scan with groups, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.scan(/(\w)(\w*)/) }
end

operation "scan with a block" do |size|
  text = ascii_text(size)
  measure do
    count = 0
    text.scan(/[a-z]+/) { count += it.size }
    count
  end
end

operation "sub" do |size|
  text = ascii_text(size)
  measure { text.sub(/quick/, "slow") }
end

operation "sub of a suffix" do |size|
  text = ascii_text(size) + "  "
  measure { text.sub(/\s+\z/, "") }
end

operation "sub of a string" do |size|
  text = ascii_text(size)
  measure { text.sub("quick", "slow") }
end

operation "gsub" do |size|
  text = ascii_text(size)
  measure { text.gsub(/\s+/, "-") }
end

operation "gsub, UTF-8" do |size|
  text = utf8_text(size)
  measure { text.gsub(/[aeiou]/, "*") }
end

operation "gsub of a string" do |size|
  text = ascii_text(size)
  measure { text.gsub(" ", "%20") }
end

operation "gsub that finds nothing" do |size|
  text = ascii_text(size)
  measure { text.gsub(/\r\n?/, "\n") }
end

operation "gsub with references" do |size|
  text = ascii_text(size)
  measure { text.gsub(/(\w+) (\w+)/, '\2 \1') }
end

operation "gsub with a Hash" do |size|
  text = ascii_text(size).tr("qz", "<&")
  escapes = { "<" => "&lt;", ">" => "&gt;", "&" => "&amp;" }
  measure { text.gsub(/[<>&]/, escapes) }
end

operation "gsub with a block" do |size|
  text = ascii_text(size)
  measure { text.gsub(/\b[a-z]/) { it.upcase } }
end

operation "gsub with $1" do |size|
  text = ascii_text(size)
  measure { text.gsub(/ ([a-z])/) { $1.upcase } }
end

operation "gsub at line starts" do |size|
  text = ascii_text(size)
  measure { text.gsub(/^/, "  ") }
end

operation "split" do |size|
  text = ascii_text(size)
  measure { text.split(/\s*,\s*/) }
end

operation "split with a group" do |size|
  text = "a {{ b }} " * (size / 10)
  measure { text.split(/(\{\{.*?\}\}|\{%.*?%\})/m) }
end

operation "consuming by post_match" do |size|
  text = ascii_text(size)
  measure do
    rest = text
    count = 0
    while (found = /\A(?:\w+|\W)/.match(rest))
      rest = found.post_match
      count += 1
    end
    count
  end
end

operation "union" do |size|
  words = Array.new(size / 10 + 1) { "word#{it}" }
  measure { Regexp.union(words).source }
end

operation "escape" do |size|
  text = ascii_text(size)
  measure { Regexp.escape(text) }
end

operation "interpolated literal" do |size|
  text = ascii_text(size)
  word = "quick"
  measure { text.match?(/\b#{word}\b/) }
end
