require "prism"
require "stringio"

def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

source = <<~'RUBY'
  # frozen_string_literal: true
  def é(a, b = 2**70, *, k: 1.5r) # :nodoc:
    super { _1 in [:"x", `y`] } unless $1
    while a do {b:}.each do end end
  end
  __END__
  data
RUBY
result = Prism.parse(source, line: 5)
puts result.value.inspect
p result.comments.map(&:slice), result.magic_comments.map(&:key), result.data_loc.slice, result.encoding
Prism.lex(source).value.each { |token, state| p [token.type, token.value, token.location.start_line, state] }

broken = Prism.parse("x = 1\ndef a(")
p broken.errors.map { [it.type, it.level, it.location.start_line] }, broken.warnings.map { [it.message, it.level] }
p Prism.parse("1 +").value.statements.body[0].arguments.arguments[0].class
p Prism.parse("a", scopes: [[:a]]).value.statements.body[0].class, Prism.parse_success?("yield", partial_script: true)
p Prism.parse_success?("f(*)", scopes: [Prism.scope(forwarding: [:*])]), Prism.parse_comments("=begin\n=end\n")[0].class
p Prism.parse("'a'", encoding: "EUC-JP").value.statements.body[0].unescaped.encoding
p Prism.parse("[1]", freeze: true).then { [it, it.value, it.value.location, it.value.statements.body].map(&:frozen?) }
p Prism.parse_stream(stream = StringIO.new(source)).success?, stream.read, Prism.parse_lex("1").value.map(&:class)
p Prism.parse_file(__FILE__).success?, Prism::StringQuery.new("Abc").then { [it.local?, it.constant?, it.method_name?] }
p Prism.parse_success?("[" * 20_000)
try { Prism.parse(nil) }
try { Prism.parse("", version: "1.8") }
try { Prism.parse("", colour: 1) }
try { Prism.parse("", command_line: "z") }
try { Prism.parse("", scopes: [["a"]]) }
