# flags: --jit-threshold=60
require_relative "fixtures/trial"

FLAGS = ["", "", "-", "+", " ", "0", "#", "*", "1$", "2$", "*1$", ".", ".*", "3", ".0", ".20", "<a>", "{a}", "9" * 20, "\xFF"]
ITEMS = [0, 5, -5, 2**64, -(2**64), 0x110000, 0.0, -1.5, 1e300, 5e-324, Float::NAN, 1r / 3, "", "é", "\xFF", "12", "a".encode("UTF-16LE"), nil, { a: 1 }]
directive = -> { "%#{Trial.text(FLAGS, 3)}#{Trial.pick("bBdiouxXeEfgGaAcps%\n\0é".chars)}" }

Trial.check_kinds("format", 300, -> { [directive.call, *Array.new(3) { Trial.pick(ITEMS) }] },
                  String, ArgumentError, TypeError, RangeError, KeyError, EncodingError, NoMemoryError) { format(*it) }
Trial.check("a Float comes back", 60, -> { [Trial.pick(%w[%.17g %.16e %a]), Trial::RANDOM.rand * 10.0**Trial::RANDOM.rand(-300..300)] }) do |form, number|
  Float(format(form, number)) == number
end
Trial.check("an Integer comes back", 60, -> { [Trial.pick(%w[%d %+#x %+#o %+#b %+#040x]), Trial::RANDOM.rand(-(2**90)..2**90)] }) do |form, number|
  Integer(format(form, number)) == number
end
