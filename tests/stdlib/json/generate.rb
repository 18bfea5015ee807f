require "json"

def show
  p yield
rescue StandardError => error
  p error
end

puts JSON.generate([1, 2**70, 1.5, 1e15, 1e-7, 1e-10, nil, :name, {1 => "a\"\\\n\u001fé", b: Object}])
puts JSON.pretty_generate({a: [], b: {}, c: [1, {d: 2}]})
puts JSON.generate([[1], {a: 1}], indent: "\t", array_nl: "|", space: "s", space_before: "b", depth: 1)
puts JSON.generate("</é😀\u2028", script_safe: true), JSON.generate("</é😀", ascii_only: true)
puts "é".encode("ISO-8859-1").to_json, JSON.generate([-1.0 / 0], allow_nan: true)

[0.0 / 0, "\xff", "\xff".b, [].tap { it << it }].each { |value| show { JSON.generate(value) } }
show { JSON.generate({a: 1, "a" => 2}, allow_duplicate_key: false) }
show { JSON.generate([1..2], strict: true) }

Depth = Class.new { def to_json(state) = {depth: state.depth}.to_json(state) }
puts JSON.pretty_generate([[Depth.new]])
growing = {a: Class.new { define_method(:to_json) { |*| growing[:b] = "1" } }.new}
show { JSON.generate(growing) }

coder = JSON::Coder.new(symbolize_names: true) { |value, is_key| is_key ? "key #{value}" : value.to_a }
p coder.load(coder.dump({1 => 1..2, raw: JSON::Fragment.new("[0]")}))
state = JSON::State.new(indent: "  ", max_nesting: false, escape_slash: true)
p state.to_h, state.dup.tap { it.indent = nil }.indent
show { state.indent = 1 }
