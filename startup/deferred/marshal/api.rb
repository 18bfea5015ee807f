# Objects as bytes, in CRuby's format 4.8. Each value starts with a letter for its type. A symbol or an object that
# comes up again is written as its number, so both directions must count them in the same order.
module Marshal
  MAJOR_VERSION = 4
  MINOR_VERSION = 8

  def dump(object, output = (no_output = true), limit = (no_limit = true))
    if no_limit
      limit = nil
      limit, no_output = output, true if Primitive.is_a(output, Integer)
    end
    limit = limit.nil? ? -1 : Primitive.to_long(limit)
    return Dumper.new.dump(object, limit) if no_output
    raise TypeError, "instance of IO needed" unless Primitive.marshal_responds(output, :write)
    output.binmode if Primitive.marshal_responds(output, :binmode)
    output.write(Dumper.new.dump(object, limit))
    output
  end
  module_function :dump

  class << self
    def load(source, filter = nil, freeze: false)
      text = String.try_convert(source)
      Loader.new(text ? StringInput.new(text) : StreamInput.new(source), filter, freeze).load
    end
    alias restore load
  end

  # What both directions know about the core classes.
  module Core
    # The original methods, since the objects at hand may override them or be BasicObjects.
    NAME = Module.instance_method(:name)
    EXTEND = Module.instance_method(:extend_object)
    FREEZE = Kernel.instance_method(:freeze)
    STRING_ENCODING = String.instance_method(:encoding)
    STRING_FORCE_ENCODING = String.instance_method(:force_encoding)
    STRING_REPLACE = String.instance_method(:replace)
    HASH_PAIRS = Hash.instance_method(:to_a)
    HASH_STORE = Hash.instance_method(:store)
    STRUCT_MEMBERS = Struct.instance_method(:members)
    DATA_MEMBERS = Data.instance_method(:members)

    # Classes that are written in Ruby here, but whose state is not in instance variables.
    OPAQUE = %w[
      ARGF.class Complex Dir Enumerator Enumerator::Generator Enumerator::Producer Enumerator::Yielder Fiber Rational
      StringIO Thread Thread::ConditionVariable Thread::Mutex Thread::Queue Time
    ].freeze

    EXCEPTION_FIELDS = %i[cause name args key receiver matchee path errno status signo result reason exit_value].freeze

    private

    def original(owner, name, object, *arguments) = owner.instance_method(name).bind_call(object, *arguments)
    def field(object, name) = Primitive.marshal_field(object, :"%#{name}")
    def set_field(object, name, value) = Primitive.marshal_set_field(object, :"%#{name}", value)
    def members(record) = (Primitive.is_a(record, Struct) ? STRUCT_MEMBERS : DATA_MEMBERS).bind_call(record)

    # How an instance of `klass` that is of the plain kind keeps its state.
    def layout(klass)
      (@layouts ||= {}.compare_by_identity)[klass] ||= begin
        ancestors = original(Module, :ancestors, klass)
        names = ancestors.map { NAME.bind_call(it) }
        if names.intersect?(OPAQUE) then :opaque
        elsif names.intersect?(%w[Struct Data]) then :record
        elsif names.include?("Exception") then :exception
        elsif names.include?("Set") then :set
        elsif names.include?("Process::Status") then :status
        else :plain
        end
      end
    end

    def find_module(path)
      raise ArgumentError, "can't retrieve anonymous class #{path}" if path.empty? || path.start_with?("#")
      raise ArgumentError, "undefined class/module #{path.inspect}" unless path.valid_encoding?
      names = path.split("::", -1)
      names.each_with_index.inject(Object) do |scope, (name, index)|
        unless constant?(scope, name)
          raise ArgumentError, "undefined class/module #{names[..index].join("::")}#{"::" if index < names.size - 1}"
        end
        found = Primitive.marshal_constant(scope, name.to_sym)
        Primitive.is_a(found, Module) ? found : raise(ArgumentError, "#{path} does not refer to class/module")
      end
    end

    def constant?(scope, name)
      original(Module, :const_defined?, scope, name, false)
    rescue NameError
      false
    end
  end
  private_constant :Core
end

class Encoding
  def _dump(_limit = nil) = name
  def self._load(name) = find(name)
end
