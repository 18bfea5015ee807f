require "json"

def show
  p yield
rescue StandardError => error
  p error
end

p JSON.parse(%({"a": [1, -0, 2.5e-3, 123456789012345678901, true, null], /* c */ "é\\n": "\\ud83d\\ude00\\/"} // end))
wide = (1..40).to_h { ["key #{it}", Array.new(it % 20) { |index| "#{"x" * index}\"é" }] }
p JSON.parse(JSON.generate(wide)) == wide

[
  "", "nul", "NaN", "01", "1.", "2 3", "[1,]", "[1 2]", "{a:1}", '{"a" 1}', '{"a":1,}', '"a', "\"a\tb\"", '"\u12"',
  '"\ud800"', '"\q"', "/* a", "[1,\n 2,\n x]", "[#{"é" * 30}]", "[" * 101 + "1"
].each { |text| show { JSON.parse(text) } }

show { JSON.parse('{"a":1,"a":2}', allow_duplicate_key: false) }
p JSON.parse('{"a":[NaN,-Infinity,],}', allow_nan: true, allow_trailing_comma: true, symbolize_names: true)
p JSON.parse('[1.5,"a",[]]', decimal_class: Rational, freeze: true).then { [it, it.map(&:frozen?)] }
p JSON.parse("[1]".encode("UTF-16LE")), JSON.parse('"é"'.b)

# A callback cannot pull the text from under the parser.
source = +'{"a":[1,"b"]}'
seen = []
p JSON.parse(source, on_load: ->(value) { source.clear; seen << value; value }), seen

begin
  JSON.parse("[" * 10_000_000, max_nesting: false)
rescue SystemStackError, JSON::ParserError
  puts "too deep"
end
