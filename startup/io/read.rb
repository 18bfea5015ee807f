class IO
  def read(length = nil, buffer = nil)
    buffer &&= __writable_buffer(buffer)
    return buffer ? buffer.replace(Primitive.io_read_all(self)) : Primitive.io_read_all(self) if length.nil?
    length = __length(length)
    bytes = __store(Primitive.io_read_bytes(self, length, length), buffer)
    bytes unless bytes.empty? && length > 0
  end

  def readpartial(length, buffer = nil)
    length = __length(length)
    buffer &&= __writable_buffer(buffer)
    bytes = __store(Primitive.io_read_bytes(self, length == 0 ? 0 : 1, length), buffer)
    bytes.empty? && length > 0 ? __end_of_file : bytes
  end

  def sysread(length, buffer = nil)
    raise ArgumentError, "negative length" if (length = Primitive.to_long(length)) < 0
    return buffer || +"" if length == 0
    readpartial(length, buffer).tap { flush }
  end

  def read_nonblock(length, buffer = nil, exception: true)
    Primitive.check_boolean(:exception, exception)
    Primitive.io_buffered_input(self)
    unless __length(length) == 0 || wait_readable(0)
      return exception ? raise(EAGAINWaitReadable, "read would block") : :wait_readable
    end
    readpartial(length, buffer)
  rescue EOFError
    raise if exception
  end

  def pread(length, offset, buffer = nil)
    raise ArgumentError, "negative string size (or size too big)" if (length = Primitive.to_long(length)) < 0
    offset = Primitive.to_long(offset)
    return buffer || +"" if length == 0
    bytes = Primitive.io_read_at(self, length, offset)
    bytes.empty? ? __end_of_file : __store(bytes, buffer && __writable_buffer(buffer))
  end

  def gets(*arguments, chomp: false, **)
    return $_ = Primitive.io_read_line(self, $/, -1, chomp) if arguments.empty?
    separator, limit = __line_arguments(arguments)
    $_ = Primitive.io_read_line(self, separator, limit, chomp)
  end

  def readline(*arguments, chomp: false)
    separator, limit = __line_arguments(arguments)
    ($_ = Primitive.io_read_line(self, separator, limit, chomp)) || __end_of_file
  end

  def each_line(*arguments, chomp: false, **)
    return to_enum(:each_line, *arguments, chomp:) unless block_given?
    separator, limit = __line_arguments(arguments, "each_line")
    while (line = Primitive.io_read_line(self, separator, limit, chomp))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(*arguments, chomp: false, **)
    separator, limit = __line_arguments(arguments, "readlines")
    lines = []
    while (line = Primitive.io_read_line(self, separator, limit, chomp))
      lines << line
    end
    lines
  end

  def each_byte
    return to_enum(:each_byte) unless block_given?
    while (byte = getbyte)
      yield byte
    end
    self
  end

  def each_char
    return to_enum(:each_char) unless block_given?
    while (character = getc)
      yield character
    end
    self
  end

  def each_codepoint
    return to_enum(:each_codepoint) unless block_given?
    each_char { yield it.ord }
  end

  def readchar = getc || __end_of_file
  def readbyte = getbyte || __end_of_file

  def ungetbyte(bytes)
    Primitive.io_push_back(self, Primitive.is_a(bytes, Integer) ? (bytes & 0xff).chr : bytes.nil? ? "" : bytes)
  end

  def ungetc(text)
    text = text.chr(@external || Encoding.default_external) if Primitive.is_a(text, Integer)
    Primitive.io_push_back(self, text)
  end

  def lineno
    Primitive.io_buffered_input(self)
    @lineno || 0
  end

  private

  def __end_of_file = raise(EOFError, "end of file reached")

  def __length(length)
    length = Primitive.to_long(length)
    length < 0 ? raise(ArgumentError, "negative length #{length} given") : length
  end

  def __writable_buffer(buffer)
    buffer = Primitive.to_str(buffer)
    Primitive.check_frozen(buffer)
    buffer
  end

  # A buffer keeps its encoding.
  def __store(bytes, buffer) = buffer ? buffer.replace(bytes.force_encoding(buffer.encoding)) : bytes

  # The separator and the limit. A method that would loop for ever on a limit of 0 gives its name.
  def __line_arguments(arguments, looping = nil)
    Primitive.check_argument_count(arguments.size, 0, 2)
    separator, limit = arguments
    case arguments.size
    when 0 then separator = $/
    when 1
      text = String.try_convert(separator)
      separator, limit = text || separator.nil? ? [text, nil] : [$/, separator]
    when 2 then separator = Primitive.to_str(separator) unless separator.nil?
    end
    limit = limit.nil? ? -1 : Primitive.to_long(limit)
    raise ArgumentError, "invalid limit: 0 for #{looping}" if looping && limit == 0
    [separator, limit]
  end
end

module Kernel
  def gets(...) = ARGF.gets(...)
  def readline(...) = ARGF.readline(...)
  def readlines(...) = ARGF.readlines(...)
  module_function :gets, :readline, :readlines
end
