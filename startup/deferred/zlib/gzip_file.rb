module Zlib
  # What reading and writing share. The format is RFC 1952's: a header, raw deflate data, a checksum and a length.
  class GzipFile
    MAGIC = "\x1f\x8b".b.freeze
    DEFLATE_METHOD = 8
    HAS_HEADER_CHECKSUM, HAS_EXTRA, HAS_NAME, HAS_COMMENT, ENCRYPTED, RESERVED = 2, 4, 8, 16, 32, 0xc0
    SLOWEST, FASTEST = 2, 4
    private_constant(*constants(false))

    class Error < Zlib::Error
      def input = @input
      def inspect = @input ? "#{super.chop}, input=#{@input.inspect}>" : super

      def __with_input(input)
        @input = input
        self
      end
    end

    class NoFooter < Error; end
    class CRCError < Error; end
    class LengthError < Error; end

    class << self
      def wrap(*arguments, **options)
        file = new(*arguments, **options)
        return file unless block_given?
        begin
          yield file
        ensure
          file.close unless file.closed?
        end
      end

      private

      def __open(path, mode, arguments, options, &)
        io = File.open(path, mode)
        wrap(io, *arguments, **options, &)
      rescue Error
        io.close
        raise
      end
    end

    def initialize = raise(TypeError, "allocator undefined for #{Primitive.class_of(self)}")

    def to_io = __open! && @io
    def crc = __open! && @crc
    def level = __open! && @level
    def os_code = __open! && @os_code
    def mtime = __open! && Time.at(@mtime || 0)
    def orig_name = __open! && @name&.dup
    def comment = __open! && @comment&.dup
    def sync = __open! && @sync
    def closed? = !@stream
    def external_encoding = @encoding

    def sync=(flag)
      __open!
      @sync = !!flag
    end

    def finish
      stream = __open!
      begin
        __conclude
      ensure
        @stream = nil
        stream.close
      end
      @io
    end

    def close
      io = finish
      io.close if io.respond_to?(:close)
      io
    end

    private

    def initialize_copy(_original) = @stream = nil
    def __open! = @stream || raise(Error, "closed gzip stream")

    def __start(io, stream, options)
      @io, @stream, @crc, @sync = io, stream, 0, false
      __choose_encodings(**options)
      return unless io.respond_to?(:path)
      path = begin io.path; rescue IOError; end
      define_singleton_method(:path) { path }
    end

    # The program sees text in `@encoding`. If the file holds another, that is `@stored_encoding`.
    def __choose_encodings(encoding: nil, external_encoding: nil, internal_encoding: nil, **options)
      external, internal = external_encoding, internal_encoding
      external, internal = Primitive.is_a(encoding, String) ? encoding.split(":", 2) : encoding unless external || internal
      internal = nil if internal == "-"
      internal ||= Encoding.default_internal if external
      @encoding = external ? Encoding.find(external) : Encoding.default_external
      return unless internal && @encoding != Encoding::BINARY && @encoding != (internal = Encoding.find(internal))
      @stored_encoding, @encoding = @encoding, internal
      @conversion = options.slice(:invalid, :undef, :replace, :fallback, :xml)
    end
  end
end
