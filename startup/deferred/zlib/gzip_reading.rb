module Zlib
  # The methods that GzipReader shares with IO.
  class GzipReader
    include Enumerable

    def lineno = __open! && @lineno

    def lineno=(number)
      __open!
      @lineno = Primitive.to_long(number)
    end

    def eof?
      __open! && __fill(1)
      @buffer.empty?
    end
    alias eof eof?

    def read(length = nil, buffer = nil)
      __open!
      buffer = Primitive.to_str(buffer) unless buffer.nil?
      bytes = length.nil? ? __read_all : __read_bytes(__length(length))
      return bytes unless buffer
      bytes ? buffer.replace(length ? bytes.force_encoding(buffer.encoding) : bytes) : buffer.clear && nil
    end

    def readpartial(length, buffer = nil)
      __open!
      length = __length(length)
      buffer = Primitive.to_str(buffer) unless buffer.nil?
      __end_of_file if length > 0 && __at_end?
      bytes = Primitive.zlib_take(@buffer, length)
      buffer ? buffer.replace(bytes) : bytes
    end

    def getbyte = (Primitive.zlib_take(@buffer, 1).getbyte(0) unless __at_end?)
    def readbyte = getbyte || __end_of_file
    def readchar = getc || __end_of_file
    def readline(...) = gets(...) || __end_of_file

    def getc
      return if __at_end?
      __text(Primitive.zlib_take(@buffer, __character_end(0)))
    end

    def ungetbyte(byte)
      __unget(Primitive.is_a(byte, String) && !byte.empty? ? byte.byteslice(0) : (Primitive.to_long(byte) & 0xff).chr)
    end

    def ungetc(text)
      return ungetbyte(text) if Primitive.is_a(text, Integer)
      text = Primitive.to_str(text)
      __unget(@stored_encoding ? text.encode(@stored_encoding) : text)
    end

    def gets(*arguments, chomp: false)
      line = __line(*__line_arguments(arguments), chomp)
      $_ = line if line
    end

    def each(*arguments, chomp: false)
      return to_enum(:each, *arguments, chomp:) unless block_given?
      separator, limit = __line_arguments(arguments)
      raise ArgumentError, "invalid limit: 0 for each_line" if limit == 0
      while (line = __line(separator, limit, chomp))
        yield line
      end
      self
    end
    alias each_line each

    def readlines(...) = to_a(...)

    def each_byte
      return to_enum(:each_byte) unless block_given?
      while (byte = getbyte)
        yield byte
      end
    end

    def each_char
      return to_enum(:each_char) unless block_given?
      while (character = getc)
        yield character
      end
    end

    private

    def __end_of_file = raise(EOFError, "end of file reached")
    def __length(number) = (number = Primitive.to_long(number)) < 0 ? raise(ArgumentError, "negative length #{number} given") : number

    def __at_end?
      __open! && __fill(1)
      __exhausted?
    end

    def __text(bytes)
      @stored_encoding ? bytes.encode(@encoding, @stored_encoding, **@conversion) : bytes.force_encoding(@encoding)
    end

    def __read_all
      nil while __advance
      __exhausted?
      __text(Primitive.zlib_take(@buffer, @buffer.bytesize))
    end

    def __read_bytes(length)
      return "".b if length == 0
      __fill(length)
      Primitive.zlib_take(@buffer, length) unless __exhausted?
    end

    def __unget(text)
      __open!
      @buffer = text.b << @buffer
      nil
    end

    # No encoding has a character of more than four bytes.
    def __character_end(start)
      __fill(start + 4)
      start + @buffer.byteslice(start, 4).force_encoding(@stored_encoding || @encoding)[0].bytesize
    end

    def __line_arguments(arguments)
      raise ArgumentError, "wrong number of arguments (given #{arguments.size}, expected 0..2)" if arguments.size > 2
      separator, limit = arguments.empty? ? $/ : arguments
      separator, limit = $/, separator if arguments.size == 1 && !separator.nil? && !String.try_convert(separator)
      limit &&= Primitive.to_long(limit)
      [separator && Primitive.to_str(separator).b, (limit if limit && limit >= 0)]
    end

    def __skip_newlines = (Primitive.zlib_take(@buffer, 1) until __at_end? || @buffer.getbyte(0) != 10)

    def __line(separator, limit, chomp)
      return __open! && __text("".b) if limit == 0
      __skip_newlines if (paragraph = separator&.empty?)
      separator = "\n\n" if paragraph
      return if __at_end?
      line = Primitive.zlib_take(@buffer, __line_length(separator, limit))
      __skip_newlines if paragraph
      @lineno += 1
      line.chomp!(separator || "\n") if chomp
      __text(line)
    end

    def __line_length(separator, limit)
      searched = 0
      until separator && (found = @buffer.byteindex(separator, searched))
        searched = [@buffer.bytesize - separator.bytesize, 0].max if separator
        break if (limit && @buffer.bytesize >= limit) || !__advance
      end
      length = found ? found + separator.bytesize : @buffer.bytesize
      return length unless limit && (limit < length || (limit == length && !found))
      # A limit never splits a character.
      length = 0
      length = __character_end(length) while length < limit
      length
    end
  end
end
