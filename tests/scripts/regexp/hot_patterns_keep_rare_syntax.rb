CASES = {
  /strasse|ffi/i => "Straße oﬃce STRASSE ſtrasse",
  /собака|k/i => "СОБАКА \u212a",
  /\b(\w+) \1\b/ => "the then then end",
  /(?<quote>['"]).*?\k<quote>/ => %q(a "b'c" 'é'),
  /a(?i)b|c/ => "aB aC c",
  /(?a)\bé|(?u)\w+/ => "aé é1",
  /foo\Kbar|\Gx/ => "xxfoobar x",
  /{{.*?}}|a{,}/ => "{{ é }} {{}} a{,}",
  /"(?:[^"\\]|\\.)*"/ => '"a\"é" "\\\\" "open',
  /(?<=\$|é.)\d+(?! )/ => "$15 éx27 $3",
  /\s+\z|^$/ => "a \n\n b \n",
  /(\w+)@(\w+)\.com/ => "é a@b.org c@d.com e@.com f@g@h.com",
  /(?<n>\d(?<m>x)?){0}\g<n>(?i:\.\g<n>)+/ => "1.2x.3X 4x.5",
  /(\((?:[^()]|\g<1>)*\))/ => "(a(b)) ((c)",
  /\p{Age=5.0}+/ => "aé😀狐",
  /if|in|is|int|else|\d+/ => "int else is 42",
}

CASES.each do |regexp, text|
  results = -> { [text.gsub(regexp) { "<#{$~.to_a.join("|")}>" }, text.rindex(regexp)] }
  cold = results.call
  ["z", "ü"].each { regexp.match?(it * 20_000) }
  p [*cold, results.call == cold]
end
