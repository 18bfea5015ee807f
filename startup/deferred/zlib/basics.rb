# Zlib's constants, errors, checksums and one-call forms.
module Zlib
  VERSION = "3.2.3"
  ZLIB_VERSION = zlib_version.freeze

  BINARY, ASCII, TEXT, UNKNOWN = 0, 1, 1, 2
  NO_COMPRESSION, BEST_SPEED, BEST_COMPRESSION, DEFAULT_COMPRESSION = 0, 1, 9, -1
  DEFAULT_STRATEGY, FILTERED, HUFFMAN_ONLY, RLE, FIXED = 0, 1, 2, 3, 4
  MAX_WBITS, DEF_MEM_LEVEL, MAX_MEM_LEVEL = 15, 8, 9
  NO_FLUSH, SYNC_FLUSH, FULL_FLUSH, FINISH = 0, 2, 3, 4
  OS_MSDOS, OS_AMIGA, OS_VMS, OS_UNIX, OS_VMCMS, OS_ATARI, OS_OS2, OS_MACOS = 0, 1, 2, 3, 4, 5, 6, 7
  OS_ZSYSTEM, OS_CPM, OS_TOPS20, OS_WIN32, OS_QDOS, OS_RISCOS, OS_UNKNOWN = 8, 9, 10, 11, 12, 13, 255
  OS_CODE = OS_UNIX

  class Error < StandardError; end
  class StreamEnd < Error; end
  class NeedDict < Error; end
  class DataError < Error; end
  class StreamError < Error; end
  class MemError < Error; end
  class BufError < Error; end
  class VersionError < Error; end
  class InProgressError < Error; end

  module_function

  def crc32(data = nil, start = nil) = Zlib.__checksum(data, start, 0) { |bytes, sum| Primitive.zlib_crc32(bytes, sum) }
  def adler32(data = nil, start = nil) = Zlib.__checksum(data, start, 1) { |bytes, sum| Primitive.zlib_adler32(bytes, sum) }

  # A checksum inverts its register at both ends, so this undoes that to get the bare remainders.
  def crc_table = Array.new(256) { Primitive.zlib_crc32(it.chr, 0xffffffff) ^ 0xffffffff }

  class << self
    def deflate(data, level = nil, &) = Deflate.deflate(data, level, &)
    def inflate(data, &) = Inflate.inflate(data, &)

    def gzip(data, level: nil, strategy: nil)
      data = Primitive.to_str(data)
      writer = GzipWriter.new(sink = Memory.new("".b), level, strategy)
      writer.write(data)
      writer.finish
      sink.bytes
    end

    def gunzip(data)
      reader = GzipReader.new(Memory.new(Primitive.to_str(data).b))
      text = reader.read
      reader.finish
      text.force_encoding(Encoding::BINARY)
    rescue GzipFile::NoFooter
      raise GzipFile::Error, "unexpected end of string", cause: nil
    end

    def __checksum(data, start, initial)
      sum = start.nil? ? initial : __unsigned(start)
      return initial if data.nil?
      return yield(data, sum) unless Primitive.is_a(data, IO)
      while (chunk = data.read(65536))
        sum = yield(chunk, sum)
      end
      sum
    end

    private

    def __unsigned(number)
      number = Primitive.to_int(number)
      raise RangeError, "bignum too big to convert into 'unsigned long'" if number.bit_length > 64
      number & 0xffffffff
    end
  end

  # Stands in for a file in `gzip` and `gunzip`.
  Memory = Struct.new(:bytes) do
    def write(more) = bytes.empty? ? self.bytes = more : bytes << more
    def readpartial(_length) = bytes.tap { self.bytes = nil }
  end
  private_constant :Memory
end
