# Times the operations of one topic: `ruby harness.rb TOPIC.rb [FILTER...]`. A topic is a list of these:
#
#   operation "String#+" do |size|
#     text = "a" * size
#     measure { text + text }
#   end
#
# The measured block runs many times over one set-up, so it must leave its input fit for the next round. Its value is
# compared with CRuby's by `inspect`. `sizes: [small, large]` replaces the usual sizes, and `bar: false` reports an
# operation without holding it to the bars.
#
# For each size this prints a line of tab-separated fields: name, `bar` or `no bar`, nanoseconds, and the value.

class Measurement
  WARM_UP_SECONDS = 0.012
  # Timing goes on until this many windows in a row agree, which they do not while a compiler is still at work. Their
  # median, unlike the best of them, pays for collections.
  WINDOWS = 5
  MOST_WINDOWS = 25
  STEADY_SPREAD = 1.5
  WINDOW_SECONDS = 0.005
  # YJIT compiles a method on its 30th call, and never a loop that is already running.
  WARM_UP_CALLS = 40

  # Each operation gets its own copy of the loop, so that no compiler sees another's block at the `yield`. Storing the
  # value keeps an optimiser from deleting the work.
  def self.with_own_loop
    Class.new(self) { class_eval(<<~RUBY, __FILE__, __LINE__ + 1) }.new
      def repeat(rounds)
        while rounds > 0
          @value = yield
          rounds -= 1
        end
        @value
      end
    RUBY
  end

  def nanoseconds(size, &set_up)
    @timing = true
    instance_exec(size, &set_up)
    @nanoseconds
  end

  # From a fresh set-up, since the number of timed rounds varies. By now the block is compiled.
  def value(size, &set_up)
    @timing = false
    instance_exec(size, &set_up)
    @value
  end

  def measure(&body)
    return repeat(1, &body) unless @timing

    rounds = warm_up(&body)
    times = []
    MOST_WINDOWS.times do
      times = times.push(nanoseconds_in_window(rounds, &body)).last(WINDOWS)
      break if times.size == WINDOWS && times.max < times.min * STEADY_SPREAD
    end
    @nanoseconds = times.sort[WINDOWS / 2]
  end

  private

  # Distinct, and in no order.
  def integers(size) = Array.new(size) { (it * 7919 + 13) * 104_729 % 1_000_003 }

  def words(size) = integers(size).map { "word#{it}" }

  def moments(size) = integers(size).map { Time.at(1_700_000_000 + it * 61, it, :nsec) }

  def ascii_text(size) = cycle_to(size, "The quick brown fox, 42 times, jumps over a lazy dog.\n")

  def utf8_text(size) = cycle_to(size, "Thé quick 狐 fox, 42 times, jumps över a lazy собака.\n")

  def cycle_to(size, sample) = (sample * (size / sample.size + 1))[0, size]

  def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

  def nanoseconds_in_window(rounds, &body)
    started = now
    batches = 0
    begin
      repeat(rounds, &body)
      batches += 1
    end while now - started < WINDOW_SECONDS
    (now - started) * 1e9 / (batches * rounds)
  end

  # Returns a number of rounds that takes long enough to hide the cost of reading the clock.
  def warm_up(&body)
    deadline = now + WARM_UP_SECONDS
    WARM_UP_CALLS.times { repeat(1, &body) if now < deadline }
    rounds = 1
    begin
      started = now
      repeat(rounds, &body)
      too_short = now - started < 0.001
      rounds *= 2 if too_short
    end while too_short || now < deadline
    rounds
  end
end

TOPIC, *FILTERS = ARGV

def operation(name, sizes: [10, 10_000], bar: true, &set_up)
  name = "#{File.basename(TOPIC, ".rb")}/#{name}"
  return unless FILTERS.empty? || FILTERS.any? { name.include?(it) }

  measurement = Measurement.with_own_loop
  sizes.each do |size|
    nanoseconds = measurement.nanoseconds(size, &set_up)
    puts [name, bar ? "bar" : "no bar", nanoseconds, measurement.value(size, &set_up).inspect.tr("\n", " ")].join("\t")
  end
rescue StandardError, NotImplementedError => error
  warn "#{name}: #{error.message} (#{error.class})"
end

load File.expand_path(TOPIC)
