# Seeking and waiting.
class IO
  SEEK_SET = 0
  SEEK_CUR = 1
  SEEK_END = 2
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

  def sysseek(offset, whence = SEEK_SET) = Primitive.io_seek(self, offset, __whence(whence))

  def pos=(offset)
    Primitive.io_seek(self, offset, SEEK_SET)
  end

  def rewind
    Primitive.io_seek(self, 0, SEEK_SET)
    @lineno = 0
  end

  def wait_readable(timeout = nil) = __wait(READABLE, timeout)
  def wait_writable(timeout = nil) = __wait(WRITABLE, timeout)
  def wait_priority(timeout = nil) = __wait(PRIORITY, timeout)

  def self.select(readers, writers = nil, errors = nil, timeout = nil)
    seconds = Process.__send__(:__interval, Float::INFINITY == timeout ? nil : timeout)
    watched = [[readers, READABLE], [writers, WRITABLE], [errors, PRIORITY]].flat_map do |list, event|
      unless list.nil? || Primitive.is_a(list, Array)
        raise TypeError, "wrong argument type #{Primitive.class_of(list)} (expected Array)"
      end
      list.to_a.map { [it, event] }
    end
    ios = watched.map { |object, event| Primitive.io_convert(object).__send__(:__side, event) }
    events = Primitive.io_poll(ios, watched.map(&:last), seconds)
    ready = watched.select.with_index { |_, index| events[index] != 0 }
    [READABLE, WRITABLE, PRIORITY].map { |event| ready.filter_map { it[0] if it[1] == event } } unless ready.empty?
  end

  private

  def __whence(whence) = Primitive.is_a(whence, Symbol) ? %i[SET CUR END].index(whence) || whence : whence
  def __side(event) = (event == WRITABLE && @writer) || self

  def __wait(event, timeout)
    self if Primitive.io_poll([__side(event)], [event], Process.__send__(:__interval, timeout))[0] != 0
  end
end

module Kernel
  def select(...) = IO.select(...)
  module_function :select
end
