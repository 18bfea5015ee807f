# The counts and dumps of the objspace library. A dump has one line of JSON for each object.
module ObjectSpace
  class << self
    def count_objects_size(sizes = {})
      sizes.transform_values! { 0 }
      objects = Primitive.object_space_instances(BasicObject).group_by { Primitive.objspace_type(it) }
      by_type = objects.to_h { |type, members| [:"T_#{type}", members.sum { memsize_of(it) }] }
      sizes.update(by_type, TOTAL: by_type.values.sum)
    end

    def count_tdata_objects(counts = {})
      counts.transform_values! { 0 }
      objects = Primitive.object_space_instances(BasicObject).select { Primitive.objspace_type(it) == "DATA" }
      objects.map { Primitive.class_of(it) }.tally(counts)
    end

    def _dump(object, output) = __finish(output << __line(object))

    # Only traced allocations have a generation, so none is newer than `since`.
    def _dump_all(output, _full, since, _shapes)
      Primitive.object_space_instances(BasicObject).each { output << __line(it) } unless since
      __finish(output)
    end

    private

    def __finish(output) = Primitive.is_a(output, IO) ? output.flush : output

    def __line(object)
      address = Primitive.objspace_address(object) or return __immediate(object)
      held = reachable_objects_from(object)
      owner = held.shift
      fields = { address:, type: Primitive.objspace_type(object), class: Primitive.objspace_address(owner) }
      fields[:frozen] = true if Primitive.objspace_is_frozen(object)
      fields.update(__details(object))
      fields[:references] = held.map { Primitive.objspace_address(it) } unless held.empty?
      fields[:memsize] = memsize_of(object)
      "#{__json(fields)}\n"
    end

    def __immediate(value) = __json(Primitive.is_a(value, Symbol) ? { type: "SYMBOL", value: value.name } : value)

    def __details(object)
      case object
      when String
        { bytesize: object.bytesize, value: (object if object.ascii_only?), encoding: object.encoding.name }.compact
      when Array then { length: object.size }
      when Hash then { size: object.size }
      when Float then { value: object.to_s }
      when Module then { name: Module.instance_method(:name).bind_call(object) }.compact
      else {}
      end
    end

    def __escape(character) = character.match?(/["\\\b\t\n\f\r]/) ? character.dump[1..-2] : format("\\u%04x", character.ord)

    def __json(value)
      case value
      when nil then "null"
      when Hash then "{#{value.map { |key, item| %("#{key}":#{__json(item)}) }.join(", ")}}"
      when Array then "[#{value.map { __json(it) }.join(", ")}]"
x
      else value.to_s
      end
    end
  end
end
