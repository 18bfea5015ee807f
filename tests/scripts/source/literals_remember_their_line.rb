# flags: --debug-frozen-string-literal -W:deprecated
chilled = "text"
chilled << "!"
frozen = eval("# frozen_string_literal: true\n'text'", nil, "other.rb")
p((frozen << "!" rescue $!))
