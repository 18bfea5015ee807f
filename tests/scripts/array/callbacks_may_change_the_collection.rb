# A block, or an element's or an argument's method, empties, grows, shares or freezes the collection in mid-operation.
# What comes out is unspecified, but each call ends, with a value or an ordinary error.
class Meddler
  attr_reader :number

  def initialize(number) = @number = number

  {to_int: 2, hash: 1, inspect: "m", to_s: "m", "==": false, eql?: false, "<=>": -1, "+": 1, "===": false}.each do |name, answer|
    define_method(name) { |*| $meddle.call; answer }
  end
  def coerce(other) = ($meddle.call; [other, 1])
end

ELEMENTS = Array.new(140) { Meddler.new(it) }
MAKERS = {
  Array => -> { ELEMENTS.map(&:itself) },
  Hash => -> { ELEMENTS.first(12).to_h { [it, it] } },
  Set => -> { ELEMENTS.first(12).to_set }
}
CHANGES = [
  ->(it) { it.clear },
  ->(it) { it.is_a?(Array) ? it.concat(it) : it.merge!(it.is_a?(Hash) ? {1 => 1} : [1]) },
  ->(it) { it.is_a?(Set) ? it.delete(1) : it.shift },
  ->(it) { $copy = it.dup },
  ->(it) { it.freeze }
]
# These take too long, or warn of their arguments.
SKIPPED = %i[cycle permutation repeated_permutation repeated_combination combination product to_set]

MAKERS.each do |type, make|
  names = (type.instance_methods(false) | Enumerable.instance_methods).sort - SKIPPED
  outcomes = names.product(CHANGES, [0, 1, 2, 3]).map do |name, change, form|
    $meddle = -> {}
    collection, other = make.call, make.call
    $meddle = -> { $meddle = -> {}; change.call(collection) }
    arguments = [[], [ELEMENTS[0]], [other], [ELEMENTS[0], ELEMENTS[1]]][form]
    form == 0 ? collection.send(name) { $meddle.call; 1 } : collection.send(name, *arguments)
    :returned
  rescue StandardError
    :raised
  end
  p [type, outcomes.uniq.sort]
end
