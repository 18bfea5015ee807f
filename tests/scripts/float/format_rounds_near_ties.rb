p format("%.4f", 672.5311499999996), format("%.2f", 686.7549999999995), format("%.5g", 686.7549999999995), format("%.2f", 2.675)
p format("%.9e", 9.714338223499992e+204), format("%.2e", 9.945000000000009e+129), format("%.12f", 9.951349999999993e-08)
p format("%.0e", 7.499999999999993e+269)
random = Random.new(1)
40.times do
  decimals = random.rand(0..8)
  tie = (random.rand(10**random.rand(1..8)) + 0.5) / 10**decimals
  below = Enumerator.produce(tie, &:prev_float).first(7)
  above = Enumerator.produce(tie, &:next_float).first(7)
  puts (below + above).map { format("%.*f", decimals, it)[-1] }.join
end
