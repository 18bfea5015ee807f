require "ripper"
require "stringio"

source = <<~'RUBY'
  def é(a, k: 1) = a.b(/c#{k}/i, :d, %w[e
    f]) \
    + 2 # sum
  puts <<~TEXT, 3
    one
      #{two}
  TEXT
  =begin
  =end
  __END__
  data
RUBY
Ripper.lex(source).each { p it.first(3) }
p Ripper.lex("def m(a); a.b 1 end").map { it[3] }, Ripper.lex_state_name(0), Ripper::EXPR_END_ANY
p Ripper.tokenize(StringIO.new("a  =\t1\n")), Ripper.tokenize("'é'".encode("ISO-8859-1")).map(&:encoding).uniq
p Ripper.slice("foo(1)\nbar(2)", "ident lparen int"), Ripper.tokenize("x = <<A\n  open\n"), Ripper.tokenize("[1, 'a")
p Ripper.sexp("a&.b(c) { |d| d + 1 }"), Ripper.sexp_raw("[1]"), Ripper.sexp("def"), Ripper.new("1 +").tap(&:parse).error?
p Ripper::Lexer.new("1 + )").tap(&:scan).errors.map(&:event).uniq, Ripper.tokenize("class a; end")

class Names < Ripper::Filter
  def on_ident(text, names) = names << [text, lineno, column, state.to_s]
end
p Names.new("a.b\nc", "file", 7).parse([])

class Calls < Ripper
  def on_ident(text) = (p [:ident, text, lineno]).then { text.upcase }
  def on_command(name, _arguments) = p([:command, name])
  def on_comment(text) = p([:comment, text])
end
Calls.parse("# note\nrun 1")

begin
  Ripper.sexp("def", raise_errors: true)
rescue SyntaxError => error
  p error.class
end
