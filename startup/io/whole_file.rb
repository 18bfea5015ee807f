# The class methods that open a file, do one thing and close it.
class << IO
  def read(path, length = nil, offset = nil, **options)
    offset &&= Primitive.to_long(offset)
    raise ArgumentError, "negative offset #{offset} given" if offset && offset < 0
    __with_file(path, IO::RDONLY, options) do |file|
      file.seek(offset) if offset && offset > 0
      file.read(length)
    end
  end

  def binread(path, length = nil, offset = nil)
    __with_file(path, "rb", {}) do |file|
      file.seek(offset) if offset
      file.read(length)
    end
  end

  def write(path, object, offset = nil, **options) = __write(path, object, offset, options, false)
  def binwrite(path, object, offset = nil, **options) = __write(path, object, offset, options, true)

  def readlines(path, *arguments, chomp: false, **options)
    __with_file(path, IO::RDONLY, options) { it.readlines(*arguments, chomp:) }
  end

  def foreach(path, *arguments, chomp: false, **options, &block)
    return to_enum(:foreach, path, *arguments, chomp:, **options) unless block
    __with_file(path, IO::RDONLY, options) { it.each_line(*arguments, chomp:, &block) }
    $_ = nil
  end

  def copy_stream(source, target, length = nil, offset = nil)
    if __is_path(source, :read) && !source.respond_to?(:readpartial)
      return File.open(source, "rb") { copy_stream(it, target, length, offset) }
    end
    return File.open(target, "wb") { copy_stream(source, it, length, offset) } if __is_path(target, :write)
    target.to_io.write if Primitive.is_a(target, IO) # Raises unless it is open for writing.
    raise ArgumentError, "cannot specify src_offset for non-IO" if offset && !Primitive.is_a(source, IO)
    length &&= Primitive.to_long(length)
    offset &&= Primitive.to_long(offset)
    copied = 0
    buffer = "".b
    while (wanted = length ? [length - copied, 65_536].min : 65_536) > 0
      break unless __read_chunk(source, wanted, offset && offset + copied, buffer)
      target.write(buffer)
      copied += buffer.bytesize
    end
    target.to_io.flush if target.respond_to?(:to_io)
    copied
  end

  private

  def __with_file(path, mode, options, &)
    path = Primitive.file_path(path)
    return File.open(path, mode, &) if options.empty?
    return File.open(path, options[:mode] ? nil : mode, **options, &) unless options[:open_args]
    arguments = options[:open_args].dup
    options = Primitive.is_a(arguments.last, Hash) ? arguments.pop : {}
    File.open(path, *arguments, **options, &)
  end

  def __write(path, object, offset, options, binary)
    __with_file(path, IO::WRONLY | IO::CREAT | (offset ? 0 : IO::TRUNC), options) do |file|
      file.binmode if binary
      file.seek(offset) if offset
      file.write(object)
    end
  end

  def __is_path(object, transfer)
    !object.respond_to?(:to_io) && (object.respond_to?(:to_path) || !object.respond_to?(transfer))
  end

  def __read_chunk(source, length, offset, buffer)
    return source.pread(length, offset, buffer) if offset
    source.respond_to?(:readpartial) ? source.readpartial(length, buffer) : source.read(length, buffer)
  rescue EOFError
    nil
  end
end
