class Thread
  class << self
    def exit = current.kill
    def kill(thread) = thread.kill
    def pending_interrupt?(...) = current.pending_interrupt?(...)

    def abort_on_exception = Thread.__send__(:__default, :abort, false)
    def report_on_exception = Thread.__send__(:__default, :report, true)

    def abort_on_exception=(flag)
      Thread.__send__(:__defaults)[:abort] = !!flag
    end

    def report_on_exception=(flag)
      Thread.__send__(:__defaults)[:report] = !!flag
    end

    def each_caller_location(start = 1, length = nil, **nil)
      Kernel.raise LocalJumpError, "no block given" unless block_given?
      caller_locations(start + 1, length)&.each { |location| yield location }
      nil
    end

    def handle_interrupt(masks)
      Kernel.raise ArgumentError, "block is needed." unless block_given?
      Primitive.thread_push_mask(masks)
      begin
        Primitive.thread_check_interrupts
        yield
      ensure
        Primitive.thread_pop_mask
      end
    end

    private

    def __defaults = @defaults ||= {}
    def __default(name, initial) = __defaults.fetch(name, initial)
  end

  def name = @name

  def name=(name)
    unless nil == name
      name = Primitive.to_str(name)
      Kernel.raise ArgumentError, "ASCII incompatible encoding (#{name.encoding})" unless name.encoding.ascii_compatible?
      Kernel.raise ArgumentError, "string contains null byte" if name.include?("\0")
      name = name.dup.freeze
    end
    @name = name
  end

  def abort_on_exception = !!@aborts
  def report_on_exception = !@is_quiet
  def group = @group || ThreadGroup::Default

  # All threads share the first native one.
  def native_thread_id = (Process.pid if alive?)

  def abort_on_exception=(flag)
    @aborts = flag
  end

  def report_on_exception=(flag)
    @is_quiet = !flag
  end

  def join(limit = nil)
    unless nil == limit || Primitive.is_a(limit, Numeric)
      Kernel.raise TypeError, "timeout must be non-negative Float or Integer: #{Primitive.class_of(limit)}"
    end
    Primitive.thread_join(self, limit&.to_f)
  end

  def run
    wakeup
    Thread.pass
    self
  end

  private

  def __group=(group)
    @group = group
  end

  # The VM calls this before the thread starts.
  def __inherit(parent)
    Kernel.raise ThreadError, "can't start a new thread (frozen thread group)" if parent.group.frozen?
    @group = parent.group
    @is_quiet = !Thread.report_on_exception
  end

  # The VM calls this with an uncaught exception. It says whether the main thread should raise it too.
  def __report(error)
    unless @is_quiet
      $stderr.write("#{self} terminated with exception (report_on_exception is true):\n")
      report = error.full_message(highlight: Exception.to_tty?)
      $stderr.write(report.end_with?("\n") ? report : "#{report}\n")
    end
    @aborts || Thread.abort_on_exception || $DEBUG
  end
end
