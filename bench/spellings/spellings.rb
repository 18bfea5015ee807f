# One integer recurrence, with its call spelled in many ways: `ruby spellings.rb [ROUNDS] [NAME...]`.
# For each spelling this prints its name, its nanoseconds for a round, the bytes that a round allocates, and its result.

class Stepper
  Pair = Struct.new(:value, :index)
  Point = Data.define(:value, :index)

  def step(value, index) = (value * 31 + index) & 0xffffff

  def with_keywords(value:, index: 0) = step(value, index)
  def with_options(**options) = with_keywords(**options)
  def with_rest(*arguments) = step(*arguments)
  def forward(...) = step(...)
  def two_results(value, index) = [step(value, index), index]
  def yielding(value, index) = yield(value, index)
  def passing(value, index, &block) = yielding(value, index, &block)
  define_method(:defined) { |value, index| step(value, index) }
  def method_missing(name, *arguments) = name == :missing ? step(*arguments) : super

  def returning(value, index)
    yielding(value, index) { |a, b| return step(a, b) }
    0
  end

  def guarded
    yield
  ensure
    @left = true
  end

  def returning_through_ensure(value, index)
    guarded { return step(value, index) }
    0
  end
end

class Heir < Stepper
  def step(value, index) = super
end

SPELLINGS = {
  "plain" => "value = stepper.step(value, index)",
  "splat under rescue" => "begin; arguments = [value, index]; value = stepper.step(*arguments); rescue ArgumentError; value = 0; end",
  "ensure" => "begin; value = stepper.step(value, index); ensure; last = index; end",
  "lambda" => "step = ->(a) { stepper.step(a, index) }; value = step.call(value)",
  "keywords" => "value = stepper.with_keywords(value:, index:)",
  "**options" => "value = stepper.with_options(value:, index:)",
  "*rest" => "value = stepper.with_rest(value, index)",
  "... forwarding" => "value = stepper.forward(value, index)",
  "send" => "value = stepper.send(:step, value, index)",
  "public_send" => "value = stepper.public_send(:step, value, index)",
  "define_method" => "value = stepper.defined(value, index)",
  "method_missing" => "value = stepper.missing(value, index)",
  "Method#call" => "value = method.call(value, index)",
  "super" => "value = heir.step(value, index)",
  "two results" => "value, last = stepper.two_results(value, index)",
  "&block" => "value = stepper.passing(value, index) { |a, b| stepper.step(a, b) }",
  "return from a block" => "value = stepper.returning(value, index)",
  "return through ensure" => "value = stepper.returning_through_ensure(value, index)",
  "break" => "value = stepper.yielding(value, index) { |a, b| break stepper.step(a, b) }",
  "break through ensure" => "value = stepper.guarded { break stepper.step(value, index) }",
  "Struct" => "pair = Stepper::Pair.new(value, index); value = stepper.step(pair.value, pair.index)",
  "Data" => "point = Stepper::Point.new(value:, index:); value = stepper.step(point.value, point.index)",
  "positional Data" => "point = Stepper::Point.new(value, index); value = stepper.step(point.value, point.index)",
  "Array" => "pair = [value, index]; value = stepper.step(pair[0], pair[1])",
  "array pattern" => "case [value, index]; in [Integer => a, b] then value = stepper.step(a, b); end",
  "hash pattern" => "case { value:, index: }; in { value: Integer => a, index: b } then value = stepper.step(a, b); end",
  "then" => "value = value.then { stepper.step(it, index) }",
  "plain, afterwards" => "value = stepper.step(value, index)",
}

rounds, *names = ARGV
rounds = Integer(rounds || 20_000_000)
now = -> { Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) }
allocated = -> { GC.stat.fetch(:total_allocated_bytes) { GC.stat(:total_allocated_objects) * 40 } }

SPELLINGS.each_with_index do |(name, call), number|
  next unless names.empty? || names.include?(name)

  Object.class_eval(<<~RUBY, "(#{name})")
    def run_#{number}(rounds, stepper, heir, method)
      value = index = 0
      while index < rounds
        #{call}
        index += 1
      end
      value
    end
  RUBY
  stepper = Stepper.new
  run = ->(count) { send(:"run_#{number}", count, stepper, Heir.new, stepper.method(:step)) }
  # YJIT compiles a method on its 30th call, and never a loop that is already running.
  100.times { run.call(100) }
  before, started = allocated.call, now.call
  result = run.call(rounds)
  seconds, bytes = now.call - started, allocated.call - before
  puts [name, (seconds * 1e9 / rounds).round(2), bytes / rounds, result].join("\t")
end
