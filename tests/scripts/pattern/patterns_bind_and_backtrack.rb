Point = Data.define(:x, :y)
LIMIT = 10

def describe(value, pinned = 7)
  case value
  in nil | true then :simple
  in ^pinned | ^(pinned + 1) then :pinned
  in Integer => number if number > LIMIT then [:large, number]
  in ..0 | 1.0..2.0 then :range
  in [] | {} then :empty
  in [*before, :mark, *after] then [:found, before, after]
  in [first, [_, *] => inner, *] then [:nested, first, inner]
  in Point(x: 0, y:) then [:on_axis, y]
  in Point[x, y] unless x == y then [:point, x, y]
  in { name: /\A[A-Z]/ => name, **nil } then [:only_name, name]
  in { name:, **rest } then [:named, name, rest]
  else :other
  end
end

values = [nil, 8, 11, -1, 1.5, [], {}, [1, :mark, 2], [1, [2], 3], Point.new(0, 1), Point.new(1, 2), Point.new(2, 2),
          { name: "Ada" }, { name: "Ada", age: 36 }, "text"]
3.times { values.each { describe(it) } }
values.each { p describe(it) }

spy = Object.new
def spy.deconstruct = p([1, 2])
def spy.deconstruct_keys(keys) = p(keys).then { { a: 1, b: 2 } }
case spy
in [0] | [1] then nil
in [1, 2] then puts "deconstructed once"
end
spy => { a: }
spy => { a:, **rest }
