require "bigdecimal"

# Leading digits settle most roundings and comparisons, but not these.
tails = ["5#{"0" * 200}1", "4#{"9" * 200}", "#{"0" * 200}1", "9" * 200, "3456789" * 30, "5"]
numbers = tails.product(["12.34", "-0.01", "98765432109876.55"]).map { |tail, head| BigDecimal(head + tail) }
numbers.each { |number| puts %i[half_up half_even half_down up down].map { number.round(2, it).to_s("F") }.join(" ") }
numbers.each { |number| puts numbers.map { "=><"[number <=> it] }.join }
numbers.each { |number| p numbers.sum { (number + it).to_s.sum + (number - it).to_s("7F").sum } }
p BigDecimal("#{"1234567890" * 4}_#{"9" * 17}.0_1e1_0"), BigDecimal("1#{"0" * 60}.5") + BigDecimal("0.5")
