# flags: --jit-threshold=60
require_relative "fixtures/trial"

PIECES = [*"aAZbBhHcCsSlLqQjJiInNvVUwdDfFeEgGmMuxX@".chars, "*", "0", "1", "3", "9", "<", ">", "_", "!", " ", "#\n", "%", "\0", "\xFF", "9" * 19, "9" * 30]
ITEMS = [0, 1, -1, 255, 2**31, 2**64, -(2**70), 1.5, Float::NAN, "", "abc", "é\xFF", "a" * 70, nil]
BYTES = ["\0", "\xFF", "\x80", "\xF7", "a", "=", "=\n", "M", "\n", "YQ==", " "]
REFUSALS = [ArgumentError, TypeError, RangeError, NoMemoryError]

template = -> { Trial.text(PIECES, 5) }
Trial.check_kinds("pack", 150, -> { [template.call, Array.new(4) { Trial.pick(ITEMS) }] }, String, *REFUSALS) { |form, items| items.pack(form) }
Trial.check_kinds("unpack", 150, -> { [template.call, Trial.text(BYTES, 12), Trial::RANDOM.rand(3)] }, Array, *REFUSALS) do |form, data, offset|
  data.unpack(form, offset:)
end

BITS = { "C" => 8, "n" => 16, "v" => 16, "L>" => 32, "V" => 32, "Q<" => 64, "J>" => 64, "U" => 20, "w" => 150 }
Trial.check("numbers come back", 60, -> { Trial.pick(BITS.to_a).then { |form, bits| [form, Trial::RANDOM.rand(2**bits)] } }) do |form, number|
  [number].pack(form).unpack1(form) == number
end
Trial.check("bytes come back", 60, -> { [Trial.pick(%w[m m0 m9 u u9 M a*]), Trial::RANDOM.bytes(Trial::RANDOM.rand(1..90))] }) do |form, bytes|
  [bytes].pack(form).unpack1(form).b == bytes
end
