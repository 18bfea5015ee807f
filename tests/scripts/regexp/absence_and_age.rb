p "abss"[/(?~ab)/], "foo".scan(/(?~foo)/), "x\r\ny"[/(?~\r\n|zz)/], "aé€b"[/(?~é€)/], "a1b"[/(?~\db)/]
p "/* a */ b */"[%r{/\*(?~\*/)\*/}], "/*/ a */"[%r{/\*(?~\*/)\*/}], "abab"[/\A(?~ab)+\z/], "ab".match?(/\A(?~ab)\z/)

text = "a₹₺\u{20c1}\u{20cf}"
p [/\p{Age=5.2}/, /\p{Age=6.0}/, /\P{Age=6.0}/, /[\p{^age=16.0}]/, /\p{Age=17.0}/].map { text.scan(it).join.codepoints }
p((Regexp.new('\p{Age=99.0}') rescue $!))
p "a\u200cb c".scan(/[[:word:]]+/).size, "\u200d".match?(/[[:^word:]]/)
