module Zlib
  # Takes a member apart, and keeps its inflated bytes in `@buffer`. gzip_reading.rb hands them out.
  class GzipReader < GzipFile
    READ_SIZE = 2048
    private_constant :READ_SIZE

    def self.open(path, *arguments, **options, &) = __open(path, "rb", arguments, options, &)

    def self.zcat(io, positional_options = nil, **options, &block)
      text = nil
      begin
        reader = new(io, positional_options, **options)
        if block then reader.each(&block)
        else (text ||= "".b).append_as_bytes(reader.read)
        end
        reader.read
        position = io.pos - (reader.unused&.bytesize || 0)
        reader.finish
        io.seek(0, IO::SEEK_END)
        last = io.pos
        io.pos = position
      end while position < last
      text
    end

    def initialize(io, positional_options = nil, **options)
      __start(io, Inflate.new(-MAX_WBITS), positional_options || options)
      __forget
      __read_header
    end

    def pos = __open!.total_out - @buffer.bytesize
    alias tell pos
    alias total_out pos
    def total_in = __open!.total_in

    def unused
      return unless __open! && __exhausted?
      @raw.dup unless @raw.empty?
    end

    def rewind
      distance = __open!.total_in + @stream.avail_in + @raw.bytesize + (@footer_read ? 8 : 0)
      @stream.reset
      __forget
      @io.seek(-distance, IO::SEEK_CUR)
      0
    end

    private

    def __forget = (@raw, @buffer, @crc, @lineno, @footer_read = "".b, "".b, 0, 0, false)

    def __read_raw
      chunk = @io.respond_to?(:readpartial) ? @io.readpartial(READ_SIZE) : @io.read(READ_SIZE)
      return chunk if chunk.nil? || Primitive.is_a(chunk, String)
      raise TypeError, "wrong argument type #{Primitive.class_of(chunk)} (expected String)"
    rescue EOFError
      nil
    end

    def __gather_raw(count)
      while @raw.bytesize < count
        chunk = __read_raw or return false
        @raw.empty? ? @raw = chunk.b : @raw.append_as_bytes(chunk)
      end
      true
    end

    def __fail(kind, message) = raise(kind.new(message).__with_input(@raw.empty? ? nil : @raw.dup))
    def __not_gzip = __fail(GzipFile::Error, "not in gzip format")
    def __header_bytes(count) = __gather_raw(count) ? Primitive.zlib_take(@raw, count) : __not_gzip

    def __header_text
      searched = 0
      until (length = @raw.byteindex("\0", searched))
        __gather_raw((searched = @raw.bytesize) + 1) or __not_gzip
      end
      __header_bytes(length + 1).chop
    end

    def __read_header
      __not_gzip unless __gather_raw(10) && @raw.start_with?(MAGIC)
      method, flags, @mtime, effort, @os_code = __header_bytes(10).unpack("x2CCVCC")
      raise GzipFile::Error, "unsupported compression method #{method}" unless method == DEFLATE_METHOD
      raise GzipFile::Error, "encrypted gzip file is not supported" if flags.anybits?(ENCRYPTED)
      raise GzipFile::Error, format("unknown flags 0x%02x", flags) if flags.anybits?(RESERVED)
      @level = effort.anybits?(FASTEST) ? BEST_SPEED : effort.anybits?(SLOWEST) ? BEST_COMPRESSION : 6
      __header_bytes(__header_bytes(2).unpack1("v")) if flags.anybits?(HAS_EXTRA)
      @name = __header_text if flags.anybits?(HAS_NAME)
      @comment = __header_text if flags.anybits?(HAS_COMMENT)
      __header_bytes(2) if flags.anybits?(HAS_HEADER_CHECKSUM)
      __inflate_raw unless @raw.empty?
    end

    def __inflate_raw
      bytes, @raw = __open!.__inflate_part(@raw), @stream.flush_next_in
      @crc = Primitive.zlib_crc32(bytes, @crc)
      @buffer.empty? ? @buffer = bytes : @buffer << bytes
    end

    # Inflates more of the file, and says whether there was any left.
    def __advance
      return false if __open!.finished?
      __gather_raw(1) or raise GzipFile::Error, "unexpected end of file"
      __inflate_raw
      true
    end

    def __fill(count) = (nil while @buffer.bytesize < count && __advance)

    # Whether everything has been handed out. The first time it has, the footer is checked.
    def __exhausted?
      return false unless @buffer.empty? && __open!.finished?
      __read_footer unless @footer_read
      true
    end
    alias __conclude __exhausted?

    def __read_footer
      @footer_read = true
      __gather_raw(8) or __fail(NoFooter, "footer is not found")
      crc, length = Primitive.zlib_take(@raw, 8).unpack("VV")
      raise CRCError, "invalid compressed data -- crc error" unless crc == @crc
      raise LengthError, "invalid compressed data -- length error" unless length == @stream.total_out & 0xffffffff
    end
  end
end
