Pair = Struct.new(:left, :right)
Named = Struct.new(:left, :right, keyword_init: true)
Point = Data.define(:x, :y)
Scaled = Data.define(:x, :y) { def initialize(x:, y: 2) = super(x: x * 10, y:) }

def target(first = :none, a: 1, **rest) = [first, a, rest]
def positional(options) = options
def forward(...) = target(...)
def with_rest(*arguments) = target(*arguments)
ruby2_keywords def delegate(*arguments) = target(*arguments)
def changing(**options) = (options[:a] = :changed; target(**options))
def lookup(table) = [table[:b], table.fetch(:b, :fallback), table.size, table.empty?]
def walk(table) = table.map { |key, value| table.delete(:c); [key, value] }

def matched(value)
  case value
  in { kind: :leaf, size: } then size
  in [first, *] then first
  else :other
  end
end

def calls(n, options, list)
  [target(n, a: n, b: 2), target(**options), target(a: 0, **positional(a: n)), positional(a: n), forward(n, a: n, z: 1), forward(n),
   with_rest(a: n), delegate(a: n), delegate({ a: n }), changing(a: n), target(*list), [*list, n],
   { "text" => n, 1 => [n] }, { a: n }[:b], matched({ kind: :leaf, size: n }), matched([n]), matched(n),
   Pair.new(n), Pair.new(left: n), Named.new(right: n), Point.new(n, 1), Point.new(y: n, x: 0).frozen?, Scaled.new(n),
   lookup(options), walk({ a: 1, b: 2, c: 3, d: n })]
end

500.times { calls(it, {}, [1]); lookup({ a: 1, b: 2 }) }
puts calls(7, {}, [1]).map(&:inspect)
puts calls(1.5, { b: 3, a: 4 }, [Hash.ruby2_keywords_hash({ a: 5 })]).map(&:inspect)
p lookup(Hash.new(:default).merge!(c: 1, d: 2))
