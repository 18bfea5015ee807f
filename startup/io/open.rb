# Opening, copying and closing.
class IO
  class << self
    def new(...)
      warn("#{self}::new() does not take block; use #{self}::open() instead", uplevel: 0) if block_given?
      super
    end

    def for_fd(descriptor, mode = nil, **options) = allocate.__send__(:__adopt, descriptor, mode, options)

    def open(*arguments, **options)
      io = new(*arguments, **options)
      return io unless block_given?
      begin
        yield io
      ensure
        begin
          io.close
        rescue IOError => error
          raise unless error.message == "closed stream"
        end
      end
    end

    def sysopen(path, mode = nil, permissions = nil)
      Primitive.io_open(path, allocate.__send__(:__read_mode, mode, {}) || IO::RDONLY, permissions || 0o666)
    end

    def pipe(*encodings, **options)
      reader, writer = Primitive.io_pipe.zip([IO::RDONLY, IO::WRONLY]).map do |descriptor, mode|
        allocate.tap { it.__send__(:initialize, descriptor, mode) }
      end
      writer.sync = true
      reader.set_encoding(*encodings, **options) unless encodings.empty?
      return [reader, writer] unless block_given?
      begin
        yield reader, writer
      ensure
        reader.close
        writer.close
      end
    end
  end

  def initialize(descriptor, mode = nil, **options) = __adopt(descriptor, mode, options)

  def initialize_copy(other)
    other = Primitive.io_convert(other).flush
    descriptor = Primitive.io_duplicate(other.fileno, 3)
    Primitive.io_attach(self, descriptor, Primitive.io_is_readable(other), Primitive.io_is_writable(other))
    self.sync = other.sync
    self.timeout = @timeout
    self.lineno = other.lineno if Primitive.io_is_readable(other)
    __publish_encodings
    @writer = @writer&.dup
    self
  end

  def reopen(target, mode = (inherit = true; nil), **options)
    Primitive.check_frozen(self)
    other = inherit && options.empty? && IO.try_convert(target)
    return __become(other).tap { Primitive.io_take_class(self, other) } if other
    mode = __mode_for_reopening if inherit && !options[:mode]
    File.open(target, mode, **options) do |file|
      Primitive.io_attach(self, Primitive.io_duplicate(file.fileno, 3), false, false) if closed?
      __become(file)
    end
  end

  def close
    @writer&.close
    return if Primitive.io_is_closed(self)
    begin
      Primitive.io_close(self)
    ensure
      __reap
    end
  end

  def closed? = Primitive.io_is_closed(self) && (!@writer || @writer.closed?)

  def close_read
    return if Primitive.io_is_closed(self)
    return Primitive.io_close(self) if @writer && !@writer.closed?
    raise IOError, "closing non-duplex IO for reading" if Primitive.io_is_writable(self)
    close
  end

  def close_write
    return if closed?
    return Primitive.io_is_closed(self) ? @writer.close || __reap : @writer.close if @writer
    raise IOError, "closing non-duplex IO for writing" if Primitive.io_is_readable(self) && !@pid
    close if Primitive.io_is_writable(self)
  end

  def close_on_exec? = fcntl(1) & 1 == 1

  def close_on_exec=(closes)
    @writer&.close_on_exec = closes
    fcntl(2, closes ? 1 : 0)
    nil
  end

  def to_io = self
  def path = @path&.dup
  alias to_path path

  def inspect
    return "#<#{self.class}:#{"#{@path} " if @path}(closed)>" if closed?
    "#<#{self.class}:#{@path || "fd #{fileno}"}>"
  rescue IOError
    Kernel.instance_method(:to_s).bind_call(self)
  end

  private

  def __adopt(descriptor, mode, options)
    descriptor = Primitive.to_long(descriptor)
    actual = Primitive.io_status_flags(descriptor)
    flags = __read_mode(mode, options) || actual
    raise Errno::EINVAL unless actual & 3 == RDWR || actual & 3 == flags & 3
    @path = Primitive.to_str(options[:path]).dup.freeze if options[:path]
    __check_readable_text(flags & 3 != WRONLY)
    __attach(descriptor, flags)
    self.autoclose = options[:autoclose] if options.key?(:autoclose)
    self
  end

  def __attach(descriptor, flags)
    Primitive.io_attach(self, descriptor, flags & 3 != WRONLY, flags & 3 != RDONLY)
    __follow_byte_order_mark if @seeks_mark && flags & 3 != WRONLY
  end

  def __become(other)
    Primitive.io_redirect(self, other)
    @path, @binmode, @external, @internal, @conversion = other.__send__(:__settings)
    __publish_encodings
    self
  end

  def __settings = [@path, @binmode, @external, @internal, @conversion]

  def __mode_for_reopening
    return RDONLY if closed? || !Primitive.io_is_writable(self)
    appends = Primitive.io_status_flags(fileno) & APPEND
    Primitive.io_is_readable(self) ? RDWR | appends : WRONLY | CREAT | (appends == 0 ? TRUNC : APPEND)
  end

  # Waits for the child of `popen`.
  def __reap
    child, @pid = @pid, nil
    Process.wait(child) if child
    nil
  rescue Errno::ECHILD
    nil
  end
end

class File
  def initialize(path, mode = nil, permissions = nil, **options)
    if !Primitive.is_a(path, String) && path.respond_to?(:to_int) && permissions.nil?
      return __adopt(path, mode, options)
    end
    @path = Primitive.file_path(path).dup.freeze
    raise ArgumentError, "perm specified twice" if permissions && options[:perm]
    flags = __read_mode(mode, options) || RDONLY
    flags |= Primitive.to_long(options[:flags]) if options[:flags]
    __check_readable_text(flags & 3 != WRONLY && !@seeks_mark)
    __attach(Primitive.io_open(@path, flags, permissions || options[:perm] || 0o666), flags)
    Primitive.io_seek(self, 0, SEEK_END) if flags & (APPEND | 3) == APPEND | WRONLY && stat.file?
  end
end

module Kernel
  def open(path, *arguments, **options, &block)
    return File.open(Primitive.file_path(path), *arguments, **options, &block) unless path.respond_to?(:to_open)
    io = path.to_open(*arguments, **options)
    return io unless block
    begin
      yield io
    ensure
      io.close if io.respond_to?(:close)
    end
  end
  module_function :open
end
