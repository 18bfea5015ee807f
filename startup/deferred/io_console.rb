class IO
  class ConsoleMode
    VERSION = "0.8.2"

    def raw(**options) = dup.raw!(**options)

    def raw!(min: nil, time: nil, intr: nil)
      raise ArgumentError, "true or false expected as intr: #{intr.inspect}" unless [nil, true, false].include?(intr)
      Primitive.console_make_raw(self, min || (time ? 0 : 1), time ? time * 10 : 0, intr)
      self
    end
  end

  # The controlling terminal, or nil without one. Arguments are a call to make on it.
  def self.console(*call, **options)
    raise TypeError, "wrong argument type #{call[0].class} (expected Symbol)" unless call.empty? || Symbol === call[0]
    return IO.console(*call, **options) unless Primitive.identical(self, IO)
    return @console&.close if call == [:close]
    @console = File.open("/dev/tty", RDWR).tap { it.sync = true } if @console.nil? || @console.closed?
  rescue SystemCallError
    nil
  else
    call.empty? ? @console : @console.__send__(*call, **options)
  end

  def raw(**options, &) = __with_mode(console_mode.raw!(**options), &)
  def cooked(&) = __with_mode(__cooked_mode, &)
  def noecho(&) = __with_mode(__echo_mode(false), &)
  def raw!(**options) = __use_mode(console_mode.raw!(**options))
  def cooked! = __use_mode(__cooked_mode)
  def echo? = Primitive.console_echoes(console_mode)

  def echo=(echoes)
    __use_mode(__echo_mode(echoes))
  end

  def getch(**options)
    raw(**options) { getc if options[:time].nil? || (options[:min] || 0) > 0 || wait_readable(options[:time]) }
  end

  def getpass(prompt = nil)
    output = Primitive.identical(self, $stdin) ? $stderr : self
    output.print(Primitive.to_str(prompt)) unless prompt.nil?
    begin
      output.flush
      noecho { gets("\n") }&.chomp
    ensure
      output.write("\n")
    end
  end

  def winsize=(size)
    size = Array(size)
    unless size.size == 2 || size.size == 4
      raise ArgumentError, "wrong number of arguments (given #{size.size}, expected 2 or 4)"
    end
    Primitive.console_resize(self, *size.values_at(0..3).map { it || 0 })
  end

  def iflush = __discard(true, false)
  def oflush = __discard(false, true)
  def ioflush = __discard(true, true)
  def beep = self << "\a"
  def goto(row, column) = self << "\e[#{Primitive.to_long(row) + 1};#{Primitive.to_long(column) + 1}H"
  def goto_column(column) = self << "\e[#{Primitive.to_long(column) + 1}G"
  def cursor_up(count) = __move(count, "A", "B")
  def cursor_down(count) = __move(count, "B", "A")
  def cursor_right(count) = __move(count, "C", "D")
  def cursor_left(count) = __move(count, "D", "C")
  def scroll_forward(count) = __move(count, "S", "T")
  def scroll_backward(count) = __move(count, "T", "S")
  def erase_line(mode) = self << "\e[#{__erase_mode(mode, 2, "line")}K"
  def erase_screen(mode) = self << "\e[#{__erase_mode(mode, 3, "screen")}J"
  def clear_screen = erase_screen(2).goto(0, 0)

  def cursor
    raw do
      (self << "\e[6n").flush
      /\e\[(\d+);(\d+)R\z/.match(gets("R")&.b)&.captures&.map { it.to_i - 1 }
    end
  end

  def cursor=(position)
    position = Primitive.to_ary(position)
    position.size == 2 ? goto(*position) : raise(ArgumentError, "expected 2D coordinate")
  end

  def pressed?(_key) = __needs_windows(__method__)
  def check_winsize_changed = __needs_windows(__method__)

  private

  def __needs_windows(name) = raise(NotImplementedError, "#{name}() function is unimplemented on this machine")
  def __cooked_mode = console_mode.tap { Primitive.console_make_cooked(it) }
  def __echo_mode(echoes) = console_mode.tap { it.echo = echoes }

  def __use_mode(mode)
    self.console_mode = mode
    self
  end

  def __with_mode(mode)
    before = console_mode
    __use_mode(mode)
    begin
      yield self
    ensure
      __use_mode(before) unless closed?
    end
  end

  def __discard(input, output)
    Primitive.console_discard(self, input, output) if tty?
    self
  end

  def __move(count, forward, backward)
    count = Primitive.to_long(count)
    count == 0 ? self : self << "\e[#{count.abs}#{count > 0 ? forward : backward}"
  end

  def __erase_mode(mode, most, subject)
    return 0 if mode.nil?
    Integer === mode && mode.between?(0, most) ? mode : raise(ArgumentError, "wrong #{subject} erase mode: #{mode}")
  end
end

IO.__send__(:__generic_readable).module_eval do
  def getch(*) = getc

  def getpass(prompt = nil)
    print(prompt) unless prompt.nil?
    gets("\n")&.chomp
  ensure
    puts
  end
end
