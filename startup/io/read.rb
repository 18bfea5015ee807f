class IO
  def sysread(length, buffer = nil)
    raise ArgumentError, "negative length" if (length = Primitive.to_long(length)) < 0
    return buffer || +"" if length == 0
    Primitive.io_check_unbuffered(self, "sysread")
    readpartial(length, buffer)
  end

  def read_nonblock(length, buffer = nil, exception: true) = __read_now(length, buffer, exception)

  def pread(length, offset, buffer = nil)
    raise ArgumentError, "negative string size (or size too big)" if (length = Primitive.to_long(length)) < 0
    offset = Primitive.to_long(offset)
    return buffer || +"" if length == 0
    bytes = Primitive.io_read_at(self, length, offset)
    bytes.empty? ? __end_of_file : __store(bytes, buffer && Primitive.to_str(buffer))
  end

  def each_line(*arguments, chomp: false, **)
    return to_enum(:each_line, *arguments, chomp:) unless block_given?
    separator, limit = Primitive.io_line_arguments("each_line", *arguments)
    while (line = Primitive.io_read_line(self, separator, limit, chomp))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(*arguments, chomp: false, **)
    separator, limit = Primitive.io_line_arguments("readlines", *arguments)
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

  private

  def __end_of_file = raise(EOFError, "end of file reached")

  def __read_now(length, buffer, exception)
    Primitive.check_boolean(:exception, exception)
    bytes = Primitive.io_read_now(self, length, buffer)
    return bytes if bytes
    return exception ? __end_of_file : nil if bytes.nil?
    exception ? raise(EAGAINWaitReadable, "read would block") : :wait_readable
  end

  # A buffer keeps its encoding.
  def __store(bytes, buffer) = buffer ? buffer.replace(bytes.force_encoding(buffer.encoding)) : bytes
end

module Kernel
  def gets(...) = ARGF.gets(...)
  def readline(...) = ARGF.readline(...)
  def readlines(...) = ARGF.readlines(...)
  module_function :gets, :readline, :readlines
end
