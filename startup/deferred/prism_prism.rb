module Prism
  # The release whose classes are filled in. The parser itself is a later one.
  VERSION = "1.8.1"

  # One run of the native parser, and its findings as Prism's objects.
  class Run
    ERROR_LEVELS = %i[syntax argument load]
    WARNING_LEVELS = %i[default verbose]
    SWITCHES = "aelnpx"
    FORWARDINGS = %i[* ** & ...]

    def initialize(text, options, tokens: false)
      raise TypeError, "wrong argument type #{Primitive.class_of(text)} (expected String)" unless Primitive.is_a(text, String)
      @freezes, options = options[:freeze], options.except(:freeze).compact
      @text, @line = text.dup, Primitive.to_long(options[:line] || 1)
      @parsed = Primitive.prism_parse(@text, native_options(options), tokens)
    end

    def success? = Primitive.prism_diagnostics(@parsed, true).empty?
    def tree = Primitive.prism_tree(@parsed, Prism, source, @freezes)

    def raw_tokens = Primitive.prism_tokens(@parsed)

    def tokens
      items = raw_tokens
      pairs = Array.new(items.size / 4) do |index|
        type, start, length, state = items[index * 4, 4]
        value = finished(source.source.byteslice(start, length).force_encoding(@encoding))
        finished([finished(Token.new(source, type, value, location(start, length))), state])
      end
      finished(pairs)
    end

    def comments
      objects(Primitive.prism_comments(@parsed)) { |inline, *span| (inline ? InlineComment : EmbDocComment).new(location(*span)) }
    end

    def result(kind, value)
      # The parser also lists the likes of `# :nodoc:`, with an empty key.
      magic = Primitive.prism_magic_comments(@parsed).reject { it[1] == 0 }
      magic = objects(magic) { MagicComment.new(location(*it[0, 2]), location(*it[2, 2])) }
      data = Primitive.prism_data_location(@parsed)&.then { location(*it) }
      errors, warnings = diagnostics(ParseError, ERROR_LEVELS), diagnostics(ParseWarning, WARNING_LEVELS)
      finished(kind.new(finished(value), comments, magic, data, errors, warnings, source))
    end

    private

    def finished(object) = @freezes ? object.freeze : object
    def objects(rows) = finished(rows.map { finished(yield(it)) })
    def location(start, length) = finished(Location.new(source, start, length))

    def source
      @source ||= begin
        @encoding = Encoding.find(Primitive.prism_encoding(@parsed))
        source = Source.for(@text.force_encoding(@encoding), @line, Primitive.prism_line_offsets(@parsed))
        source.deep_freeze if @freezes
        source
      end
    end

    def diagnostics(kind, levels)
      objects(Primitive.prism_diagnostics(@parsed, kind == ParseError)) do |type, message, level, *span|
        kind.new(type, message, location(*span), levels[level])
      end
    end

    def native_options(options)
      {version: "latest"}.merge(options).to_h do |name, value|
        case name
        when :version then value = {"latest" => "4.0", "current" => RUBY_VERSION}.fetch(value, value)
        when :encoding then value &&= Encoding.find(value).name
        when :command_line then value = bits(Primitive.to_str(value).chars, SWITCHES) { "invalid command line flag: '#{it}'" }
        when :scopes then value = Primitive.to_ary(value).map { native_scope(it) }
        end
        [name, value]
      end
    end

    def bits(given, known) = given.uniq.sum { 1 << (known.index(it) || raise(ArgumentError, yield(it))) }

    def native_scope(scope)
      locals, forwarding = Primitive.is_a(scope, Scope) ? [scope.locals, scope.forwarding] : [Primitive.to_ary(scope), []]
      locals.grep_v(Symbol) { raise TypeError, "wrong argument type #{Primitive.class_of(it)} (expected Symbol)" }
      [bits(forwarding, FORWARDINGS) { "invalid forwarding value: #{it}" }, *locals]
    end
  end
  private_constant :Run

  class << self
    def parse(text, **options) = Run.new(text, options).then { it.result(ParseResult, it.tree) }
    def lex(text, **options) = Run.new(text, options, tokens: true).then { it.result(LexResult, it.tokens) }

    def parse_lex(text, **options)
      Run.new(text, options, tokens: true).then { it.result(ParseLexResult, [it.tree, it.tokens]) }
    end

    def parse_comments(text, **options) = Run.new(text, options).comments
    def parse_success?(text, **options) = Run.new(text, options).success?
    def parse_failure?(text, **options) = !parse_success?(text, **options)
    def profile(text, **options) = Run.new(text, options) && nil

    # What follows `__END__` stays in the stream, unless the marker turns out to be inside a literal.
    def parse_stream(stream, **options)
      text = +""
      while (line = stream.gets)
        text.append_as_bytes(line)
        break if line.chomp == "__END__" && Run.new(text, options).success?
      end
      parse(text, **options)
    end

    def dump(text, **options) = raise(NotImplementedError, "monoruby's parser cannot write Prism #{VERSION}'s format")

    {
      parse_file: :parse, lex_file: :lex, parse_lex_file: :parse_lex, parse_file_comments: :parse_comments, dump_file: :dump,
      parse_file_success?: :parse_success?, parse_file_failure?: :parse_failure?, profile_file: :profile
    }.each do |for_file, for_text|
      define_method(for_file) { |path, **options| __send__(for_text, File.binread(path), filepath: File.path(path), **options) }
    end
  end

  class StringQuery
    def self.local?(text) = Primitive.prism_query(:local, text)
    def self.constant?(text) = Primitive.prism_query(:constant, text)
    def self.method_name?(text) = Primitive.prism_query(:method_name, text)
  end
end
