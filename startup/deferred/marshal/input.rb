module Marshal
  # A source of bytes. No length in the data is trusted: memory grows only with what has really been read.
  class Input
    def long
      first = byte
      first -= 256 if first > 127
      return first == 0 ? 0 : first > 0 ? first - 5 : first + 5 if first == 0 || first.abs > 4
      number = 0
      first.abs.times { number |= byte << it * 8 }
      first > 0 ? number : number - (1 << -first * 8)
    end

    def count = (number = long) < 0 ? raise(ArgumentError, "negative size in marshal data") : number
    def string = bytes(count)

    private

    def too_short = raise(ArgumentError, "marshal data too short")
  end

  class StringInput < Input
    def initialize(string)
      @data = Primitive.marshal_bytes(string)
      @position = 0
    end

    def byte = Primitive.string_getbyte(@data, (@position += 1) - 1) || too_short

    def bytes(length)
      too_short if length > @data.bytesize - @position
      @data.byteslice((@position += length) - length, length)
    end
  end

  # Reads no further than the value's end, since another may follow it.
  class StreamInput < Input
    CHUNK = 1 << 16

    def initialize(stream)
      unless Primitive.marshal_responds(stream, :getbyte) && Primitive.marshal_responds(stream, :read)
        raise TypeError, "instance of IO needed"
      end
      stream.binmode if Primitive.marshal_responds(stream, :binmode)
      @stream = stream
    end

    def byte = Primitive.to_long(@stream.getbyte || raise(EOFError, "end of file reached")) & 0xff

    def bytes(length)
      data = String.new
      while data.bytesize < length
        wanted = [length - data.bytesize, CHUNK].min
        chunk = Primitive.to_str(@stream.read(wanted) || too_short)
        chunk.bytesize == wanted ? data.append_as_bytes(chunk) : too_short
      end
      data
    end
  end
  private_constant :Input, :StringInput, :StreamInput
end
