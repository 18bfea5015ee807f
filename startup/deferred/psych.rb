require "psych/syntax_error"

# The parts of Psych that drive libyaml, or that reach past a class's constructor.
module Psych
  # The release that the Rust port was made from.
  def self.libyaml_version = [0, 2, 5]

  class Handler; end

  class Parser
    ANY, UTF8, UTF16LE, UTF16BE = 0, 1, 2, 3

    def mark = Mark.new(*(@mark || [0, 0, 0]))

    private

    def _native_parse(handler, yaml, path)
      if yaml.respond_to?(:read)
        encoding = __number_of(yaml.external_encoding) if yaml.respond_to?(:external_encoding)
      else
        yaml = Primitive.to_str(yaml)
        yaml = __exported(yaml) unless (encoding = __number_of(yaml.encoding))
        encoding ||= __number_of(yaml.encoding)
      end
      problem = Primitive.psych_parse(yaml, encoding || ANY, handler, @mark = [0, 0, 0])
      problem ? raise(SyntaxError.new(path, *problem)) : self
    end

    def __number_of(encoding)
      case encoding
      when Encoding::UTF_8, Encoding::US_ASCII then UTF8
      when Encoding::UTF_16LE then UTF16LE
      when Encoding::UTF_16BE then UTF16BE
      when Encoding::BINARY then ANY
      end
    end

    # The parser reports the bytes that cannot be converted.
    def __exported(text)
      text.encode(Encoding::UTF_8)
    rescue EncodingError
      text
    end
  end

  class Emitter < Handler
    def initialize(io, options = nil)
      @io, @emitter, @indentation, @line_width, @canonical = io, Primitive.psych_emitter, 2, 0, false
      return unless options
      self.line_width, self.indentation, self.canonical = options.line_width, options.indentation, options.canonical
    end

    def indentation = @indentation
    def line_width = @line_width
    def canonical = @canonical

    def indentation=(columns)
      columns = Primitive.to_long(columns)
      Primitive.psych_set_indentation(@emitter, @indentation = columns.between?(2, 9) ? columns : 2)
    end

    def line_width=(columns)
      Primitive.psych_set_line_width(@emitter, @line_width = [Primitive.to_long(columns), -1].max)
    end

    def canonical=(flag)
      Primitive.psych_set_canonical(@emitter, @canonical = true.equal?(flag))
    end

    def start_stream(encoding) = __write(Primitive.psych_start_stream(@emitter, __expect(encoding, Integer)))
    def end_stream = __write(Primitive.psych_end_stream(@emitter))

    def start_document(version, tags, implicit)
      __expect(version, Array)
      texts = __expect(tags || [], Array).flat_map do |pair|
        raise "tag tuple must be of length 2" if __expect(pair, Array).size < 2
        [Primitive.to_str(pair[0]), Primitive.to_str(pair[1])]
      end
      __write(Primitive.psych_start_document(@emitter, version, texts, implicit))
    end

    def end_document(implicit) = __write(Primitive.psych_end_document(@emitter, implicit))

    def scalar(text, anchor, tag, plain, quoted, style)
      __write(Primitive.psych_scalar(@emitter, text, anchor, tag, plain, quoted, style))
    end

    def start_sequence(anchor, tag, implicit, style)
      __write(Primitive.psych_start_sequence(@emitter, anchor, tag, implicit, style))
    end

    def start_mapping(anchor, tag, implicit, style)
      __write(Primitive.psych_start_mapping(@emitter, anchor, tag, implicit, style))
    end

    def end_sequence = __write(Primitive.psych_end_sequence(@emitter))
    def end_mapping = __write(Primitive.psych_end_mapping(@emitter))
    def alias(anchor) = __write(Primitive.psych_alias(@emitter, anchor))

    private

    def __write(text)
      @io.write(text) if text
      self
    end

    def __expect(object, kind)
      return object if Primitive.is_a(object, kind)
      raise TypeError, "wrong argument type #{object.nil? ? "nil" : Primitive.class_of(object)} (expected #{kind})"
    end
  end

  class ClassLoader
    private

    # Unlike `const_get`, it looks in no ancestor and calls no `const_missing`.
    def path2class(path)
      raise ArgumentError, "can't retrieve anonymous class #{path}" if path.empty? || path.start_with?("#")
      names = path.split("::", -1)
      names.each_with_index.inject(Object) do |scope, (name, index)|
        unless name.match?(/\A[[:upper:]][[:word:]]*\z/) && scope.const_defined?(name, scope.equal?(Object))
          raise ArgumentError, "undefined class/module #{names[..index].join("::")}#{"::" if index < names.size - 1}"
        end
        found = scope.const_get(name)
        Primitive.is_a(found, Module) ? found : raise(TypeError, "#{path} does not refer to class/module")
      end
    end
  end

  module Visitors
    class Visitor; end
    class YAMLTree < Visitor; end

    class ToRuby < Visitor
      private

      def build_exception(kind, message) = Primitive.psych_exception(kind, message)
    end
  end
end
