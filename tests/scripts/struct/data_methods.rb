# Data's methods, with their argument forms and errors.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

Length = Data.define(:amount, :unit)
length = Length.new(1, :m)
p length, Length[amount: 2, unit: :m], length.with(unit: :km), length.to_h, length.dup.frozen?, Data.define.new
p length == Length.new(1.0, :m), { length => 1 }[Length.new(1, :m)], (length in { unit: :m }), (length in [1, _])
Rounded = Data.define(:value) { def initialize(value: 0) = super(value: value.round) }
p Rounded.new(1.6), Rounded.new, Rounded.new(1).with(value: 2.7)

puts failure { Length.new(1) }, failure { Length.new(1, 2, 3) }, failure { Length.new(amount: 1, unit: 2, extra: 3) }
puts failure { length.with(1) }, failure { Data.define(:a=) }, failure { Data.new }, failure { Length.new(amount: 1, other: 2) }
