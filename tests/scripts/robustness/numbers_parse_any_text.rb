# flags: --jit-threshold=60
require_relative "fixtures/trial"

PIECES = ["0", "1", "7", "12", "9" * 25, "_", ".", ".", "-", "+", "e", "e-", "E3", "0x", "0b", "0o", "p", "f", "z", "/", "i", "@", " ", "\n", "\0", "é", "\xFF"]
READERS = {
  Integer: -> { Integer(it, Trial.pick([0, 2, 10, 16, 36, -1, -16, 37])) }, Float: -> { Float(it) }, Rational: -> { Rational(it) }, Complex: -> { Complex(it) },
  to_i: -> { it.to_i(Trial.pick([0, 2, 10, 36])) }, to_f: :to_f.to_proc, to_r: :to_r.to_proc, to_c: :to_c.to_proc, hex: :hex.to_proc, oct: :oct.to_proc
}
# An exact number with an exponent of millions takes minutes to work out.
text = -> { Trial.text(PIECES, 6).b.sub(/(e[-+]?\d\d)[\d_]{1,17}(?![\d_])/i, '\1').force_encoding("UTF-8") }

Trial.check_kinds("reading", 300, -> { [Trial.pick(READERS.keys), text.call] }, Numeric, ArgumentError, ZeroDivisionError, RangeError) do |reader, digits|
  READERS[reader].call(digits)
end
Trial.check("an Integer comes back", 60, -> { [Trial::RANDOM.rand(-(2**200)..2**200) >> Trial::RANDOM.rand(200), Trial::RANDOM.rand(2..36)] }) do |number, base|
  number.to_s(base).to_i(base) == number
end
Trial.check("a Float comes back", 60, -> { Trial::RANDOM.bytes(8).unpack1("D") }) { !it.finite? || Float(it.to_s) == it }
