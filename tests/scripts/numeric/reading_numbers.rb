require_relative "fixtures/show"

show <<~'RUBY'
  [" 12 ", "1_2", "1__2", "_1", "-0x1f", "0b11", "017", "z", "9" * 30].map { [it.to_i, it.to_i(0), it.to_i(36), it.hex, it.oct] }
  ["1e3", "1e", ".5", "1.", "1._5", "1.5_5e1_0", "0x1p-2", "x"].map { [it.to_f, Float(it, exception: false)] }
  ["1/3", "-1.5/2x", "1e-2", "x"].map { [it.to_r, Rational(it, exception: false)] }
  ["1+2i", "-i", "1/2-0.5j", "2@0", "1+", "x"].map { [it.to_c, Complex(it, exception: false)] }
  [Integer("0o17"), Integer("ff", 16), Integer(-1.9), Integer(7/2r), Integer("08", exception: false), Float(1/4r)]
  ("7" * 9000).to_i % 1_000_003
  Integer("1_")
  Integer(nil)
  Integer(1, 2)
  Integer("1", exception: 1)
  "1".to_i(1)
  Float("1\0")
  Float(:a)
  Rational("1/0")
  Complex("1+")
RUBY
