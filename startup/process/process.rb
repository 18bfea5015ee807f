module Kernel
  def exit(status = true)
    raise SystemExit.new(Process.__send__(:__exit_code, status), "exit")
  end

  def exit!(status = false) = Primitive.process_exit_now(Process.__send__(:__exit_code, status))

  def abort(message = (missing = true))
    if missing
      $stderr.write($!.full_message(highlight: false)) if $!
      raise SystemExit.new(1, "exit")
    end
    message = Primitive.to_str(message)
    $stderr.puts(message)
    raise SystemExit.new(1, message)
  end

  def sleep(duration = (omitted = true; nil))
    scheduler = Primitive.fiber_scheduler
    return Primitive.process_sleep(Process.__send__(:__interval, duration)) unless scheduler
    omitted ? Primitive.sleep_in_scheduler(scheduler) : Primitive.sleep_in_scheduler(scheduler, duration)
  end

  def fork(&) = Process.fork(&)
  def spawn(...) = Process.spawn(...)
  def exec(...) = Process.exec(...)

  def system(*command, exception: false, **options)
    Primitive.check_boolean(:exception, exception || false)
    begin
      child = Process.spawn(*command, **options)
    rescue SystemCallError
      raise if exception
      return
    end
    status = Process.wait2(child)[1]
    return true if status.success?
    return false unless exception
    raise "Command failed with #{status.to_s.delete_prefix("pid #{child} ")}: #{command.find { String === it }}"
  end

  def `(command) = IO.popen(Primitive.to_str(command), &:read)

  module_function :exit, :exit!, :abort, :sleep, :fork, :spawn, :exec, :system, :`
end

module Process
  class << self
    def exit(status = true) = Kernel.exit(status)
    def exit!(status = false) = Kernel.exit!(status)
    def abort(...) = Kernel.abort(...)
    def last_status = $?
    def times = Tms.new(*Primitive.process_times)
    def setpgrp = setpgid(0, 0)
    def _fork = Primitive.process_fork

    def uid=(id)
      Primitive.process_set_ids(false, id, -1, -1)
    end

    def euid=(id)
      Primitive.process_set_ids(false, -1, id, -1)
    end

    def gid=(id)
      Primitive.process_set_ids(true, id, -1, -1)
    end

    def egid=(id)
      Primitive.process_set_ids(true, -1, id, -1)
    end

    def warmup
      GC.start
      true
    end

    def detach(process)
      process = Primitive.to_long(process)
      Waiter.start { Status.wait(process).then { it.pid < 0 ? Status.allocate.__send__(:__set, process, 0) : it } }
            .tap { it[:pid] = process }
    end

    def daemon(keep_directory = nil, keep_streams = nil)
      Primitive.check_boolean(:nochdir, keep_directory || false)
      Primitive.check_boolean(:noclose, keep_streams || false)
      exit!(true) unless Primitive.process_fork == 0
      setsid
      Dir.chdir("/") unless keep_directory
      {STDIN => "r", STDOUT => "w", STDERR => "w"}.each { |io, mode| io.reopen(File::NULL, mode) } unless keep_streams
      0
    end

    def fork
      child = Process._fork
      return child unless child == 0
      return unless block_given?
      Primitive.process_finish { yield }
    end

    def kill(signal, *processes)
      raise ArgumentError, "wrong number of arguments (given 1, expected 2+)" if processes.empty?
      unless Primitive.is_a(signal, Integer)
        to_group = (Primitive.is_a(signal, String) || Primitive.is_a(signal, Symbol)) && signal.start_with?("-")
        signal = to_group ? -Signal.__send__(:__number, signal[1..]) : Signal.__send__(:__number, signal)
      end
      processes.each { Primitive.process_kill(signal < 0 ? -Primitive.to_long(it) : it, signal.abs) }.size
    end

    def wait2(process = -1, flags = 0)
      child, word = Primitive.process_wait(process, flags || 0)
      status = Primitive.process_set_last_status(child == 0 ? nil : Status.allocate.__send__(:__set, child, word))
      [child, status] if status
    end
    alias waitpid2 wait2

    def wait(process = -1, flags = 0) = wait2(process, flags)&.first
    alias waitpid wait

    def waitall
      ended = []
      ended << wait2 while true
    rescue Errno::ECHILD
      ended
    end

    private

    def __exit_code(status)
      case status
      when true then 0
      when false then 1
      else Primitive.to_long(status)
      end
    end

    # Seconds as a Float. Nil is for ever.
    def __interval(duration)
      return Float::INFINITY if duration.nil?
      unless duration.respond_to?(:divmod)
        raise TypeError, "can't convert #{Primitive.class_of(duration)} into time interval"
      end
      unless Primitive.is_a(duration, Integer) || Primitive.is_a(duration, Float)
        whole, fraction = duration.divmod(1)
        duration = whole + (fraction * 1_000_000_000).to_i / 1e9
      end
      raise ArgumentError, "time interval must not be negative" if duration < 0
      raise RangeError, "#{duration.nan? ? "NaN" : "Inf"} out of Time range" unless duration.finite?
      duration.to_f
    end
  end
end
