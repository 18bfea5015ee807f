# Reading and changing a buffer's bytes.
class IO::Buffer
  def get_string(offset = nil, length = nil, encoding = nil)
    offset, length = __range(offset, length)
    bytes = Primitive.buffer_read(__readable, (@offset || 0) + offset, length)
    encoding ? bytes.force_encoding(encoding) : bytes
  end

  def set_string(string, offset = nil, length = nil, source_offset = nil)
    string = Primitive.to_str(string)
    from = source_offset.nil? ? 0 : __count(source_offset, "Offset")
    raise ArgumentError, "The given source offset is bigger than the buffer size!" if from > string.bytesize
    memory = __writable
    offset, length = __range(offset, length || string.bytesize - from)
    if from + length > string.bytesize
      raise ArgumentError, "Specified source offset+length is bigger than the buffer size!"
    end
    length == 0 ? 0 : Primitive.buffer_write(memory, @offset + offset, string, from, length)
  end

  def copy(source, offset = nil, length = nil, source_offset = nil)
    set_string(__buffer(source).get_string, offset, length, source_offset)
  end

  def clear(value, offset = nil, length = nil)
    byte = (Primitive.to_long(value) & 0xff).chr
    __combine(:"=", byte, *__range(offset, length))
  end

  def get_value(type, offset) = Primitive.buffer_load(__readable, __place(type, offset), type)

  def set_value(type, offset, value)
    Primitive.buffer_store(__writable, __place(type, offset), type, value)
    offset + Primitive.buffer_type_size(type)
  end

  def get_values(types, offset)
    raise ArgumentError, "Argument buffer_types should be an array!" unless Primitive.is_a(types, Array)
    types.map { |type| get_value(type, offset).tap { offset += Primitive.buffer_type_size(type) } }
  end

  def set_values(types, offset, values)
    raise ArgumentError, "Argument buffer_types should be an array!" unless Primitive.is_a(types, Array)
    raise ArgumentError, "Argument values should be an array!" unless Primitive.is_a(values, Array)
    raise ArgumentError, "Argument buffer_types and values must have equal length!" if types.size != values.size
    types.zip(values).inject(offset) { |at, (type, value)| set_value(type, at, value) }
  end

  def each(type = :U8, offset = 0, count = nil)
    return to_enum(:each, type, offset, count) unless block_given?
    width = Primitive.buffer_type_size(type)
    count = count.nil? ? __rest(__count(offset, "Offset")) / width : __count(count, "Count")
    count.times { |index| yield offset + index * width, get_value(type, offset + index * width) }
    self
  end

  def values(type = :U8, offset = 0, count = nil) = each(type, offset, count).map { |_, value| value }

  def each_byte(offset = 0, count = nil)
    block_given? ? each(:U8, offset, count) { |_, byte| yield byte } : to_enum(:each_byte, offset, count)
  end

  def &(mask) = __copy.__send__(:__combine, :&, __mask(mask))
  def |(mask) = __copy.__send__(:__combine, :|, __mask(mask))
  def ^(mask) = __copy.__send__(:__combine, :^, __mask(mask))
  def ~ = __copy.not!
  def and!(mask) = __combine(:&, __separate_mask(mask))
  def or!(mask) = __combine(:|, __separate_mask(mask))
  def xor!(mask) = __combine(:^, __separate_mask(mask))
  def not! = __combine(:^, "\xff")

  def read(io, length = nil, offset = nil)
    __fill(length, offset) { |room, _| io.sysread(room) }
  end

  def pread(io, from, length = nil, offset = nil)
    __fill(length, offset) { |room, done| io.pread(room, from + done) }
  end

  def write(io, length = nil, offset = nil)
    __transfer(length, offset) { |at, _| io.syswrite(get_string(at)) }
  end

  def pwrite(io, from, length = nil, offset = nil)
    __transfer(length, offset) { |at, done| io.pwrite(get_string(at), from + done) }
  end

  private

  def __readable = valid? ? @memory : raise(InvalidatedError, "Buffer has been invalidated!")

  def __writable
    raise AccessError, "Buffer is not writable!" if readonly? || @source&.frozen?
    valid? ? @memory : raise(InvalidatedError, "Buffer is invalid!")
  end

  def __place(type, offset)
    return @offset + offset if __count(offset, "Offset") + Primitive.buffer_type_size(type) <= size
    raise ArgumentError, "Type extends beyond end of buffer! (offset=#{offset} > size=#{size})"
  end

  def __copy = IO::Buffer.new(size).tap { it.copy(self) }
  def __mask(mask) = __buffer(mask).empty? ? raise(MaskError, "Zero-length mask given!") : mask.get_string

  def __overlaps(memory, start, finish)
    Primitive.identical(memory, @memory) && start < @offset + @size && @offset < finish
  end

  def __separate_mask(mask)
    bytes = __mask(mask)
    overlaps = !null? && mask.__send__(:__overlaps, @memory, @offset, @offset + @size)
    overlaps ? raise(MaskError, "Mask overlaps source buffer!") : bytes
  end

  def __combine(operator, mask, offset = 0, length = size)
    memory = __writable
    Primitive.buffer_combine(memory, @offset + offset, length, operator, mask) if length > 0
    self
  end

  def __fill(length, offset)
    __writable
    __transfer(length, offset) do |at, done|
      set_string(yield(size - at, done), at)
    rescue EOFError
      0
    end
  end

  # Moves at least `length` bytes, and as many more as come with them. A failure gives the negated `errno`.
  def __transfer(length, offset)
    offset, length = __range(offset, length)
    done = 0
    begin
      done += count = yield(offset + done, done)
    end while count > 0 && done < length
    done
  rescue SystemCallError => error
    -error.errno
  end
end
