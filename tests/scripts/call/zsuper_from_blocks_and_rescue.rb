# Bare super passes the method's current parameters from inside a block, a rescue clause or a lambda called later.
class Parent
  def act(*args, **options, &block) = [args, options, block&.call]
end

class Child < Parent
  def act(how, amount = 1, *rest, last, key: :k, &block)
    change = -> { amount += 0.5; rest = [:swapped]; key = :changed }
    case how
    when :block then [7].map { |last| change.call; super }.first
    when :rescue then (Integer("x") rescue (last = :rescued; super))
    when :later then -> { super }.tap { change.call }
    when :own_block then super { :own }
    when :no_block then super(amount, &nil)
    else super
    end
  end
end

child = Child.new
5_000.times { |i| child.act(:plain, i, i) { :given } }
%i[plain block rescue own_block no_block].each { p child.act(it, 2, 3, 4) { :given } }
p child.act(:later, :end) { :given }.call
