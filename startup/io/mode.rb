# Mode strings and encodings. The Rust side is told when to call `__decode_input` and `__encode_output`.
class IO
  def external_encoding
    @external || (Encoding.default_external if Primitive.io_is_closed(self) || !Primitive.io_is_writable(self))
  end

  def internal_encoding = @internal

  def set_encoding(external, internal = nil, **options)
    external, internal = __split_encodings(external) if internal.nil? && !external.nil?
    raise TypeError, "no implicit conversion of nil into String" if external.nil? && internal
    __set_encodings(external, internal, options)
    __check_readable_text(!closed? && Primitive.io_is_readable(self))
    self
  end

  def binmode
    fileno
    @binmode = true
    __set_encodings(Encoding::BINARY, nil, {})
    @writer&.binmode
    self
  end

  def binmode?
    fileno
    @binmode == true
  end

  def set_encoding_by_bom
    raise ArgumentError, "ASCII incompatible encoding needs binmode" unless binmode?
    raise ArgumentError, "encoding conversion is set" if @internal
    raise ArgumentError, "encoding is set to #{@external} already" unless @external == Encoding::BINARY
    __follow_byte_order_mark if Primitive.io_is_readable(self)
  end

  # The encoding that these first bytes announce, and how many of them do so.
  def self.__byte_order_mark(start)
    marks = %w[UTF-8 UTF-32LE UTF-32BE UTF-16LE UTF-16BE].map { 0xfeff.chr(it) }
    marks.find { start.start_with?(it.b) }&.then { [it.encoding, it.bytesize] }
  end

  # Where `io/console` puts the methods that it adds to StringIO, whichever of the two is loaded first.
  def self.__generic_readable = @generic_readable ||= Module.new.set_temporary_name("IO::generic_readable")
  private_class_method :__byte_order_mark, :__generic_readable

  private

  # Takes the encodings from a mode and its options, and returns the flags for `open`, or nil without a mode.
  def __read_mode(mode, options)
    if options.empty? && (flags = mode.nil? ? false : Primitive.is_a(mode, String) ? __plain_flags(mode) : nil) != nil
      @binmode = mode&.end_with?("b") || false
      __set_encodings(@binmode ? Encoding::BINARY : nil, nil, options)
      return flags || nil
    end
    raise ArgumentError, "mode specified twice" if !mode.nil? && !options[:mode].nil?
    mode = options[:mode] if mode.nil?
    if mode.nil? || (!Primitive.is_a(mode, String) && mode.respond_to?(:to_int))
      flags = mode && Primitive.to_long(mode)
      letters = ""
    else
      letters, encodings = (mode = Primitive.to_str(mode)).split(":", 2)
      flags = __flags(letters || "", mode)
    end
    @binmode = __is_binary(letters, options)
    if encodings && options.values_at(:encoding, :external_encoding, :internal_encoding).any?
      raise ArgumentError, "encoding specified twice"
    end
    if options[:external_encoding] || options.key?(:internal_encoding)
      used = options[:external_encoding] ? "external_encoding" : "internal_encoding"
      warn("Ignoring encoding parameter '#{options[:encoding]}': #{used} is used", uplevel: 0) if options[:encoding]
      external = options[:external_encoding]
      internal = options.key?(:internal_encoding) ? options[:internal_encoding] || "-" : nil
    elsif (encodings ||= options[:encoding])
      external, internal = __split_encodings(encodings)
    end
    if (letters.include?("t") || options[:textmode]) && !options.key?(:newline) && (flags || RDONLY) & 3 == RDONLY
      options = {universal_newline: true}.merge(options)
    end
    __set_encodings(external || (Encoding::BINARY if @binmode && !internal), internal, options)
    flags
  end

  # Most files are opened with one of these, which need no parsing.
  def __plain_flags(mode)
    case mode
    when "r", "rb" then RDONLY
    when "w", "wb" then WRONLY | CREAT | TRUNC
    end
  end

  def __check_readable_text(readable)
    return unless readable && !@internal && !@binmode && !(@external || Encoding.default_external).ascii_compatible?
    raise ArgumentError, "ASCII incompatible encoding needs binmode"
  end

  # Reads "BOM|external:internal".
  def __split_encodings(encodings)
    return encodings if Primitive.is_a(encodings, Encoding)
    names = Primitive.to_str(encodings)
    raise ArgumentError, "invalid encoding name (non ASCII)" unless names.encoding.ascii_compatible?
    @seeks_mark = names.b[0, 4].downcase == "bom|"
    (@seeks_mark ? names[4..] : names).split(":", 2)
  end

  def __flags(letters, mode)
    flags = case letters[0]
            when "r" then RDONLY
            when "w" then WRONLY | CREAT | TRUNC
            when "a" then WRONLY | CREAT | APPEND
            end
    valid = flags && letters[1..].delete(letters[0] == "w" ? "+btx" : "+bt").empty?
    raise ArgumentError, "invalid access mode #{mode}" unless valid && !(letters.include?("b") && letters.include?("t"))
    flags = flags & ~3 | RDWR if letters.include?("+")
    letters.include?("x") ? flags | EXCL : flags
  end

  def __is_binary(letters, options)
    binary, text = letters.include?("b"), letters.include?("t")
    return binary if options.empty?
    raise ArgumentError, "binmode specified twice" if binary && !options[:binmode].nil?
    raise ArgumentError, "textmode specified twice" if text && !options[:textmode].nil?
    binmode, textmode = options[:binmode], options[:textmode]
    if (binary && !textmode.nil?) || (text && !binmode.nil?) || (binmode && textmode)
      raise ArgumentError, "both textmode and binmode specified"
    end
    binary || !!binmode
  end

  def __set_encodings(external, internal, options)
    external &&= __find_encoding(external)
    internal = internal.nil? ? Encoding.default_internal : (__find_encoding(internal) unless "-" == internal)
    internal = nil if (external || Encoding.default_external) == Encoding::BINARY
    external ||= Encoding.default_external if internal
    @conversion = options.empty? ? options : __conversion(options)
    @external = external
    @internal = (internal unless internal == external)
    __publish_encodings
  end

  def __publish_encodings
    converts = !@conversion.nil? && !@conversion.empty?
    Primitive.io_set_text(self, @external, @internal || converts, converts)
  end

  def __find_encoding(name)
    Encoding.find(name)
  rescue ArgumentError
    raise if name.to_str.b.include?("\0")
    warn("Unsupported encoding #{name} ignored", uplevel: 0)
  end

  def __conversion(options)
    newlines = options.slice(:newline, :universal_newline, :crlf_newline, :cr_newline)
    raise ArgumentError, "newline decorator with binary mode" if @binmode && newlines.values.any?
    conversion = options.slice(:invalid, :undef, :replace, :fallback, :xml).merge!(newlines)
    "".encode(**conversion) unless conversion.empty? # Raises if any is wrong.
    conversion
  end

  def __decode_input(text)
    text = text.encode(@internal, **@conversion.slice(:invalid, :undef, :replace, :fallback)) if @internal
    universal = @conversion[:universal_newline] || @conversion[:newline] == :universal
    universal ? text.encode(universal_newline: true) : text
  end

  def __encode_output(text)
    target = @external && @external != Encoding::BINARY ? @external : text.encoding
    text.encode(target, **@conversion.except(:universal_newline))
  end

  def __follow_byte_order_mark
    start = read(4) || ""
    encoding, length = IO.__send__(:__byte_order_mark, start)
    Primitive.io_push_back(self, start.byteslice((length || 0)..))
    return unless encoding
    __set_encodings(encoding, @internal, @conversion)
    @external
  end
end
