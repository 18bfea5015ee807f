class StringIO
  def write(*objects)
    __check_writable
    objects.sum { __write(Primitive.is_a(it, String) ? it : "#{it}") }
  end

  def syswrite(object) = write(object)
  def write_nonblock(object, exception: true) = write(object)
  def puts(*objects) = Primitive.io_puts(self, *objects)
  def print(*objects) = Primitive.io_print(self, *objects)

  def <<(object)
    write(object)
    self
  end

  def printf(*arguments)
    write(Kernel.format(*arguments)) unless arguments.empty?
    nil
  end

  def putc(character)
    __check_writable
    __write(Primitive.is_a(character, String) ? character[0, 1] : (Primitive.to_long(character) & 0xff).chr.b)
    character
  end

  def truncate(length)
    __check_writable
    raise Errno::EINVAL, "negative length" if (length = Primitive.to_long(length)) < 0
    Primitive.string_io_splice(string, length, MAX_LENGTH, "") if string
    0
  end

  def ungetbyte(bytes)
    __check_ungettable
    __unget(Primitive.is_a(bytes, Integer) ? (bytes & 0xff).chr : Primitive.to_str(bytes)) unless bytes.nil?
  end

  def ungetc(text)
    __check_ungettable
    __unget(Primitive.is_a(text, Integer) ? text.chr(__encoding) : __converted(Primitive.to_str(text))) unless text.nil?
  end

  private

  def __check_modifiable = (raise IOError, "not modifiable string" if @buffer.string&.frozen?)
  def __check_writable = closed_write? ? raise(IOError, "not opened for writing") : __check_modifiable
  def __check_ungettable = __remaining && __check_modifiable

  def __converted(text)
    encoding = __encoding
    return text if text.encoding == encoding || encoding == Encoding::BINARY || encoding == Encoding::US_ASCII
    text.encoding == Encoding::BINARY ? text : text.encode(encoding)
  rescue EncodingError
    return text if text.encoding == Encoding::US_ASCII || Encoding.compatible?(encoding, text)
    raise Encoding::CompatibilityError, "incompatible character encodings: #{encoding} and #{text.encoding}"
  end

  def __write(text)
    return 0 unless (string = @buffer.string)
    text = __converted(text)
    return 0 if (length = text.bytesize) == 0
    __check_modifiable
    @buffer.position = string.bytesize if @buffer.flags & IO::APPEND != 0
    Primitive.string_io_splice(string, @buffer.position, length, text)
    @buffer.position += length
    length
  end

  # The bytes replace those before the position, and push the rest along if there are too few of those.
  def __unget(bytes)
    return if bytes.empty? || !@buffer.string
    start = [@buffer.position - bytes.bytesize, 0].max
    Primitive.string_io_splice(@buffer.string, start, @buffer.position - start, bytes)
    @buffer.position = start
    nil
  end
end
