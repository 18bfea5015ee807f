require "stringio"
require "yaml"

def emit
  emitter = Psych::Emitter.new(io = StringIO.new(+""))
  yield emitter
  p io.string
rescue => error
  puts "#{error.class}: #{error.message}"
end

Point = Struct.new(:x, :y)
Pair = Data.define(:left, :right)
shared = [1]
data = {"text" => ["", " a", "a\nb\n", "yes", "1e3", "é", "\xff".b, "word " * 30], 1..2 => Point.new(shared, shared),
        :time => Time.utc(2020, 1, 2), "others" => [1.5, nil, 2**70, /a/i, 1r, Pair.new(1, 2), Set[1], String]}
puts data.to_yaml, YAML.unsafe_load(data.to_yaml) == data
puts({"😀 key" => "😀 and 🎉 " * 12}.to_yaml, "é".encode("ISO-8859-1").to_yaml)
puts ["😀" * 3000].to_yaml.then { [it.size, it.sum] }
puts [{"a" => ["b " * 20]}].to_yaml(indentation: 4, line_width: 20, header: true), [1].to_yaml(canonical: true)
puts YAML.parse_stream("%YAML 1.1\n%TAG ! tag:a,1:\n--- !b [&c 'd', *c]\n...\n--- >\n  e\n").to_yaml, YAML.to_json({"a" => [1]})

emit { p it.indentation, it.line_width, it.canonical }
emit { it.start_stream(2).start_document([], [], true).scalar("é", nil, nil, true, true, 1).end_document(true).end_stream }
emit { it.end_mapping }
emit { it.start_stream(1).start_document([2, 0], [], true).alias("a") }
emit { it.start_stream(1).start_document([], [["!"]], true) }
emit { it.start_stream(1).start_document([], [], true).scalar("a", "b c", nil, true, true, 1) }
emit { it.start_stream(1).start_document([], [], true).scalar("a", nil, nil, false, false, 1) }
emit { it.scalar(:a, nil, nil, true, true, 1) }
emit { it.start_sequence(nil, "a\0", true, 1) }
emit { it.start_stream(nil) }
