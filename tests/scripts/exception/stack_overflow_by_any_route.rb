# Recursion through blocks, new, send, method_missing, a builtin or a Fiber also ends in SystemStackError.
class Nest
  def initialize(n) = n == 0 || Nest.new(n - 1)
  def by_block(n) = n == 0 || [n].each { by_block(it - 1) }
  def by_send(n) = n == 0 || send(:by_send, n - 1)
  def method_missing(_name, n) = n == 0 || absent(n - 1)
  def by_builtin(n) = n == 0 || [1, 2].sort { |_, _| by_builtin(n - 1) && 0 }
end

nest = Nest.new(0)
by_lambda = ->(n) { n == 0 || by_lambda.call(n - 1) }
routes = [->(n) { Nest.new(n) }, nest.method(:by_block), nest.method(:by_send), ->(n) { nest.absent(n) },
          nest.method(:by_builtin), by_lambda, ->(n) { Fiber.new { by_lambda.call(n) }.resume }]
routes.each do |route|
  500.times { route.call(10) }
  route.call(-1)
rescue SystemStackError => e
  p [e.message, !!route.call(10)]
end
