def show
  p yield
rescue StandardError, SyntaxError => e
  puts "#{e.class}: #{e.message}"
end

[/a/, /a\/b/mix, /(?i:a)/, /(?i:a)(b)/, /(?m)a/, /é/, /\u00e9/, /\xff/n, /a/n, /a/u, /a/e, /\p{L}/, Regexp.new("\t/\x01"),
 Regexp.new("a", "im"), Regexp.new("a", true), Regexp.new(/a/x), /#{/a/i}b/].each do |regexp|
  p [regexp, regexp.to_s, regexp.source, regexp.options, regexp.encoding, regexp.fixed_encoding?, regexp.casefold?]
end
p(/(?<b>.)(?<a>.)(?<b>.)/.then { [it.names, it.named_captures] })
p [/a/ == /a/, /a/ == /a/i, /a/ == /a/n, /a/.hash == /a/.dup.hash, /a/.frozen?, Regexp.new("a").frozen?]
p Regexp.escape("a.b*c d\n-é"), Regexp.escape(:"a?"), Regexp.try_convert("a")
p Regexp.union, Regexp.union("a.", /b/i), Regexp.union(%w[a é]), Regexp.union(/a/m)
show { Regexp.union(/é/, /\xff/n) }
show { Regexp.new("a", "q") }
show { Regexp.new(1) }
show { Regexp.allocate.source }
show { Regexp.new("a").send(:initialize, "b") }
show { /é/ =~ "\xff".b }
show { /a/ =~ "\xff" }
show { Regexp.new("a", timeout: 0) }
show { Regexp.new('^(a*)*\1$', timeout: 0.01).match?("#{"a" * 100}b") }
