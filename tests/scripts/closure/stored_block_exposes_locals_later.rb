# A block that is kept on a rare path still reaches its method's locals, during the call and after it.
def visit(keep, &block)
  $kept = block if keep
  yield
end

def disturb = $kept&.binding&.local_variable_set(:step, 0.5)

def walk(turns, keep_at)
  step = 1
  unnamed = turns * 2
  total = 0
  turns.times do |turn|
    visit(turn == keep_at) { turn }
    disturb
    total += step
  end
  total
end

p walk(5_000, -1), walk(5_000, 4_000)
scope = $kept.binding
p %i[step unnamed total turn].map { scope.local_variable_get(it) }, $kept.call
