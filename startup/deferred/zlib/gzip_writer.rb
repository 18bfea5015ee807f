module Zlib
  class GzipWriter < GzipFile
    def self.open(path, *arguments, **options, &) = __open(path, "wb", arguments, options, &)

    def initialize(io, level = nil, strategy = nil, positional_options = nil, **options)
      stream = Deflate.new(level, -MAX_WBITS, DEF_MEM_LEVEL, strategy)
      @level, @os_code = level || DEFAULT_COMPRESSION, OS_CODE
      __start(io, stream, positional_options || options)
    end

    def mtime=(time)
      __check_header_unwritten
      @mtime = Integer(time)
    end

    def orig_name=(name)
      __check_header_unwritten
      @name = __up_to_null(name)
    end

    def comment=(text)
      __check_header_unwritten
      @comment = __up_to_null(text)
    end

    def pos = __open!.total_in
    alias tell pos
    alias total_in pos
    def total_out = __open!.total_out

    def write(*objects)
      __open!
      objects.sum do |object|
        text = Primitive.is_a(object, String) ? object : "#{object}"
        text = text.encode(@stored_encoding, **@conversion) if @stored_encoding
        @crc = Primitive.zlib_crc32(text, @crc)
        __send(text.empty? && !@sync ? "" : __open!.deflate(text, @sync ? SYNC_FLUSH : NO_FLUSH))
        text.bytesize
      end
    end

    def flush(flush = nil)
      __send(__open!.flush(flush))
      @io.flush if @io.respond_to?(:flush)
      self
    end

    def puts(*objects) = Primitive.zlib_puts(self, *objects)
    def print(*objects) = Primitive.zlib_print(self, *objects)

    def <<(object)
      write(object)
      self
    end

    def printf(*arguments)
      write(Kernel.format(*arguments)) unless arguments.empty?
      nil
    end

    def putc(character)
      write(Primitive.is_a(character, String) ? character.byteslice(0, 1) : (Primitive.to_long(character) & 0xff).chr)
      character
    end

    private

    def __check_header_unwritten = (raise GzipFile::Error, "header is already written" if __open! && @header_written)

    def __up_to_null(text)
      text = Primitive.to_str(text)
      text.byteslice(0, text.b.index("\0") || text.bytesize)
    end

    def __header
      @header_written = true
      flags = (@name ? HAS_NAME : 0) | (@comment ? HAS_COMMENT : 0)
      effort = {BEST_SPEED => FASTEST, BEST_COMPRESSION => SLOWEST}.fetch(@level, 0)
      header = [MAGIC, DEFLATE_METHOD, flags, @mtime ||= Time.now.to_i, effort, @os_code].pack("a2CCVCC")
      [@name, @comment].each { header.append_as_bytes(it, 0) if it }
      header
    end

    def __send(bytes)
      bytes = __header << bytes unless @header_written
      return if bytes.empty?
      @io.write(bytes)
      @io.flush if @sync && @io.respond_to?(:flush)
    end

    def __conclude = __send(@stream.finish << [@crc, @stream.total_in].pack("VV"))
  end
end
