# Seeking and waiting.
class IO
  SEEK_SET = 0
  SEEK_CUR = 1
  SEEK_END = 2
  SEEK_DATA = 3
  SEEK_HOLE = 4
  READABLE = 1
  PRIORITY = 2
  WRITABLE = 4

  module WaitReadable; end
  module WaitWritable; end
  class TimeoutError < IOError; end

  def seek(offset, whence = SEEK_SET)
    Primitive.io_seek(self, offset, __whence(whence))
    0
  end

  def sysseek(offset, whence = SEEK_SET)
    Primitive.io_check_unbuffered(self, "sysseek")
    Primitive.io_seek(self, offset, __whence(whence))
  end

  def pos=(offset)
    Primitive.io_seek(self, offset, SEEK_SET)
  end

  def timeout = @timeout

  def timeout=(duration)
    Primitive.io_set_timeout(self, __seconds(duration))
    @timeout = duration
    self
  end

  def wait_readable(timeout = nil) = __for_reading.__send__(:__wait, READABLE, timeout) && self
  def wait_priority(timeout = nil) = __for_reading.__send__(:__wait, PRIORITY, timeout) && self
  def wait_writable(timeout = nil) = __for_writing.__send__(:__wait, WRITABLE, timeout) && self

  # Takes a mask of events and a timeout, or any number of symbols with perhaps a timeout among them.
  def wait(*arguments)
    modes, others = arguments.partition { Primitive.is_a(it, Symbol) }
    if modes.empty? && others.size == 2
      events = Primitive.to_long(others[0])
      return events > 0 ? __wait(events, others[1]) : raise(ArgumentError, "Events must be positive integer!")
    end
    raise ArgumentError, "timeout given more than once" if others.size > 1
    __wait(modes.map { __events(it) }.inject(:|) || READABLE, others[0]) && self
  end

  def self.select(readers, writers = nil, errors = nil, timeout = nil)
    scheduler = Primitive.fiber_scheduler
    return scheduler.io_select(readers, writers, errors, timeout) if scheduler.respond_to?(:io_select)
    seconds = Float::INFINITY == timeout ? timeout : Process.__send__(:__interval, timeout)
    Primitive.io_select(seconds, readers, writers, errors)
  end

  private

  def __whence(whence) = Primitive.is_a(whence, Symbol) ? %i[SET CUR END DATA HOLE].index(whence) || whence : whence
  def __seconds(duration) = Process.__send__(:__interval, duration)
  def __wait(events, timeout) = Primitive.io_wait(self, events, __seconds(timeout)).nonzero?
  def __for_reading = Primitive.io_is_readable(self) ? self : raise(IOError, "not opened for reading")

  def __for_writing
    Primitive.io_is_writable(side = @writer || self) ? side : raise(IOError, "not opened for writing")
  end

  def __events(mode)
    case mode
    when :r, :read, :readable then READABLE
    when :w, :write, :writable then WRITABLE
    when :rw, :read_write, :readable_writable then READABLE | WRITABLE
    else raise ArgumentError, "unsupported mode: #{mode}"
    end
  end
end

module Kernel
  def select(...) = IO.select(...)
  module_function :select
end
