require_relative "fixtures/show"

show <<~'RUBY'
  [1.0, 1e14, 1e15, 1e15 + 0.5, 1e16, 0.0001, 0.00001234, -0.0, 5e-324, Float::MAX, 1 / 0.0, 0 / 0.0]
  [7.5 % -2, -7.5.divmod(2), 1.0.divmod(1 / 0.0), -7.5.remainder(2), (-8.0)**1.5, 1e20.to_i]
  [0.5.to_r, 0.3.rationalize, 3.14.rationalize(0.01), 1.5.numerator, 1.0.next_float, -1.0.arg]
  [0.0.eql?(-0.0), { 0.0 => 1 }[-0.0], { -0.0 => 1 }[0.0], 1.0.eql?(1), (2**64).hash == (2**64).hash]
  [Float::INFINITY <=> 10**400, Float::NAN <=> 1, 2**53 + 1 > 2.0**53, 1.0 <=> "1"]
  1.0 % 0
  Float::NAN.to_i
  Float::INFINITY.to_r
RUBY
