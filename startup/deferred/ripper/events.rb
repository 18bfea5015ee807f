# Ripper on Prism. It sends every scanner event first, and then the parser events that Prism's translation derives.
class Ripper
  Translation = Prism::Translation::Ripper
  private_constant :Translation

  Version = "0.1.0"
  PARSER_EVENT_TABLE = Translation::PARSER_EVENT_TABLE.dup
  SCANNER_EVENT_TABLE = Translation::SCANNER_EVENT_TABLE.dup
  Translation.constants(false).grep(/\AEXPR_/) { const_set(it, Translation.const_get(it)) }

  # Hands the translation's events to a Ripper. A token that was scanned already stands for what its handler gave.
  class Relay < Translation
    # The translation asks what a handler gave for a call's arguments whether there are any, as if it were a list.
    Arguments = Struct.new(:value) { def any? = true }

    def initialize(ripper, result, scanned)
      super(result.source.source, ripper.filename)
      @ripper, @result, @scanned = ripper, result, scanned
    end

    private

    def result = @result

    def bounds(location) = super(@location = location)

    error_handlers, handlers = PARSER_EVENT_TABLE.keys.map { :"on_#{it}" }.partition { it.end_with?("_error") }

    # Some errors also take what the offending token's handler gave. Ripper's only move forwards, so those that point
    # back at an unclosed opener are left out.
    error_handlers.each do |handler|
      define_method(handler) do |message, *token|
        next if @location.start_offset < (@furthest_error ||= 0)
        @furthest_error = @location.start_offset
        token.fill(@scanned[lineno << 32 | column]&.last)
        @ripper.__handle(handler, lineno, column, [message, *token], @location.slice)
      end
    end

    (handlers + %i[compile_error warn warning]).each do |handler|
      gives_arguments = handler.start_with?("on_args_")
      define_method(handler) do |*arguments|
        value = @ripper.__handle(handler, lineno, column, arguments.map! { Primitive.is_a(it, Arguments) ? it.value : it })
        gives_arguments ? Arguments.new(value) : value
      end
    end

    SCANNER_EVENT_TABLE.each_key do |event|
      handler = :"on_#{event}"
      next define_method(handler) { |_text| nil } if %i[comment embdoc embdoc_beg embdoc_end __end__].include?(event)
      define_method(handler) do |text|
        earlier, earlier_text, value = @scanned[lineno << 32 | column]
        next value if earlier == handler && earlier_text == text
        @ripper.__handle(handler, lineno, column, [text])
      end
    end
  end
  private_constant :Relay

  TREE_HANDLERS = (PARSER_EVENT_TABLE.keys.grep_v(/_error\z/) - %i[heredoc_dedent magic_comment]).map { :"on_#{it}" }
  # These have no use for the tokens that are not in the tree.
  TREE_ONLY = %w[Ripper Ripper::SexpBuilder Ripper::SexpBuilderPP]
  private_constant :TREE_HANDLERS, :TREE_ONLY

  @state_names = Hash.new { |names, state| names[state] = state == 0 ? "NONE" : Translation.lex_state_name(state) }
  def self.lex_state_name(state) = Ripper.__state_names[Primitive.to_long(state)].dup
  def self.__state_names = @state_names

  # Removes up to `width` columns of indentation, and gives the number of bytes that they took.
  def self.dedent_string(text, width)
    count = Scanner.indentation(text, width).first
    text.bytesplice(0, count, "")
    count
  end

  def initialize(source, filename = nil, lineno = nil)
    @source = source.respond_to?(:gets) ? source : String.try_convert(source)
    raise TypeError, "wrong argument; expected String or IO, but got #{Primitive.class_of(source)}" unless @source
    @filename, @first_line = Primitive.to_str(filename || "(ripper)").dup, Primitive.to_long(lineno || 1)
  end

  def filename = @filename.dup
  def lineno = @lineno
  def column = @column
  def state = @state
  def token = @token
  def error? = !!@result&.failure?
  def end_seen? = !!@result&.data_loc
  def encoding = @result ? @result.encoding : Primitive.is_a(@source, String) ? @source.encoding : Encoding::UTF_8

  # The source is read once, so a second call finds nothing.
  def parse
    return if @result
    text = Primitive.is_a(@source, String) ? @source : __read_lines
    encoding = text.encoding.ascii_compatible? ? text.encoding : raise(ArgumentError, "ASCII incompatible encoding")
    options = {line: @first_line, partial_script: true, version: "current", encoding:}
    with_tree, @state = __wants_tree?, EXPR_BEG
    tokens, @result = Scanner.run(text, options, with_tree, !TREE_ONLY.include?(Primitive.class_of(self).name))
    @result.errors.each { raise ArgumentError, it.message if it.level == :argument }
    scanned = {} if with_tree || error?
    __scan(tokens, scanned, with_tree)
    scanned ? Relay.new(self, @result, scanned).parse : __report_magic_comments
  ensure
    @lineno = @column = @state = @token = nil
  end

  def __handle(handler, line, column, arguments, token = "")
    @lineno, @column, @token = line, column, token
    __send__(handler, *arguments)
  end

  private

  def dedent_string(text, width) = Ripper.dedent_string(text, width)

  def __read_lines
    text = nil
    while (line = @source.gets)
      text ? text << line : text = line.dup
    end
    text || ""
  end

  # A subclass that only listens to the scanner, as Ripper::Lexer does, is spared the tree.
  def __wants_tree?
    instance_of?(Ripper) || TREE_HANDLERS.any? { Kernel.instance_method(:method).bind_call(self, it).owner != Ripper }
  end

  def __scan(tokens, scanned, with_tree)
    tokens.each do |token|
      @lineno, @column, @state, @token = token.line, token.column, token.state, token.text
      value = __send__(token.handler, scanned ? @token.dup : @token)
      scanned[@lineno << 32 | @column] = [token.handler, token.text, value] if scanned
      on_heredoc_dedent(nil, token.dedent) if token.dedent && !with_tree
    end
  end

  def __report_magic_comments
    @result.magic_comments.each { on_magic_comment(it.key, it.value) }
    nil
  end
end
