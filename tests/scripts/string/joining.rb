require_relative "fixtures/show"

samples = ["", "a", "é", "\xFF".b, "a".b, tagged("a", "US-ASCII"), "é".encode("ISO-8859-1"), "a".encode("UTF-16LE")]
samples.product(samples) do |left, right|
  show { [left + right, left.dup << right, Encoding.compatible?(left, right), left == right, left <=> right] }
  show { "#{left}#{right}" }
end
show { "\xC3".dup.tap(&:valid_encoding?) << "\xA9" }
show { "\xA9\xC3".tap(&:valid_encoding?) * 2 }
[65, 233, 0x1F600, -1, 0xD800, 0x110000, 2**64, nil].product(["a", "a".b, tagged("a", "US-ASCII")]) { |code, string| try(string, :<<, code) }
[0, 3, -1, 2**62].each { |count| try("ab", :*, count) }
%i[ljust rjust center].product([[1], [7], [8, "é-."], [5, ""]]) { |method, arguments| try("aé", method, *arguments) }
show { "#{-12}#{0}#{2**62 - 1}#{2**70} #{:a}#{:é} #{nil}#{1.5}" }
odd = Object.new
def odd.to_s = 1
p "#{odd}".start_with?("#<Object:0x"), :"a#{1}"
class Integer
  def to_s = "number"
end
puts "#{1}"
