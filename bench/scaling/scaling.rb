# Times each job at one size and at ten times that, each in a fresh process. Run it with any Ruby.

Node = Struct.new(:left, :right, :label)

def tree(size) = size.zero? ? nil : Node.new(tree((size - 1) / 2), tree(size / 2), "node #{size}")

def churn(rounds) = rounds.times.sum { |n| [n, "item #{n}", { n: }].inspect.size }

JOBS = {
  "building a tree" => ->(size) { tree(size * 4) },
  "garbage beside a live tree" => ->(size) { tree(size * 4).tap { churn(size) } },
  "replacing old objects" => lambda do |size|
    slots = Array.new(size) { [it] }
    (size * 8).times { |n| slots[n * 7919 % size] = [n, n.to_s] }
  end,
  "counting words" => ->(size) { Array.new(size * 4) { "word#{it % size}" }.tally.max_by { |_, count| count } },
  "building and scanning text" => ->(size) { (1..size * 2).reduce(+"") { |text, n| text << "é#{n} " }.scan(/\d+/) },
  "a queue" => lambda do |size|
    queue = Array.new(size, &:to_s)
    (size * 20).times { queue << queue.shift }
  end,
  "closures" => ->(size) { Array.new(size * 4) { |n| -> { n += 1 } }.sum(&:call) },
  "defining methods" => lambda do |size|
    kind = Class.new
    (size / 20).times { |n| kind.class_eval("def m#{n} = #{n}") }
    kind.instance_methods(false).sum { kind.new.send(it) }
  end,
  "defining classes" => ->(size) { Array.new(size / 20) { |n| Class.new { define_method(:n) { n } } }.sum { it.new.n } }
}.freeze

def seconds_in_child(job, size)
  IO.popen("-") do |child|
    next Float(child.read) if child

    started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    job.call(size)
    print Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
  end
end

puts "| Job | Small, ms | Ten times that, ms | Growth |", "|---|---|---|---|"
JOBS.each do |name, job|
  small, large = [100_000, 1_000_000].map { |size| Array.new(3) { seconds_in_child(job, size) }.min }
  printf("| %s | %.0f | %.0f | %.1fx |\n", name, small * 1e3, large * 1e3, large / small)
end
