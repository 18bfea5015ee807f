class StringIO
  def eof? = __remaining == 0
  alias eof eof?

  def read(length = nil, output = nil)
    remaining = __remaining
    output &&= Primitive.check_frozen(Primitive.to_str(output))
    return output ? output.replace(__take(remaining)) : __take(remaining) if length.nil?
    raise ArgumentError, "negative length #{length} given" if (length = Primitive.to_long(length)) < 0
    bytes = __store(__take([length, __remaining].min), output)
    bytes unless bytes.empty? && length > 0
  end

  def sysread(length = nil, output = nil) = read(length, output) || __end_of_file
  alias readpartial sysread

  def read_nonblock(length, output = nil, exception: true) = read(length, output) || (__end_of_file if exception)

  def pread(length, offset, output = nil)
    raise ArgumentError, "negative string size (or size too big): #{length}" if (length = Primitive.to_long(length)) < 0
    raise Errno::EINVAL, "pread: Invalid offset argument: #{offset}" if (offset = Primitive.to_long(offset)) < 0
    return output || +"" if length == 0
    __remaining
    __end_of_file if offset >= __bytes.bytesize
    __store(__bytes.byteslice(offset, length), output && Primitive.to_str(output))
  end

  def getbyte = (__bytes.getbyte((@buffer.position += 1) - 1) if __remaining > 0)
  def getc = (__take(__peek(0, 8)[0].bytesize) if __remaining > 0)
  def readbyte = getbyte || __end_of_file
  def readchar = getc || __end_of_file

  def gets(*arguments, chomp: false, **) = $_ = __line(*__line_arguments(arguments), chomp)
  def readline(...) = gets(...) || __end_of_file

  def each_line(*arguments, chomp: false, **)
    return to_enum(:each_line, *arguments, chomp:) unless block_given?
    separator, limit = __line_arguments(arguments, "each_line")
    while (line = __line(separator, limit, chomp))
      yield line
    end
    self
  end
  alias each each_line

  def readlines(*arguments, chomp: false, **)
    separator, limit = __line_arguments(arguments, "readlines")
    lines = []
    while (line = __line(separator, limit, chomp))
      lines << line
    end
    lines
  end

  def each_byte
    return to_enum(:each_byte) unless block_given?
    yield getbyte while __remaining > 0
    self
  end

  def each_char
    return to_enum(:each_char) unless block_given?
    yield getc while __remaining > 0
    self
  end

  def each_codepoint
    return to_enum(:each_codepoint) unless block_given?
    yield getc.ord while __remaining > 0
    self
  end

  private

  def __end_of_file = raise(EOFError, "end of file reached")
  def __line_arguments(arguments, looping = nil) = UNOPENED.__send__(:__line_arguments, arguments, looping)

  def __remaining
    raise IOError, "not opened for reading" unless @readable
    count = __bytes.bytesize - @buffer.position
    count > 0 ? count : 0
  end

  def __peek(offset, length) = (__bytes.byteslice(@buffer.position + offset, length) || +"").force_encoding(__encoding)

  def __take(length)
    text = __peek(0, length)
    @buffer.position += length
    text
  end

  def __store(bytes, output)
    output ? output.replace(bytes.force_encoding(output.encoding)) : bytes.force_encoding(Encoding::BINARY)
  end

  def __line(separator, limit, chomp)
    remaining = __remaining
    return __peek(0, 0) if limit == 0
    return if remaining == 0
    @buffer.lineno += 1
    remaining = __whole_characters(limit) if limit > 0 && limit < remaining
    return __take(remaining) if separator.nil?
    return __paragraph(remaining, chomp) if separator.empty?
    length = Primitive.string_io_find(__bytes, separator, @buffer.position, remaining)
    return __take(remaining) unless length
    return __take(length + separator.bytesize) unless chomp
    line = __take(length)
    @buffer.position += separator.bytesize
    separator == "\n" && line.getbyte(-1) == 13 ? line.byteslice(0, length - 1) : line
  end

  # The least length from `limit` on that splits no character.
  def __whole_characters(limit)
    length = 0
    __peek(0, limit + 8).each_char { break if (length += it.bytesize) >= limit }
    length
  end

  def __paragraph(remaining, chomp)
    finish = @buffer.position + remaining
    __skip_newlines(finish)
    start = @buffer.position
    length = Primitive.string_io_find(__bytes, "\n\n", start, finish - start)
    return __take(finish - start) unless length
    @buffer.position += length
    __skip_newlines(finish)
    __bytes.byteslice(start, chomp ? length : @buffer.position - start).force_encoding(__encoding)
  end

  def __skip_newlines(finish)
    @buffer.position += 1 while @buffer.position < finish && __bytes.getbyte(@buffer.position) == 10
  end
end
