# A receiver, index or earlier argument keeps the value it had, even when a later operand reassigns its variable.
class Machine
  def initialize = (@pc = 0; @memory = [10, 20, 30, 40])
  def fetch = @memory[(@pc += 1) & 3]
  def word = @pc + fetch + @pc * 100
  def store = (@memory[@pc & 3] = fetch; @memory.dup)
  def add = @pc += fetch
end

def receiver(list, other) = [list << (list = other).size, list]
def compound(list, i) = (list[i] += (i += 1; list[0] = 100); [list, i])
def through_block(n) = [n, [1].each { n *= 2 }.size + n, "#{n}#{n += 1}#{n}", { n => n += 1, n => 0 }]

def all(n)
  machine = Machine.new
  [machine.word, machine.store, machine.add, receiver([n], [1, 2]), compound([n, 2], 0), through_block(n)]
end

5_000.times { |i| all(i) }
p all(3), all(0.5), all(2**62 - 1)
