# A window of `@size` bytes at `@offset` in `@memory`, which is nil for a null buffer. A slice's `@source` is the buffer
# or the String that owns the memory.
class IO::Buffer
  include Comparable

  class LockedError < RuntimeError; end
  class AllocationError < RuntimeError; end
  class AccessError < RuntimeError; end
  class InvalidatedError < RuntimeError; end
  class MaskError < ArgumentError; end

  PAGE_SIZE = Primitive.buffer_page_size
  DEFAULT_SIZE = 16 * PAGE_SIZE
  EXTERNAL = 1
  INTERNAL = 2
  MAPPED = 4
  SHARED = 8
  FILE = 16
  LOCKED = 32
  PRIVATE = 64
  READONLY = 128
  LITTLE_ENDIAN = HOST_ENDIAN = 4
  BIG_ENDIAN = NETWORK_ENDIAN = 8
  private_constant :FILE

  class << self
    def for(string)
      string = Primitive.to_str(string)
      return allocate.__send__(:__wrap, string.frozen? ? string : string.dup.freeze) unless block_given?
      buffer = allocate.__send__(:__wrap, string)
      Primitive.buffer_lock_string(string)
      begin
        yield buffer
      ensure
        Primitive.buffer_unlock_string(string)
        buffer.free
      end
    end

    def string(length)
      raise TypeError, "not an Integer" unless Primitive.is_a(length, Integer)
      raise ArgumentError, "negative string size (or size too big)" if Primitive.to_long(length) < 0
      raise LocalJumpError, "no block given" unless block_given?
      string = "\0".b * length
      self.for(string) { yield it }
      string
    end

    def map(file, size = nil, offset = 0, flags = 0) = allocate.__send__(:__map, file, size, offset, flags)
    def size_of(type) = Primitive.is_a(type, Array) ? type.sum { size_of(it) } : Primitive.buffer_type_size(type)

    private def __warn_once
      return if @warned
      @warned = true
      message = "IO::Buffer is experimental and both the Ruby and C interface may change in the future!"
      warn(message, uplevel: 0, category: :experimental)
    end
  end

  def initialize(size = DEFAULT_SIZE, flags = (size_decides = true))
    __count(size, "Size")
    __allocate(size, size_decides ? __flags_for(size) : __count(flags, "Flags"))
  end

  def initialize_copy(other)
    bytes = other.get_string
    __allocate(bytes.bytesize, __flags_for(bytes.bytesize))
    set_string(bytes) unless null?
  end

  def size = @size || 0
  def empty? = size == 0
  def null? = @memory.nil?
  def external? = __has(EXTERNAL)
  def internal? = __has(INTERNAL)
  def mapped? = __has(MAPPED)
  def shared? = __has(SHARED)
  def locked? = __has(LOCKED)
  def private? = __has(PRIVATE)
  def readonly? = __has(READONLY)

  def valid?
    return true if @source.nil?
    return @offset + @size <= @source.bytesize if Primitive.is_a(@source, String)
    @source.__send__(:__holds, @memory, @offset + @size)
  end

  def locked
    raise LockedError, "Buffer already locked!" if locked?
    @flags = (@flags || 0) | LOCKED
    begin
      yield self
    ensure
      @flags &= ~LOCKED
    end
  end

  def free
    raise LockedError, "Buffer is locked!" if locked?
    Primitive.buffer_release(@memory) if mapped?
    __set(nil, 0, 0, 0, nil)
  end

  def transfer
    raise LockedError, "Cannot transfer ownership of locked buffer!" if locked?
    heir = self.class.allocate.__send__(:__set, @memory, @offset, size, @flags, @source)
    __set(nil, 0, 0, 0, nil)
    heir
  end

  def slice(offset = nil, length = nil)
    offset, length = __range(offset, length)
    flags = readonly? ? READONLY : 0
    self.class.allocate.__send__(:__set, @memory, (@offset || 0) + offset, length, flags, @source || self)
  end

  def resize(size)
    __count(size, "Size")
    raise LockedError, "Cannot resize locked buffer!" if locked?
    return __allocate(size, __flags_for(size)) if null?
    raise AccessError, "Cannot resize external buffer!" if external?
    return free if size == 0
    if internal?
      size < @size ? @memory.bytesplice(size.., "") : @memory << "\0".b * (size - @size)
      @size = size
    else
      kept, flags = get_string(0, [size, @size].min), mapped? ? @flags : __flags_for(size) | @flags
      memory, was_mapped = @memory, mapped?
      __allocate(size, flags)
      Primitive.buffer_release(memory) if was_mapped
      Primitive.buffer_write(@memory, 0, kept, 0, kept.bytesize)
    end
    self
  end

  def <=>(other) = (size <=> __buffer(other).size).nonzero? || get_string <=> other.get_string

  def to_s
    flags = {EXTERNAL:, INTERNAL:, MAPPED:, FILE:, SHARED:, LOCKED:, READONLY:, PRIVATE:}.select { |_, bit| __has(bit) }
    words = [("NULL" if null?), *flags.keys, ("STRING" if String === @source), ("SLICE" if @source)]
    address = null? ? 0 : Primitive.buffer_address(@memory) + @offset
    words << "INVALID" unless valid?
    "#{[format("#<%s 0x%016x+%d", self.class, address, size), *words.compact].join(" ")}>"
  end

  def inspect
    return to_s if empty? || !valid?
    "#{self}\n#{hexdump(0, [size, 512].min)}#{"\n(and #{size - 512} more bytes not printed)" if size > 512}"
  end

  def hexdump(offset = nil, length = nil, width = 16)
    offset = offset.nil? ? 0 : __count(offset, "Offset")
    length = length.nil? ? __rest(offset) : __count(length, "Length")
    raise ArgumentError, "Width must be at least 1!" if __count(width, "Width") < 1
    return if null? || !valid?
    (get_string.byteslice(offset, length) || "").bytes.each_slice(width).with_index.map do |row, index|
      text = row.map { it.between?(32, 126) ? it.chr : "." }.join
      format("0x%08x %s %s", offset + index * width, row.map { format(" %02x", it) }.join.ljust(3 * width), text)
    end.join("\n").b
  end

  private

  def __has(flag) = (@flags || 0) & flag != 0
  def __flags_for(size) = size >= PAGE_SIZE ? MAPPED : INTERNAL
  def __holds(memory, finish) = Primitive.identical(memory, @memory) && finish <= (@offset || 0) + size
  def __wrap(string) = __set(string, 0, string.bytesize, string.frozen? ? EXTERNAL | READONLY : EXTERNAL, string)

  def __set(memory, offset, size, flags, source)
    IO::Buffer.__send__(:__warn_once)
    @memory, @offset, @size, @flags, @source = memory, offset, size, flags, source
    self
  end

  def __allocate(size, flags)
    return __set(nil, 0, 0, 0, nil) if size == 0
    return __set("\0".b * size, 0, size, flags, nil) if flags & INTERNAL != 0
    raise AllocationError, "Could not allocate buffer!" if flags & MAPPED == 0
    __set(Primitive.buffer_map(-1, size, 0, true, flags & SHARED != 0), 0, size, flags, nil)
  end

  def __map(file, size, offset, flags)
    available = file.size
    raise ArgumentError, "Invalid negative or zero file size!" if available <= 0
    raise ArgumentError, "Size can't be zero!" if !size.nil? && __count(size, "Size") == 0
    raise ArgumentError, "Size can't be larger than file size!" if size && size > available
    raise ArgumentError, "Offset can't be negative!" if (offset = Primitive.to_long(offset)) < 0
    raise ArgumentError, "Offset too large!" if offset + (size || 0) > available
    size ||= available - offset
    flags = Primitive.to_long(flags) & (READONLY | PRIVATE)
    flags |= MAPPED | FILE | (flags & PRIVATE == 0 ? EXTERNAL | SHARED : 0)
    memory = Primitive.buffer_map(file.fileno, size, offset, flags & READONLY == 0, flags & PRIVATE == 0)
    __set(memory, 0, size, flags, nil)
  end

  def __buffer(other)
    return other if Primitive.is_a(other, IO::Buffer)
    raise TypeError, "wrong argument type #{other.nil? ? "nil" : Primitive.class_of(other)} (expected IO::Buffer)"
  end

  def __count(number, role)
    raise TypeError, "not an Integer" unless Primitive.is_a(number, Integer)
    number < 0 ? raise(ArgumentError, "#{role} can't be negative!") : Primitive.to_long(number)
  end

  def __rest(offset)
    offset > size ? raise(ArgumentError, "The given offset is bigger than the buffer size!") : size - offset
  end

  # An offset and a length within the buffer. They default to all of it.
  def __range(offset, length)
    offset = offset.nil? ? 0 : __count(offset, "Offset")
    length = length.nil? ? __rest(offset) : __count(length, "Length")
    raise ArgumentError, "Specified offset+length is bigger than the buffer size!" if offset + length > size
    [offset, length]
  end
end
