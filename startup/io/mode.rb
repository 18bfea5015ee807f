# Mode strings and encodings. `@converts` tells the Rust side to call `__decode_input` and `__encode_output`.
class IO
  def external_encoding = @external || (Encoding.default_external unless !Primitive.io_is_closed(self) && Primitive.io_is_writable(self))
  def internal_encoding = @internal

  def set_encoding(external, internal = nil, **options)
    if internal.nil? && !external.nil? && !Primitive.is_a(external, Encoding)
      external, internal = Primitive.to_str(external).split(":", 2)
    end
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
    raise ArgumentError, "encoding specified twice" if encodings && options.values_at(:encoding, :external_encoding, :internal_encoding).any?
    if options[:external_encoding] || options.key?(:internal_encoding)
      warn("Ignoring encoding parameter '#{options[:encoding]}': #{options[:external_encoding] ? "external" : "internal"}_encoding is used", uplevel: 0) if options[:encoding]
      external = options[:external_encoding]
      internal = options.key?(:internal_encoding) ? options[:internal_encoding] || "-" : nil
    elsif (encodings ||= options[:encoding])
      external, internal = Primitive.is_a(encodings, Encoding) ? encodings : Primitive.to_str(encodings).split(":", 2)
      @seeks_mark = Primitive.is_a(external, String) && external[0, 4].downcase == "bom|"
      external = external[4..] if @seeks_mark
    end
    __set_encodings(external || (Encoding::BINARY if @binmode && !internal), internal, options)
    flags
  end

  def __flags(letters, mode)
    flags = case letters[0]
            when "r" then RDONLY
            when "w" then WRONLY | CREAT | TRUNC
            when "a" then WRONLY | CREAT | APPEND
            end
    valid = flags && letters[1..].each_char.all? { it == "+" || it == "b" || it == "t" || (it == "x" && letters[0] == "w") }
    raise ArgumentError, "invalid access mode #{mode}" unless valid && !(letters.include?("b") && letters.include?("t"))
    flags = flags & ~3 | RDWR if letters.include?("+")
    letters.include?("x") ? flags | EXCL : flags
  end

  def __is_binary(letters, options)
    binary, text = letters.include?("b"), letters.include?("t")
    return binary if options.empty?
    raise ArgumentError, "binmode specified twice" if binary && !options[:binmode].nil?
    raise ArgumentError, "textmode specified twice" if text && !options[:textmode].nil?
    if (binary && !options[:textmode].nil?) || (text && !options[:binmode].nil?) || (options[:binmode] && options[:textmode])
      raise ArgumentError, "both textmode and binmode specified"
    end
    binary || !!options[:binmode]
  end

  def __set_encodings(external, internal, options)
    external &&= Encoding.find(external)
    internal = internal.nil? ? Encoding.default_internal : (Encoding.find(internal) unless "-" == internal)
    external ||= Encoding.default_external if internal
    conversion = options.slice(:invalid, :undef, :replace, :fallback, :xml, :newline, :universal_newline, :crlf_newline, :cr_newline)
    raise ArgumentError, "newline decorator with binary mode" if @binmode && conversion.any? { |name, on| on && name.end_with?("newline") }
    @external = external
    @internal = (internal unless internal == external || external == Encoding::BINARY)
    @conversion = conversion
    @converts = !conversion.empty? || (!external.nil? && external != Encoding::BINARY)
  end

  def __decode_input(text)
    text = text.encode(@internal, **@conversion.slice(:invalid, :undef, :replace, :fallback)) if @internal
    @conversion[:universal_newline] || @conversion[:newline] == :universal ? text.encode(universal_newline: true) : text
  end

  def __encode_output(text, newline)
    text += "\n".encode(text.encoding) if newline
    target = @external && @external != Encoding::BINARY ? @external : text.encoding
    @conversion.empty? && target == text.encoding ? text : text.encode(target, **@conversion)
  end

  def __follow_byte_order_mark
    start = Primitive.io_read_bytes(self, 4, 4)
    marks = {"UTF-32LE" => "\xFF\xFE\0\0", "UTF-32BE" => "\0\0\xFE\xFF", "UTF-8" => "\xEF\xBB\xBF", "UTF-16LE" => "\xFF\xFE", "UTF-16BE" => "\xFE\xFF"}
    name, mark = marks.find { |_, bytes| start.start_with?(bytes.b) }
    Primitive.io_push_back(self, start.byteslice((mark ? mark.bytesize : 0)..))
    return unless name
    __set_encodings(name, @internal, @conversion)
    @external
  end
end
