module Marshal
  # A negative `limit` on depth is none.
  class Dumper
    include Core

    def initialize
      @output = String.new << MAJOR_VERSION << MINOR_VERSION
      @symbols = {}
      @objects = {}.compare_by_identity
      @paths = {}.compare_by_identity
      @encoding_names = {}
    end

    def dump(object, limit)
      write(object, limit)
      @output
    end

    private

    def write(object, limit)
      raise ArgumentError, "exceed depth limit" if limit == 0
      limit -= 1 if limit > 0
      case object
      when nil then @output << "0"
      when true then @output << "T"
      when false then @output << "F"
      when Symbol then symbol(object)
      when Integer then integer(object)
      else link(object) || (Primitive.is_a(object, Float) ? float(object) : instance(object, limit))
      end
    end

    def link(object) = (number = @objects[object]) && tagged("@", number)
    def remember(object) = @objects[object] = @objects.size

    def tagged(type, number)
      @output << type
      long(number)
    end

    def long(number)
      return @output << (number == 0 ? 0 : number > 0 ? number + 5 : number + 251) if number > -124 && number < 123
      size = (number.bit_length + 7) / 8
      raise ArgumentError, "long too big to dump" if size > 4
      @output << (number < 0 ? 256 - size : size)
      size.times { @output << (number >> it * 8 & 0xff) }
      @output
    end

    def bytes(string)
      long(Primitive.string_bytesize(string))
      @output.append_as_bytes(string)
    end

    def integer(number)
      return tagged("i", number) if number.bit_length <= 30
      # One that CRuby holds in a word takes a number, but is never linked to.
      identity = number.bit_length <= 62 ? Object.new : number
      return if link(identity)
      remember(identity)
      words = (number.abs.bit_length + 15) / 16
      tagged(number < 0 ? "l-" : "l+", words)
      @output << [number.abs.to_s(16).rjust(words * 4, "0")].pack("H*").reverse
    end

    def float(number)
      remember(number)
      @output << "f"
      return bytes("nan") if number.nan?
      text = number.to_s
      sign = text.delete_prefix!("-") ? "-" : ""
      bytes(sign + (number.infinite? ? "inf" : number == 0 ? "0" : shortest(text)))
    end

    # Rewrites `Float#to_s` without any trailing zero.
    def shortest(text)
      mantissa, exponent = text.split("e")
      all = mantissa.delete(".")
      digits = all.sub(/\A0+/, "")
      point = mantissa.index(".") + exponent.to_i - (all.size - digits.size)
      digits = digits.sub(/0+\z/, "")
      if point < -3 || point > digits.size then "#{digits.insert(1, ".").chomp(".")}e#{point - 1}"
      elsif point > 0 then digits.insert(point, ".").chomp(".")
      else "0.#{"0" * -point}#{digits}"
      end
    end

    def symbol(name)
      number = @symbols[name]
      return tagged(";", number) if number
      @symbols[name] = @symbols.size
      text(":", name.name)
    end

    # A name, with its encoding unless it is ASCII.
    def text(type, name)
      with_variables(name.ascii_only? ? nil : encoded(name.encoding, nil), -1) do
        @output << type
        bytes(name)
      end
    end

    def encoded(encoding, variables)
      return variables if encoding == Encoding::BINARY
      marker = if encoding == Encoding::UTF_8 then {E: true}
               elsif encoding == Encoding::US_ASCII then {E: false}
               else {encoding: @encoding_names[encoding] ||= encoding.name.b}
               end
      variables ? marker.update(variables) : marker
    end

    def with_variables(variables, limit)
      @output << "I" if variables
      yield
      pairs(variables, limit) if variables
    end

    def pairs(variables, limit)
      long(variables.size)
      variables.each do |name, value|
        symbol(name)
        write(value, name == :E || name == :encoding || name == :K ? -1 : limit)
      end
    end

    def path(mod)
      @paths[mod] ||= begin
        name = NAME.bind_call(mod)
        if name.nil? || name.start_with?("#")
          raise TypeError, "can't dump anonymous #{Primitive.is_a(mod, Class) ? "class" : "module"} #{name || mod}"
        end
        raise TypeError, "#{name} can't be referred to" unless Primitive.identical(find_module(name), mod)
        name.to_sym
      end
    end

    def named(type, mod)
      @output << type
      symbol(path(mod))
    end

    def header(type, object)
      Primitive.marshal_extensions(object)&.each do |mod|
        raise TypeError, "can't dump anonymous class #{mod}" unless NAME.bind_call(mod)
        named("e", mod)
      end
      named(type, Primitive.class_of(object)) if type
    end

    # The header of a String, an Array, a Hash or a Regexp, which names only a subclass.
    def builtin_header(object, base) = header(Primitive.identical(Primitive.class_of(object), base) ? nil : "C", object)

    def instance(object, limit)
      return by_marshal_dump(object, limit) if Primitive.marshal_responds(object, :marshal_dump)
      return by_dump(object, limit) if Primitive.marshal_responds(object, :_dump)
      remember(object)
      kind = Primitive.marshal_kind(object)
      return module_reference(object) if kind == :module
      variables = Primitive.marshal_variables(object)
      case kind
      when :string then string(object, variables, limit)
      when :array then with_variables(variables, limit) { array(object, limit) }
      when :hash then hash_table(object, variables, limit)
      when :range then range(object, variables, limit)
      when :object then plain(object, variables, limit)
      else native(object, variables, limit)
      end
      check_variables(object, variables) if variables
    end

    def check_variables(object, before)
      change = (Primitive.marshal_variables(object)&.size || 0) - before.size
      return if change == 0
      raise "instance variable #{change > 0 ? "added to" : "removed from"} #{Primitive.class_of(object)} instance"
    end

    def by_marshal_dump(object, limit)
      remember(object)
      contents = object.__send__(:marshal_dump)
      named("U", Primitive.class_of(object))
      write(contents, limit)
    end

    def by_dump(object, limit)
      contents = object.__send__(:_dump, limit)
      raise TypeError, "_dump() must return string" unless Primitive.is_a(contents, String)
      with_variables(encoded(STRING_ENCODING.bind_call(contents), Primitive.marshal_variables(contents)), limit) do
        named("u", Primitive.class_of(object))
        bytes(contents)
      end
      # Its variables may have led back to it, and it takes a number all the same.
      remember(@objects.key?(object) ? Object.new : object)
    end

    def module_reference(mod)
      raise TypeError, "singleton class can't be dumped" if original(Module, :singleton_class?, mod)
      text(Primitive.is_a(mod, Class) ? "c" : "m", path(mod).name)
    end

    def string(string, variables, limit)
      with_variables(encoded(STRING_ENCODING.bind_call(string), variables), limit) do
        builtin_header(string, String)
        @output << '"'
        bytes(string)
      end
    end

    def array(array, limit)
      builtin_header(array, Array)
      tagged("[", length = Primitive.array_length(array))
      length.times do |index|
        write(Primitive.array_at(array, index), limit)
        raise "array modified during dump" if Primitive.array_length(array) != length
      end
    end

    def hash_table(hash, variables, limit)
      raise TypeError, "can't dump hash with default proc" if original(Hash, :default_proc, hash)
      variables = {K: true, **variables} if Hash.ruby2_keywords_hash?(hash)
      with_variables(variables, limit) do
        builtin_header(hash, Hash)
        named("C", Hash) if original(Hash, :compare_by_identity?, hash)
        default = original(Hash, :default, hash)
        entries = HASH_PAIRS.bind_call(hash)
        tagged(Primitive.identical(default, nil) ? "{" : "}", entries.size)
        entries.each do |key, value|
          write(key, limit)
          write(value, limit)
        end
        write(default, limit) unless Primitive.identical(default, nil)
      end
    end

    def range(range, variables, limit)
      header("o", range)
      excl = Primitive.range_excludes_end(range)
      pairs({excl:, begin: Primitive.range_begin(range), end: Primitive.range_end(range), **variables}, limit)
    end

    def plain(object, variables, limit)
      state = case layout(Primitive.class_of(object))
              when :opaque then return native(object, variables, limit)
              when :record then return with_variables(variables, limit) { record(object, limit) }
              when :exception then exception_state(object)
              when :set then {"@hash": Primitive.hash_copy(Primitive.set_table(object)).tap { it.default = false }}
              when :status then {status: object.to_i, pid: object.pid}
              end
      header("o", object)
      pairs(state ? {**state, **variables} : variables || {}, limit)
    end

    def record(record, limit)
      header("S", record)
      names = members(record)
      long(names.size)
      names.each_with_index do |name, index|
        symbol(name)
        write(field(record, index), limit)
      end
    end

    def exception_state(error)
      state = {mesg: field(error, :message), bt: original(Exception, :backtrace, error)}
      EXCEPTION_FIELDS.each { state[it] = field(error, it) unless Primitive.identical(field(error, it), nil) }
      # Whatever lacked the name need not be something that can be dumped.
      state.delete(:receiver) if Primitive.is_a(error, NameError)
      state
    end

    def native(object, variables, limit)
      case object
      when Regexp then regexp(object, variables, limit)
      when IO then raise TypeError, "instance of IO needed"
      when MatchData then raise TypeError, "can't dump MatchData"
      else
        unless Primitive.marshal_responds(object, :_dump_data)
          raise TypeError, "no _dump_data is defined for class #{Primitive.class_of(object)}"
        end
        contents = object.__send__(:_dump_data)
        with_variables(variables, limit) do
          header("d", object)
          write(contents, limit)
        end
      end
    end

    def regexp(regexp, variables, limit)
      with_variables(encoded(original(Regexp, :encoding, regexp), variables), limit) do
        builtin_header(regexp, Regexp)
        @output << "/"
        bytes(original(Regexp, :source, regexp))
        @output << original(Regexp, :options, regexp)
      end
    end
  end
  private_constant :Dumper
end
