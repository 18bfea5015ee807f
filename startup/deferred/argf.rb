# The files named in ARGV as one stream, or standard input if there are none.
Primitive.class_of(ARGF).class_eval do
  def initialize(*argv)
    @argv = argv
  end

  def argv = @argv || ARGV
  def to_s = +"ARGF"
  alias inspect to_s

  def file
    __advance
    @file
  end

  def filename = Primitive.identical(file, $stdin) ? +"-" : @file.path
  alias path filename
  def to_io = file.to_io
  def lineno = @lineno || 0

  def lineno=(number)
    $. = @lineno = Primitive.to_long(number)
  end

  def gets(*arguments, **options)
    number = lineno
    line = __first { it.gets(*arguments, **options) }
    self.lineno = number + 1 if line
    $_ = line
  end

  def getc = __first(&:getc)
  def getbyte = __first(&:getbyte)
  def readline(...) = gets(...) || __end_of_file
  def readchar = getc || __end_of_file
  def readbyte = getbyte || __end_of_file
  def readlines(...) = each_line(...).to_a
  alias to_a readlines

  def read(length = nil, buffer = nil)
    text = nil
    buffer &&= Primitive.to_str(buffer).clear
    while __advance
      part = @file.read(length && length - (text ? text.bytesize : 0))
      text = text ? text << part : buffer ? buffer << part : part if part
      break if length && text && text.bytesize >= length
      skip
    end
    text
  end

  def readpartial(length, buffer = nil) = __read_some(buffer) { it.readpartial(length, buffer) }

  def read_nonblock(length, buffer = nil, exception: true)
    __read_some(buffer) { it.read_nonblock(length, buffer, exception:) || __end_of_file }
  rescue EOFError
    raise if exception
  end

  def each_line(*arguments, **options)
    return to_enum(:each_line, *arguments, **options) unless block_given?
    while (line = gets(*arguments, **options))
      yield line
    end
    self
  end
  alias each each_line

  def each_byte(&block) = block ? __each(:getbyte, &block) : to_enum(:each_byte)
  def each_char(&block) = block ? __each(:getc, &block) : to_enum(:each_char)
  def each_codepoint = block_given? ? each_char { yield it.ord } : to_enum(:each_codepoint)

  def eof? = __advance ? @file.eof? : raise(IOError)
  alias eof eof?
  def fileno = __current("no stream").fileno
  alias to_i fileno
  def pos = __current("no stream to tell").pos
  alias tell pos
  def seek(...) = __current("no stream to seek").seek(...)

  def pos=(offset)
    __current("no stream to set position").pos = offset
  end

  def rewind
    self.lineno -= __current("no stream to rewind").lineno
    @file.rewind
  end

  def binmode
    @binmode = true
    @file.binmode if @reading
    self
  end

  def binmode? = @binmode == true
  def external_encoding = @encodings || @binmode ? file.external_encoding : Encoding.default_external
  def internal_encoding = @encodings ? file.internal_encoding : Encoding.default_internal

  def set_encoding(*encodings)
    __current("no stream to set encoding").set_encoding(*(@encodings = encodings))
    self
  end

  def skip
    @file.close if @reading && !Primitive.identical(@file, $stdin)
    @reading = false
    self
  end

  def close
    __advance
    skip
    @lineno = 0 if argv.empty?
    self
  end

  def closed? = file.closed?
  def inplace_mode = @inplace_mode

  def inplace_mode=(extension)
    @inplace_mode = extension ? -Primitive.to_str(extension) : nil
  end

  private

  # Opens the next file unless one is being read. False when all are done.
  def __advance
    return true if @reading
    return false if argv.empty? && @file
    name = argv.shift || "-"
    @file = name == "-" ? $stdin : File.new(name)
    __edit_in_place if @inplace_mode && name != "-"
    @file.binmode if @binmode
    @file.set_encoding(*@encodings) if @encodings
    @reading = true
  end

  # Sends $stdout to a new file that takes the name of the one being read.
  def __edit_in_place
    name = @file.path
    raise IOError, "can't do inplace edit for #{name}: not a regular file" unless @file.stat.file?
    draft = "#{name}.#{$$}.new"
    output = File.new(draft, "wx", 0o600)
    begin
      File.chmod(@file.stat.mode & 0o777, draft)
      File.rename(name, name + @inplace_mode) unless @inplace_mode.empty?
      File.rename(draft, name)
    rescue SystemCallError
      File.delete(draft)
      raise
    end
    @output&.close
    $stdout = @output = output
  end

  def __first
    while __advance
      found = yield @file
      return found if found
      skip
    end
  end

  # The end of any file but the last reads as an empty string.
  def __read_some(buffer)
    Primitive.to_str(buffer).clear if buffer
    __advance ? yield(@file) : __end_of_file
  rescue EOFError
    skip
    argv.empty? ? raise : buffer || +""
  end

  def __each(reader)
    while (item = __send__(reader))
      yield item
    end
    self
  end

  def __current(complaint) = __advance ? @file : raise(ArgumentError, complaint)
  def __end_of_file = raise(EOFError, "end of file reached")
end
