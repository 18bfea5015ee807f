# Method calls: deep recursion, a tree of objects of five classes, and optional and keyword arguments through super.
def fibonacci(n) = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)

class Constant
  def initialize(value) = @value = value
  def evaluate(_input) = @value
end

class Input
  def evaluate(input) = input
end

class Operation
  def initialize(left, right) = (@left = left; @right = right)
end

class Sum < Operation
  def evaluate(input) = @left.evaluate(input) + @right.evaluate(input)
end

class Product < Operation
  def evaluate(input) = @left.evaluate(input) * @right.evaluate(input) % 10_007
end

class Choice < Operation
  def evaluate(input) = input.even? ? @left.evaluate(input >> 1) : @right.evaluate(input + 1)
end

def expression(depth, seed)
  return seed.even? ? Input.new : Constant.new(seed % 100) if depth == 0

  kind = [Sum, Product, Choice, Sum][seed % 4]
  kind.new(expression(depth - 1, (seed * 5 + 1) % 1_013), expression(depth - 1, (seed * 7 + 2) % 1_013))
end

class Price
  def total(amount, count = 1, tax: 20, discount: 0) = amount * count * (100 + tax - discount) / 100
end

class SalePrice < Price
  def total(amount, count = 2, discount: 10) = super + 1
end

tree = expression(9, 3)
prices = [Price.new, SalePrice.new]
puts "fibonacci: #{fibonacci(36)}"
puts "expression: #{(1..200_000).sum { |input| tree.evaluate(input) }}"
puts "prices: #{(1..5_000_000).sum { |n| prices[n & 1].total(n & 255) + prices[0].total(n & 15, 3, discount: 5) }}"
