def Warning.warn(message, category: nil) = puts("#{category}: #{message}")

def literal = "text"
30.times { literal << "quietly" }
Warning[:deprecated] = true
text = literal
p text.frozen?, (+text).equal?(text)
2.times { text << "!" }
p text, (+text).equal?(text)
literal.dup << "a copy is plain"
literal.clone.upcase!
"#{text}" << "so is an interpolation"
literal.instance_variable_set(:@tag, 1)
literal.singleton_class
:name.to_s << "s"
(+:name.to_s) << "s"
eval("# frozen_string_literal: false\n'mutable' << 'x'")
p((literal.freeze << "x" rescue $!))
p(("shared".freeze.singleton_class rescue $!))
