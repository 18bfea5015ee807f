# Mode strings and encodings. `@converts` tells the Rust side to call `__decode_input` and `__encode_output`.
class IO
  def external_encoding
    @external || (Encoding.default_external if Primitive.io_is_closed(self) || !Primitive.io_is_writable(self))
  end

  def internal_encoding = @internal

  def set_encoding(external, internal = nil, **options)
    external, internal = __split_encodings(external) if internal.nil? && !external.nil?
    raise TypeError, "no implicit conversion of nil into String" if external.nil? && internal
    __set_encodings(external, internal, options)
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

  private

  # Takes the encodings from a mode and its options, and returns the flags for `open`, or nil without a mode.
  def __read_mode(mode, options)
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
    __set_encodings(external || (Encoding::BINARY if @binmode && !internal), internal, options)
    flags
  end

  # Reads "BOM|external:internal".
  def __split_encodings(encodings)
    return encodings if Primitive.is_a(encodings, Encoding)
    names = Primitive.to_str(encodings)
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
    external &&= Encoding.find(external)
    internal = internal.nil? ? Encoding.default_internal : (Encoding.find(internal) unless "-" == internal)
    external ||= Encoding.default_external if internal
    newlines = options.slice(:newline, :universal_newline, :crlf_newline, :cr_newline)
    raise ArgumentError, "newline decorator with binary mode" if @binmode && newlines.values.any?
    conversion = options.slice(:invalid, :undef, :replace, :fallback, :xml).merge!(newlines)
    @external = external
    @internal = (internal unless internal == external || external == Encoding::BINARY)
    @conversion = conversion
    @converts = !conversion.empty? || (!external.nil? && external != Encoding::BINARY)
  end

  def __decode_input(text)
    text = text.encode(@internal, **@conversion.slice(:invalid, :undef, :replace, :fallback)) if @internal
    universal = @conversion[:universal_newline] || @conversion[:newline] == :universal
    universal ? text.encode(universal_newline: true) : text
  end

  def __encode_output(text, newline)
    text += "\n".encode(text.encoding) if newline
    target = @external && @external != Encoding::BINARY ? @external : text.encoding
    @conversion.empty? && target == text.encoding ? text : text.encode(target, **@conversion)
  end

  def __follow_byte_order_mark
    start = Primitive.io_read_bytes(self, 4, 4)
    marks = %w[UTF-8 UTF-32LE UTF-32BE UTF-16LE UTF-16BE].map { [it, 0xfeff.chr(it).b] }
    name, mark = marks.find { |_, bytes| start.start_with?(bytes) }
    Primitive.io_push_back(self, start.byteslice((mark ? mark.bytesize : 0)..))
    return unless name
    __set_encodings(name, @internal, @conversion)
    @external
  end
end
