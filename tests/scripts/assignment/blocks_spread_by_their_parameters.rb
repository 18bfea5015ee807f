def pair = yield([1, 2])
results = Array.new(30) do
  [pair { |a = 0, *rest| a }, pair { |a = 0, b = 0| a }, pair { |*rest, b| b }, pair { |a, *| a }, pair { |a = 0| a },
   pair { |a, key: 0| a }, pair { |a = 0, *rest, b| a }]
end
p results.uniq
