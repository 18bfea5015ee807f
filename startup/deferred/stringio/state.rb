# A String that is read and written as a file is.
class StringIO
  include Enumerable

  VERSION = "3.2.0"
  MAX_LENGTH = (1 << 63) - 1
  SEEK_SET = 0
  SEEK_CUR = 1
  SEEK_END = 2

  # What copies of a StringIO share. Each is closed on its own, with `@readable` and `@writable`.
  class Buffer
    attr_accessor :string, :position, :lineno, :encoding, :flags
  end

  # It reads arguments for us, so that they mean what they do to an IO.
  UNOPENED = IO.allocate
  private_constant :Buffer, :UNOPENED

  def self.open(*arguments, **options)
    io = new(*arguments, **options)
    return io unless block_given?
    begin
      yield io
    ensure
      io.__send__(:__release)
    end
  end

  def initialize(string = (no_string = true), mode = nil, **options)
    warn("#{self.class}::new() does not take block; use #{self.class}::open() instead", uplevel: 0) if block_given?
    string = no_string ? String.new(encoding: Encoding.default_external) : string.nil? ? nil : Primitive.to_str(string)
    flags, encoding, seeks_mark = IO.allocate.__send__(:__describe_mode, mode, options) if mode || !options.empty?
    flags ||= string&.frozen? ? IO::RDONLY : IO::RDWR
    raise Errno::EACCES if string&.frozen? && flags & 3 != IO::RDONLY
    string&.clear if flags & IO::TRUNC != 0
    buffer = @buffer ||= Buffer.new
    buffer.string, buffer.encoding, buffer.flags = string, encoding, flags
    buffer.position = buffer.lineno = 0
    @readable, @writable = flags & 3 != IO::WRONLY, flags & 3 != IO::RDONLY
    set_encoding_by_bom if seeks_mark
    self
  end

  def initialize_copy(other)
    unless Primitive.is_a(other, StringIO)
      name = Primitive.class_of(other)
      raise TypeError, "can't convert #{name} into StringIO" unless other.respond_to?(:to_strio, true)
      other = other.__send__(:to_strio)
      raise TypeError, "can't convert #{name} to StringIO" unless Primitive.is_a(other, StringIO)
    end
    @buffer, @readable, @writable = other.__send__(:__buffer), !other.closed_read?, !other.closed_write?
    self
  end

  def reopen(*arguments, **options)
    Primitive.check_frozen(self)
    if arguments.size == 1 && !Primitive.is_a(arguments[0], String) then initialize_copy(arguments[0])
    elsif arguments.empty?
      @readable = @writable = true
      __buffer.flags = __buffer.flags & ~3 | IO::RDWR
    else StringIO.instance_method(:initialize).bind_call(self, *arguments, **options)
    end
    rewind
    self
  end

  def string = __buffer.string

  def string=(string)
    __buffer.string = string = string.nil? ? nil : Primitive.to_str(string)
    @buffer.flags = string&.frozen? ? IO::RDONLY : IO::RDWR
    rewind
  end

  def size = __buffer.string&.bytesize || 0
  alias length size
  def lineno = __buffer.lineno
  def pos = __buffer.position
  alias tell pos
  def rewind = __buffer.position = __buffer.lineno = 0

  def lineno=(number)
    __buffer.lineno = Primitive.to_long(number)
  end

  def pos=(position)
    position = Primitive.to_long(position)
    position < 0 ? raise(Errno::EINVAL) : __buffer.position = position
  end

  def seek(offset, whence = SEEK_SET)
    offset = Primitive.to_long(offset)
    raise IOError, "closed stream" if closed?
    offset += case whence.nil? ? SEEK_SET : Primitive.to_long(whence)
              when SEEK_SET then 0
              when SEEK_CUR then __buffer.position
              when SEEK_END then __bytes.bytesize
              else raise Errno::EINVAL, "Invalid whence"
              end
    offset.between?(0, MAX_LENGTH) ? __buffer.position = offset : raise(Errno::EINVAL)
    0
  end

  def close = @readable = @writable = nil
  def closed? = closed_read? && closed_write?
  def closed_read? = !@readable || @buffer.flags & 3 == IO::WRONLY
  def closed_write? = !@writable || @buffer.flags & 3 == IO::RDONLY

  def close_read
    raise IOError, "closing non-duplex IO for reading" if __buffer.flags & 3 == IO::WRONLY
    @readable = nil
  end

  def close_write
    raise IOError, "closing non-duplex IO for writing" if __buffer.flags & 3 == IO::RDONLY
    @writable = nil
  end

  def external_encoding = __buffer.encoding || __buffer.string&.encoding
  def internal_encoding = nil
  def binmode = set_encoding(Encoding::BINARY)

  def set_encoding(external, _internal = nil, _options = nil, **)
    external = Primitive.to_str(external).split(":").first || "" unless external.nil? || Encoding === external
    __buffer.encoding = external.nil? ? Encoding.default_external : Encoding.find(external)
    @buffer.string&.force_encoding(@buffer.encoding) if @writable && !@buffer.string.frozen?
    self
  end

  def set_encoding_by_bom
    Primitive.check_frozen(self)
    return unless @readable
    start = __bytes.byteslice(pos, 4)&.b || ""
    name = %w[UTF-8 UTF-32LE UTF-32BE UTF-16LE UTF-16BE].find { start.start_with?("\uFEFF".encode(it).b) }
    return unless name
    @buffer.position += "\uFEFF".encode(name).bytesize
    @buffer.encoding = Encoding.find(name)
  end

  # No descriptor or device is behind it.
  def fileno = nil
  def pid = nil
  def tty? = false
  alias isatty tty?
  def flush = self
  def fsync = 0
  def sync = true
  def fcntl(*) = raise(NotImplementedError, "fcntl() function is unimplemented on this machine")

  def sync=(value)
    value
  end

  def inspect = Kernel.instance_method(:to_s).bind_call(self)

  private

  def __buffer = @buffer || raise(IOError, "not opened")
  def __bytes = __buffer.string || ""
  def __encoding = @buffer.encoding || __bytes.encoding

  def __release
    @buffer&.string = nil
    @readable = @writable = nil
  end
end

class IO
  # The flags, the encoding, and whether a byte order mark may overrule it.
  private def __describe_mode(mode, options) = [__read_mode(mode, options), @external, @seeks_mark]
end
