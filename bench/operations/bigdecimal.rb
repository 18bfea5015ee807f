require "bigdecimal"

{
  "+" => ->(one, other, _) { one + other },
  "*" => ->(one, other, _) { one * other },
  "* Integer" => ->(one, _, _) { one * 3 },
  "/" => ->(one, other, _) { one / other },
  "<" => ->(one, other, _) { one < other },
  "round" => ->(one, _, _) { one.round(2) },
  "to_s" => ->(one, _, _) { one.to_s("F") },
  "to_f" => ->(one, _, _) { one.to_f },
  "from a String" => ->(_, _, text) { BigDecimal(text) },
  "sqrt" => ->(one, _, text) { one.sqrt(text.size) }
}.each do |name, work|
  operation name, sizes: [6, 1000] do |size|
    text = "12.#{cycle_to(size, "3456789")}"
    one, other = BigDecimal(text), BigDecimal("19.#{cycle_to(size - 4, "97")}")
    measure { work.call(one, other, text) }
  end
end
