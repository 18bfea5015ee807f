module Marshal
  class Loader
    include Core

    # What the letters before a value's type say: variables follow it, modules extend it, it is of a subclass, it is a
    # Hash that compares by identity.
    Prefix = Struct.new(:variables, :modules, :subclass, :identity)
    NO_PREFIX = Prefix.new.freeze
    WITH_VARIABLES = Prefix.new(true).freeze

    def initialize(input, filter, freeze)
      @input, @filter, @freeze = input, filter, freeze
      @symbols = []
      @objects = []
      # The filter does not see a link to an object that is still being read, or that a hook built.
      @unfiltered = {}
      @modules = {}
    end

    def load
      major, minor = @input.byte, @input.byte
      return read if major == MAJOR_VERSION && minor <= MINOR_VERSION
      raise TypeError, "incompatible marshal file format (can't be read)\n" \
                       "\tformat version #{MAJOR_VERSION}.#{MINOR_VERSION} required; #{major}.#{minor} given"
    end

    private

    def damaged(detail = nil) = raise(ArgumentError, "dump format error#{" (#{detail})" if detail}")
    def filtered(object) = @filter ? @filter.call(object) : object

    def read
      type = @input.byte
      prefix = type == 0x49 ? WITH_VARIABLES : NO_PREFIX # I
      type = @input.byte if prefix.variables
      while type == 0x65 || type == 0x43 # e, C
        prefix = prefix.dup if prefix.frozen?
        type == 0x65 ? (prefix.modules ||= []).unshift(module_named(symbol.name)) : note_subclass(prefix)
        type = @input.byte
      end
      case type
      when 0x30 then immediate(nil, prefix) # 0
      when 0x54 then immediate(true, prefix) # T
      when 0x46 then immediate(false, prefix) # F
      when 0x69 then immediate(@input.long, prefix) # i
      when 0x3a then filtered(new_symbol(prefix.variables)) # :
      when 0x3b then linked_symbol # ;
      when 0x40 then linked_object # @
      when 0x75 then by_load(prefix) # u
      else numbered(type, prefix)
      end
    end

    def note_subclass(prefix)
      klass = class_named(symbol.name)
      Primitive.identical(klass, Hash) ? prefix.identity = true : prefix.subclass = klass
    end

    def immediate(value, prefix) = prefix.equal?(NO_PREFIX) ? filtered(value) : damaged("user class")

    def linked_object
      number = @input.long
      damaged("unlinked") if number < 0 || number >= @objects.size
      @unfiltered[number] ? @objects[number] : filtered(@objects[number])
    end

    def symbol
      type = @input.byte
      type = @input.byte if (variables = type == 0x49)
      return new_symbol(variables) if type == 0x3a
      raise ArgumentError, "dump format error for symbol(0x#{type.to_s(16)})" unless type == 0x3b
      variables ? damaged("symlink with encoding") : linked_symbol
    end

    def linked_symbol = ((number = @input.long) >= 0 && @symbols[number]) || raise(ArgumentError, "bad symbol")

    def new_symbol(variables)
      name = @input.string
      number = (@symbols << nil).size - 1
      read_variables(name) if variables
      unless name.valid_encoding?
        raise EncodingError, "invalid byte sequence in #{name.encoding}: #{name.inspect}"
      end
      @symbols[number] = name.to_sym
    end

    def any_module(path)
      @modules[path] ||= find_module(path.encoding == Encoding::BINARY ? path.dup.force_encoding("UTF-8") : path)
    end

    def class_named(path)
      Primitive.is_a(found = any_module(path), Class) ? found : raise(ArgumentError, "#{path} does not refer to class")
    end

    def module_named(path)
      Primitive.is_a(found = any_module(path), Class) ? raise(ArgumentError, "#{path} does not refer to module") : found
    end

    # Reads a value that later ones may link to. A container calls `enter` before it reads its contents.
    def numbered(type, prefix)
      number = (@objects << nil).size - 1
      @unfiltered[number] = true if @filter
      damaged("user class") if (prefix.subclass || prefix.identity) && !'"/[{}'.include?(type.chr)
      object = case type
               when 0x22 then string(prefix) # "
               when 0x5b then array(prefix) # [
               when 0x7b, 0x7d then hash_table(prefix, type == 0x7d) # {, }
               when 0x66 then enter(float) # f
               when 0x6c then enter(big_integer) # l
               when 0x6f then plain(prefix) # o
               when 0x53 then record(prefix) # S
               when 0x55 then by_marshal_load(prefix, number) # U
               when 0x64 then by_load_data(prefix) # d
               when 0x2f then regexp(prefix) # /
               when 0x63, 0x6d, 0x4d then module_reference(type, prefix, number) # c, m, M
               else raise ArgumentError, "dump format error(0x#{type.to_s(16)})"
               end
      read_variables(object) if prefix.variables && type != 0x2f && !Primitive.is_a(object, Module)
      FREEZE.bind_call(object) if type == 0x53 && Primitive.is_a(object, Data)
      @unfiltered.delete(number) if @filter && type != 0x55
      finish(object, number)
    end

    def enter(object) = @objects[-1] = object

    def finish(object, number)
      if @freeze && !Primitive.is_a(object, Module)
        is_bare = Primitive.identical(Primitive.class_of(object), String) && !Primitive.marshal_variables(object)
        object = @objects[number] = is_bare ? -object : FREEZE.bind_call(object)
      end
      filtered(object)
    end

    def extended(object, prefix)
      prefix.modules&.each { EXTEND.bind_call(it, object) }
      object
    end

    def allocate(klass, prefix) = enter(extended(Primitive.marshal_allocate(klass), prefix))

    def allocate_builtin(base, prefix)
      klass = prefix.subclass || base
      damaged("user class") if (prefix.subclass && !(base >= klass)) || (prefix.identity && base != Hash)
      allocate(klass, prefix)
    end

    def read_variables(object)
      @input.count.times do
        name, value = symbol, read
        if name == :E || name == :encoding
          raise ArgumentError, "#{Primitive.class_of(object)} is not enc_capable" unless Primitive.is_a(object, String)
          marked = name == :encoding ? encoding(value) : value ? Encoding::UTF_8 : Encoding::US_ASCII
          STRING_FORCE_ENCODING.bind_call(object, marked)
        elsif name == :K
          damaged("ruby2_keywords flag on something that is not a Hash") unless Primitive.is_a(object, Hash)
          Primitive.marshal_mark_keywords(object)
        else
          Primitive.marshal_set_variable(object, name, value)
        end
      end
    end

    def encoding(name)
      Encoding.find(Primitive.to_str(name)) || raise(ArgumentError)
    rescue ArgumentError
      raise ArgumentError, "encoding \"#{name}\" is not registered"
    end

    def copy_variables(from, to)
      Primitive.marshal_variables(from)&.each { |name, value| Primitive.marshal_set_variable(to, name, value) }
    end

    def string(prefix)
      return enter(@input.string) if prefix.frozen?
      STRING_REPLACE.bind_call(allocate_builtin(String, prefix), @input.string)
    end

    def array(prefix)
      array = allocate_builtin(Array, prefix)
      @input.count.times { Primitive.array_push(array, read) }
      array
    end

    def hash_table(prefix, has_default)
      hash = allocate_builtin(Hash, prefix)
      original(Hash, :compare_by_identity, hash) if prefix.identity
      @input.count.times { HASH_STORE.bind_call(hash, read, read) }
      original(Hash, :default=, hash, read) if has_default
      hash
    end

    def float
      case text = @input.string
      when "nan" then Float::NAN
      when "inf" then Float::INFINITY
      when "-inf" then -Float::INFINITY
      else
        digits, _, low_bits = text.partition("\0")
        low_bits.empty? ? digits.to_f : with_low_bits(digits.to_f, low_bits)
      end
    end

    # Ruby 1.8 wrote what follows the mantissa's first 37 bits as bytes.
    def with_low_bits(number, bytes)
      return number unless number.finite?
      fraction, exponent = Math.frexp(number.abs)
      low = bytes.unpack1("H16").then { it.to_i(16).fdiv(16**it.size) }
      Math.ldexp(Math.ldexp(fraction, 37).floor + low, exponent - 37) * (number < 0 ? -1 : 1)
    end

    def big_integer
      sign = @input.byte == 0x2d ? -1 : 1
      sign * @input.bytes(@input.count * 2).reverse.unpack1("H*").to_i(16)
    end

    def regexp(prefix)
      regexp = allocate_builtin(Regexp, prefix)
      source, options = @input.string, @input.byte
      read_variables(source) if prefix.variables
      copy_variables(source, regexp)
      original(Regexp, :initialize, regexp, source, options)
      regexp
    end

    def module_reference(type, prefix, number)
      damaged("extended module") if prefix.modules
      path = @input.string
      read_variables(path) if prefix.variables
      found = type == 0x63 ? class_named(path) : type == 0x6d ? module_named(path) : any_module(path)
      if Primitive.marshal_variables(path)
        raise ArgumentError, "instance variable to #{Primitive.is_a(found, Class) ? "class" : "module"} \"#{path}\""
      end
      @objects[number] = found
    end

    def plain(prefix)
      klass = class_named(symbol.name)
      object = allocate(klass, prefix)
      kind = Primitive.marshal_kind(object)
      kind = layout(klass) if kind == :object
      damaged unless %i[plain range exception set status].include?(kind)
      state = {}
      @input.count.times do
        name, value = symbol, read
        is_state = kind == :set ? name == :@hash : kind != :plain && !name.start_with?("@")
        is_state ? state[name] = value : Primitive.marshal_set_variable(object, name, value)
      end
      case kind
      when :range then original(Range, :initialize, object, state[:begin], state[:end], state[:excl])
      when :exception then fill_exception(object, state)
      when :set then fill_set(object, state[:@hash])
      when :status then object.__send__(:__set, Primitive.to_long(state[:pid]), Primitive.to_long(state[:status]))
      end
      object
    end

    def fill_exception(error, state)
      damaged("cause") if state[:cause] && !Primitive.is_a(state[:cause], Exception)
      set_field(error, :message, state[:mesg])
      original(Exception, :set_backtrace, error, state[:bt]) if state[:bt]
      state.slice(*EXCEPTION_FIELDS).each { |name, value| set_field(error, name, value) }
    end

    def fill_set(set, elements)
      damaged("set") unless Primitive.is_a(elements, Hash)
      table = Primitive.set_table(set)
      table.compare_by_identity if elements.compare_by_identity?
      elements.each_key { table[it] = true }
    end

    def record(prefix)
      klass = class_named(symbol.name)
      raise TypeError, "class #{klass} not a struct" unless layout(klass) == :record
      record = allocate(klass, prefix)
      names = members(record)
      raise TypeError, "struct #{klass} not compatible (struct size differs)" unless @input.long == names.size
      names.each_index { set_field(record, it, nil) }
      names.each_with_index do |name, index|
        given = symbol
        raise TypeError, "struct #{klass} not compatible (:#{given} for :#{name})" unless given == name
        set_field(record, index, read)
      end
      record
    end

    def by_marshal_load(prefix, number)
      klass = class_named(symbol.name)
      return @objects[number] = exact_number(klass, read) if Rational.equal?(klass) || Complex.equal?(klass)
      object = allocate(klass, prefix)
      unless Primitive.marshal_responds(object, :marshal_load)
        raise TypeError, "instance of #{klass} needs to have method 'marshal_load'"
      end
      object.__send__(:marshal_load, read)
      object
    end

    def exact_number(klass, parts)
      raise TypeError, "wrong argument type #{Primitive.class_of(parts)} (expected Array)" unless Array === parts
      unless parts.size == 2
        raise ArgumentError, "marshaled #{klass.name.downcase} must have an array whose length is 2 but #{parts.size}"
      end
      return Complex.rect(*parts) if klass == Complex
      parts.all?(Integer) ? Rational(*parts) : raise(TypeError, "not an integer")
    end

    def by_load_data(prefix)
      klass = class_named(symbol.name)
      object = allocate(klass, prefix)
      damaged unless Primitive.marshal_kind(object) == :native || layout(klass) == :opaque
      unless Primitive.marshal_responds(object, :_load_data)
        raise TypeError, "class #{klass} needs to have instance method '_load_data'"
      end
      object.__send__(:_load_data, read)
      object
    end

    # The object takes its number after the variables of its string do.
    def by_load(prefix)
      name = symbol
      # CRuby dumps a NameError's message as an object of this class, which loads as its text.
      klass = class_named(name.name) unless name == :"NameError::message"
      if klass && !Primitive.marshal_responds(klass, :_load)
        raise TypeError, "class #{klass} needs to have method '_load'"
      end
      contents = @input.string
      read_variables(contents) if prefix.variables
      object = extended(klass ? klass.__send__(:_load, contents) : contents, prefix)
      number = (@objects << object).size - 1
      @unfiltered[number] = true if @filter
      finish(object, number)
    end
  end
  private_constant :Loader
end
