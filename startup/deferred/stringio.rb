class StringIO
  include Enumerable
  include IO.__send__(:__generic_readable)

  VERSION = "3.2.0"
  MAX_LENGTH = (1 << 63) - 1
  SEEK_SET = 0
  SEEK_CUR = 1
  SEEK_END = 2

  def self.open(*arguments, **options)
    io = new(*arguments, **options)
    return io unless block_given?
    begin
      yield io
    ensure
      Primitive.string_io_release(io)
    end
  end

  def initialize(string = Primitive.string_io_empty, mode = nil, **options)
    warn("#{self.class}::new() does not take block; use #{self.class}::open() instead", uplevel: 0) if block_given?
    __open(string, mode, options)
  end

  def reopen(*arguments, **options)
    Primitive.check_frozen(self)
    Primitive.check_argument_count(arguments.size, 0, 2)
    if arguments.size == 1 && !Primitive.is_a(arguments[0], String) then Primitive.string_io_share(self, arguments[0])
    elsif arguments.empty? then Primitive.string_io_open_both_ways(self)
    else __open(arguments[0], arguments[1], options)
    end
    rewind
    self
  end

  def each_line(*arguments, chomp: false, **)
    return to_enum(:each_line, *arguments, chomp:) unless block_given?
    separator, limit = Primitive.io_line_arguments("each_line", *arguments)
    while (line = Primitive.string_io_read_line(self, separator, limit, chomp))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(*arguments, chomp: false, **)
    separator, limit = Primitive.io_line_arguments("readlines", *arguments)
    lines = []
    while (line = Primitive.string_io_read_line(self, separator, limit, chomp))
      lines << line
    end
    lines
  end

  def each_byte
    return to_enum(:each_byte) unless block_given?
    while (byte = Primitive.string_io_byte(self))
      yield byte
    end
    self
  end

  def each_char
    return to_enum(:each_char) unless block_given?
    while (character = Primitive.string_io_character(self))
      yield character
    end
    self
  end

  def each_codepoint
    block_given? ? each_char { yield it.ord } : to_enum(:each_codepoint)
  end

  def readbyte = getbyte || __end_of_file
  def readchar = getc || __end_of_file
  def sysread(length = nil, buffer = nil) = read(length, buffer) || __end_of_file
  alias readpartial sysread
  def read_nonblock(length, buffer = nil, exception: true) = read(length, buffer) || (__end_of_file if exception)
  def syswrite(object) = write(object)
  def write_nonblock(object, exception: true) = write(object)

  def printf(*arguments)
    write(Kernel.format(*arguments)) unless arguments.empty?
    nil
  end

  def internal_encoding = nil
  def binmode = set_encoding(Encoding::BINARY)

  def set_encoding(external, _internal = nil, _options = nil, **)
    external = Primitive.to_str(external).split(":").first || "" unless external.nil? || Encoding === external
    Primitive.string_io_set_encoding(self, external || Encoding.default_external, true)
    self
  end

  def set_encoding_by_bom
    Primitive.check_frozen(self)
    return if closed_read?
    encoding, length = IO.__send__(:__byte_order_mark, string&.byteslice(pos, 4)&.b || "")
    return unless encoding
    self.pos += length
    Primitive.string_io_set_encoding(self, encoding, false)
    encoding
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

  private

  def __end_of_file = raise(EOFError, "end of file reached")

  def __open(string, mode, options)
    return Primitive.string_io_open(self, string, nil, nil) if mode.nil? && options.empty?
    flags, encoding, seeks_mark = IO.allocate.__send__(:__describe_mode, mode, options)
    Primitive.string_io_open(self, string, flags, encoding)
    set_encoding_by_bom if seeks_mark
  end
end

class IO
  # The flags, the encoding, and whether a byte order mark may overrule it.
  private def __describe_mode(mode, options) = [__read_mode(mode, options), @external, @seeks_mark]
end
