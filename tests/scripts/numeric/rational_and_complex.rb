require_relative "fixtures/show"

show <<~'RUBY'
  [Rational(2, -4), Rational(0.5), Rational("1.5", 3), 1/2r + 1/3r, 1 - 1/2r, 2/3r * 3, 1/2r / 0.5, (2/3r)**-2, 7/2r % 1]
  [1/2r <=> 0.5, 2r == 2, 2r.eql?(2), { 1/2r => 1 }[2/4r], (1/3r).to_f, (355/113r).rationalize(1/100r), 1r.frozen?]
  [Complex(1, 2) * Complex(3, 4), Complex(1, 2) / Complex(3, 4), 2 * Complex(1.0, 2), 1 - 2i, Complex(1, 2)**-2, (1 + 1i)**9]
  [Complex(3, 4).abs, Complex.polar(1, Math::PI), Complex(1, -0.0), Complex(1, 0 / 0.0), Complex(1/2r, 1/3r).numerator, Complex::I]
  [Complex(1, -0.0) + Complex(1, 0), Complex(1, 0) == 1, Complex(1, 0) <=> 2, 1i <=> 1, Complex(1 / 0.0, 1 / 0.0) * Complex(1, 0)]
  Rational(1, 0)
  Rational(nil)
  Complex(1, :a)
  Complex(1, 2).to_f
  1i < 2
  Rational.new(1, 2)
RUBY
