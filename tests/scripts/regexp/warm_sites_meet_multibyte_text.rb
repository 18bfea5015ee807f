# Sites that have only seen ASCII count characters, not bytes, and keep \w, \d, \s and \h to ASCII.
def survey(text)
  [text =~ /\d/, text[/\w+/], text.gsub(/[^\w\s]/, "?"), text.split(/\s/).size, text.match?(/\A[\h\s]+\z/),
   text.index(/\D\z/), text.scan(/[[:upper:]]/), text.sub(/(?a)[[:alpha:]]+/, "_"), text.match?(/\u00c9/i)]
end

3_000.times { |i| survey("Ab #{i}") }
["\u00e9t\u00e9 4", "\uff11\uff12\u30003", "\u00c9\u{1f600}9z", "a\u2003b\vc"].each { p survey(it) }
