class Ripper
  # Turns Prism's tokens into Ripper's, which also cover the spaces.
  class Scanner
    # `dedent` is the indentation to remove, on the token that ends a `<<~` heredoc.
    Token = Struct.new(:handler, :start, :length, :state, :text, :line, :column, :dedent)

    HANDLERS = Prism.module_eval("LexCompat::RIPPER", __FILE__, __LINE__)
    TAB_WIDTH = 8

    # The tokens and the result, less whichever of the tokens and the tree is not wanted.
    def self.run(text, options, with_tree, with_tokens)
      run = Prism.module_eval("Run", __FILE__, __LINE__).new(text, options, tokens: with_tokens)
      result = run.result(Prism::ParseResult, (run.tree if with_tree && run.success?))
      [with_tokens ? new(result.source).tokens(run.raw_tokens) : [], result]
    end

    # The bytes and the columns of a line's indentation, up to `limit` columns.
    def self.indentation(text, limit)
      count = width = 0
      while (byte = text.getbyte(count)) == 32 || byte == 9
        wider = byte == 9 ? (width / TAB_WIDTH + 1) * TAB_WIDTH : width + 1
        break if wider > limit
        count, width = count + 1, wider
      end
      [count, width]
    end

    def initialize(source)
      @source, @text = source, source.source
      @origin = @text.b.start_with?("\xEF\xBB\xBF".b) ? 3 : 0
    end

    def tokens(items)
      tokens = Array.new(items.size / 4) do |index|
        index *= 4
        Token.new(HANDLERS.fetch(items[index]), items[index + 1], items[index + 2], items[index + 3])
      end
      tokens = with_spaces(adjusted(tokens).flat_map { it.handler == :on_words_sep ? lines_of(it) : [it] })
      tokens.each { place(it) }
      measure_heredocs(tokens)
    end

    private

    def slice(token) = @text.byteslice(token.start, token.length)

    # Ripper tells some tokens' state from before the lexer acts on them, and ends a few elsewhere.
    def adjusted(tokens)
      previous = Token.new(nil, 0, 0, EXPR_BEG)
      tokens.select do |token|
        case token.handler
        when :on_regexp_end, :on_heredoc_end, :on_embexpr_end then token.state = previous.state
        when :on___end__ then token.length = slice(token).b[/.*\n?/].bytesize
        end
        previous = token
        token.handler != :on_eof && token.length > 0
      end
    end

    def lines_of(token)
      start = token.start
      slice(token).lines.map { Token.new(token.handler, (start += it.bytesize) - it.bytesize, it.bytesize, token.state) }
    end

    # A heredoc's body comes before the rest of its first line, so gaps are found in the order of the source.
    def with_spaces(tokens)
      gaps, position = {}, @origin
      tokens.sort_by(&:start).each do |token|
        gaps[token.start] = position if token.start > position
        position = [position, token.start + token.length].max
      end
      all, state = [], EXPR_BEG
      tokens.each do |token|
        gap = gaps.delete(token.start)
        add_spaces(all, gap, token.start, token.handler == :on_comment ? token.state : state) if gap
        all << token
        state = token.handler == :on_comment && token.state.nobits?(EXPR_BEG_ANY | EXPR_DOT) ? EXPR_BEG : token.state
      end
      add_spaces(all, position, @text.bytesize, state) unless tokens.last&.handler == :on___end__
      all
    end

    def add_spaces(tokens, start, stop, state)
      return tokens << Token.new(:on_sp, start, 1, state) if stop == start + 1 && @text.getbyte(start) == 32
      @text.byteslice(start...stop).b.scan(/\\\r?\n|[ \t\f\r\v]+/) do |space|
        tokens << Token.new(:on_sp, start + $~.begin(0), space.bytesize, state)
      end
    end

    def place(token)
      token.text, token.line, token.column = slice(token), @source.line(token.start), @source.column(token.start)
      token.column -= @origin if token.column == token.start && token.start >= @origin
    end

    def measure_heredocs(tokens)
      open = []
      tokens.each do |token|
        case token.handler
        when :on_heredoc_beg then open << (token.text.start_with?("<<~") ? [] : nil)
        when :on_heredoc_end then token.dedent = open.pop&.min&.nonzero?
        when :on_tstring_content, :on_embexpr_beg, :on_embvar
          next unless open.last && token.column == 0
          count, width = Scanner.indentation(token.text, Float::INFINITY)
          open.last << width unless [10, 13].include?(token.text.getbyte(count))
        end
      end
    end
  end
  private_constant :Scanner
end
