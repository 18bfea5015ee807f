require_relative "fixtures/trial"

PIECES = %w`
  a b é ß . * + ? *? ++ | ( ( ) ) (?: (?= (?! (?<= (?<! (?> (?~ (?<n> (?i) (?x) (?u) (?-m: (?# (?(1) [ [ ] ] [^ - && [:alpha:] ^ $ { } {2} {,3} {2,1}
  {99999999999} \\ \\1 \\8 \\k<n> \\k<-1> \\g<n> \\g<0> \\b \\A \\z \\G \\K \\R \\X \\h \\W \\s \\p{L} \\p{ \\P{^Han} \\x \\xFF \\xE3 \\u{ \\u{61} \\u3042 \\u{110000}
  \\777 \\0 \\c \\C- \\M- \\M-\\C-a #
` + [" ", "\n", "\0", "\xFF"]
ENCODINGS = %w[UTF-8 UTF-8 UTF-8 UTF-8 BINARY US-ASCII EUC-JP Shift_JIS ISO-8859-1 UTF-16LE]
subject = -> { Trial.text(["a", "b", "ab", "é", "ss", "\n", " ", "あ", "-", "]", "\\", "#", "."], 6) }
source = -> { [Trial.text(PIECES, 6).force_encoding(Trial.pick(ENCODINGS)), Trial::RANDOM.rand(8), subject.call] }

Trial.check_kinds("compiling and searching", 200, source, String, RegexpError, ArgumentError, EncodingError) do |text, options, line|
  pattern = Regexp.new(text, options)
  [pattern.inspect, pattern.to_s, pattern.names, Regexp.linear_time?(pattern), line.rindex(pattern), line.split(pattern)]
  line.gsub(pattern, "<\\0>")
end
Trial.check("escaped text matches itself", 40, -> { [Trial.text(PIECES - ["\xFF"], 6), Trial::RANDOM.rand(8)] }) do |text, options|
  text[Regexp.new(Regexp.escape(text), options)] == text
end
