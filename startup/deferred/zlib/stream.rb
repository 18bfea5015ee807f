module Zlib
  # A native stream between two buffers: input that it has yet to take, and output that nobody has asked for.
  class ZStream
    CHUNK_SIZE = 16384
    UNLIMITED = (1 << 62) - 1
    private_constant :CHUNK_SIZE, :UNLIMITED

    def self.allocate = equal?(ZStream) ? raise(TypeError, "allocator undefined for Zlib::ZStream") : super
    def initialize = raise(TypeError, "allocator undefined for #{Primitive.class_of(self)}")

    def total_in = Primitive.zlib_totals(__stream)[0]
    def total_out = Primitive.zlib_totals(__stream)[1]
    def adler = Primitive.zlib_totals(__stream)[2]
    def data_type = Primitive.zlib_totals(__stream)[3]
    def avail_in = @input ? @input.bytesize : 0

    # The output grows as needed, so this only keeps what was reserved until that output is taken.
    def avail_out = @reserved || 0

    def avail_out=(size)
      __stream
      @reserved = Primitive.to_long(size)
    end

    def finished? = __stream && @finished
    alias stream_end? finished?
    def closed? = !@stream
    alias ended? closed?

    def close
      Primitive.zlib_end(__stream)
      @stream = @input = @output = nil
    end
    alias end close

    def reset
      Primitive.zlib_reset(__stream)
      __start(@stream)
      nil
    end

    def finish(&)
      __run("", FINISH, &)
      __take_output(&)
    end

    def flush_next_in = @input ? Primitive.zlib_take(@input, UNLIMITED) : "".b
    def flush_next_out(&) = @output ? __take_output(&) : "".b

    private

    def initialize_copy(original)
      return self if equal?(original)
      @stream, @input, @output = Primitive.zlib_copy(__stream), @input.dup, @output.dup
      self
    end

    def __start(stream) = (@stream, @input, @output, @finished = stream, "".b, "".b, false)
    def __stream = @stream || raise(Error, "stream is not ready")

    # A block gets the output in full chunks, as they come.
    def __run(data, flush)
      stream = __stream
      raise InProgressError, "zlib stream is in progress" if @running
      begin
        @running = true
        @input.empty? ? @input = data.b : @input.append_as_bytes(data)
        while (state = Primitive.zlib_run(stream, @input, @output, flush, block_given? ? CHUNK_SIZE : UNLIMITED))
          case state
          when :end then break @finished = true
          when :dictionary then __supply_dictionary
          else
            yield __detach_output
            stream = __stream
          end
        end
      ensure
        @running = false
      end
    end

    def __detach_output
      output, @output, @reserved = @output, "".b, nil
      output
    end

    # A block gets a short chunk only at the end.
    def __take_output
      return __detach_output unless block_given?
      yield __detach_output if @finished
      nil
    end
  end

  class Deflate < ZStream
    def self.deflate(data, level = nil, &)
      data = Primitive.to_str(data)
      stream = Deflate.new(level)
      stream.deflate(data, FINISH, &)
    ensure
      stream&.close
    end

    def initialize(level = nil, window_bits = nil, memory_level = nil, strategy = nil)
      settings = level || DEFAULT_COMPRESSION, window_bits || MAX_WBITS, memory_level || DEF_MEM_LEVEL
      __start(Primitive.zlib_deflater(*settings, strategy || DEFAULT_STRATEGY))
    end

    def deflate(data, flush = nil, &)
      __deflate(data, flush || NO_FLUSH, &)
      __take_output(&)
    end

    def <<(data)
      __deflate(data, NO_FLUSH)
      self
    end

    def flush(flush = nil, &)
      __deflate("", flush || SYNC_FLUSH, &)
      __take_output(&)
    end

    def params(level, strategy)
      Primitive.zlib_configure(__stream, @output, level || DEFAULT_COMPRESSION, strategy || DEFAULT_STRATEGY)
    end

    def set_dictionary(dictionary)
      Primitive.zlib_set_dictionary(__stream, dictionary)
      dictionary
    end

    private

    def __deflate(data, flush, &)
      __stream
      return __run("", FINISH, &) if data.nil?
      data = Primitive.to_str(data)
      __run(data, flush, &) unless flush == NO_FLUSH && data.empty?
    end
  end

  class Inflate < ZStream
    def self.inflate(data, &)
      data = Primitive.to_str(data)
      stream = Inflate.new
      stream.__inflate_all(data, &)
    ensure
      stream&.close
    end

    def initialize(window_bits = nil) = __start(Primitive.zlib_inflater(window_bits || MAX_WBITS))

    # What follows the end of the compressed data waits, unchanged, as the next output.
    def inflate(data, buffer: nil, &)
      unless buffer.nil?
        buffer = String.try_convert(buffer) or raise TypeError, "buffer keyword must be a string"
      end
      if finished? && !data.nil?
        @output.append_as_bytes(Primitive.to_str(data))
        return buffer ? buffer.clear : "".b
      end
      __inflate(data, &) unless @finished
      output = __take_output(&)
      @output << flush_next_in if @finished && @stream
      buffer && output ? buffer.replace(output) : output
    end

    def <<(data)
      if finished?
        @output.append_as_bytes(Primitive.to_str(data)) unless data.nil?
      else
        __inflate(data)
        @output << flush_next_in if @finished
      end
      self
    end

    def add_dictionary(dictionary)
      (@dictionaries ||= {})[Zlib.adler32(dictionary)] = dictionary
      nil
    end

    def set_dictionary(dictionary)
      Primitive.zlib_set_dictionary(__stream, dictionary)
      __run("", SYNC_FLUSH) unless @input.empty?
      dictionary
    end

    def sync(data) = Primitive.zlib_synchronize(__stream, @input.append_as_bytes(Primitive.to_str(data)))
    def sync_point? = Primitive.zlib_is_at_sync_point(__stream)

    def __inflate_all(data, &)
      __run(data, SYNC_FLUSH, &)
      finish(&)
    end

    # Inflates, leaving what follows the end as input.
    def __inflate_part(data)
      __run(data, SYNC_FLUSH)
      __detach_output
    end

    private

    def __inflate(data, &)
      return __run("", FINISH, &) if data.nil?
      data = Primitive.to_str(data)
      __run(data, SYNC_FLUSH, &) unless data.empty? && @input.empty?
    end

    def __supply_dictionary
      Primitive.zlib_set_dictionary(@stream, @dictionaries&.[](adler) || raise(NeedDict, "need dictionary"))
    end
  end
end
