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
    def initialize(ripper, result, scanned)
      super(result.source.source, ripper.filename)
      @ripper, @result, @scanned = ripper, result, scanned
    end

    private

    def result = @result

    (PARSER_EVENT_TABLE.keys.map { :"on_#{it}" } + %i[compile_error warn warning]).each do |handler|
      define_method(handler) { |*arguments| @ripper.__handle(handler, lineno, column, arguments) }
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
  private_constant :TREE_HANDLERS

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
    wants_tree = TREE_HANDLERS.any? { Kernel.instance_method(:method).bind_call(self, it).owner != Ripper }
    tokens, @result = Scanner.run(text, options, wants_tree || instance_of?(Ripper))
    @result.errors.each { raise ArgumentError, it.message if it.level == :argument }
    scanned = {} if wants_tree || instance_of?(Ripper)
    __scan(tokens, scanned)
    scanned || error? ? Relay.new(self, @result, scanned || {}).parse : __report_magic_comments
  ensure
    @lineno = @column = @state = @token = nil
  end

  def __handle(handler, line, column, arguments)
    @lineno, @column = line, column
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

  def __scan(tokens, scanned)
    tokens.each do |token|
      @lineno, @column, @state, @token = token.line, token.column, token.state, token.text
      value = __send__(token.handler, scanned ? @token.dup : @token)
      if scanned
        scanned[@lineno << 32 | @column] = [token.handler, token.text, value]
      elsif token.dedent
        on_heredoc_dedent(nil, token.dedent)
      end
    end
    @state, @token = @state || EXPR_BEG, ""
  end

  def __report_magic_comments
    @result.magic_comments.each { on_magic_comment(it.key, it.value) }
    nil
  end
end
