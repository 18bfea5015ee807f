module Coverage
  # `@state` is nil, :suspended or :running.
  class << self
    def supported?(mode)
      raise TypeError, "wrong argument type #{Primitive.class_of(mode)} (expected Symbol)" unless Primitive.is_a(mode, Symbol)
      %i[lines oneshot_lines branches methods eval].include?(mode)
    end

    def setup(modes = (lines_only = true; { lines: true }))
      raise "coverage measurement is already setup" if @state
      modes = :all == modes ? { lines: true, branches: true, methods: true, eval: true } : Primitive.to_hash(modes)
      raise "cannot enable lines and oneshot_lines simultaneously" if modes[:lines] && modes[:oneshot_lines]
      Primitive.coverage_set_up(*modes.values_at(:lines, :oneshot_lines, :branches, :methods, :eval))
      @lines_only = lines_only
      __switch_to(:suspended)
    end

    def resume
      raise "coverage measurement is not set up yet" unless @state
      raise "coverage measurement is already running" if running?
      __switch_to(:running)
    end

    def suspend
      raise "coverage measurement is not running" unless running?
      __switch_to(:suspended)
    end

    def start(*modes)
      setup(*modes)
      resume
    end

    def running? = :running == @state
    def state = @state || :idle

    def peek_result
      raise "coverage measurement is not enabled" unless @state
      results = Primitive.coverage_results
      (@lines_only ? results.transform_values { it[:lines] } : results).freeze
    end

    def result(options = { stop: true, clear: true })
      results = peek_result
      stop, clear = Primitive.to_hash(options).values_at(:stop, :clear)
      warn("stop implies clear", uplevel: 0) if stop && !clear
      if stop
        Primitive.coverage_stop
        @state = nil
      elsif clear
        Primitive.coverage_clear
      end
      results
    end

    private

    def __switch_to(state)
      @state = state
      Primitive.coverage_set_running(running?)
    end
  end

  # It is prepended because CRuby's coverage.rb goes on to define a `line_stub` that needs RubyVM.
  singleton_class.prepend(Module.new do
    def line_stub(file)
      text = File.binread(file)
      stub = text.lines.map { nil }
      Primitive.coverage_statement_lines(text, File.path(file)).each { |line| stub[line - 1] = 0 }
      stub
    end
  end)
end
