# The counts, tracing and dumps of the objspace library. A dump has one line of JSON for each object.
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

    def trace_object_allocations
      raise LocalJumpError, "no block given" unless block_given?
      trace_object_allocations_start
      begin
        yield
      ensure
        trace_object_allocations_stop
      end
    end

    # Only while lines are traced does every allocation know its line.
    def trace_object_allocations_start
      (@line_tracers ||= []) << TracePoint.new(:line) {}.tap(&:enable)
      Primitive.objspace_record_allocations(true)
    end

    def trace_object_allocations_stop
      Primitive.objspace_record_allocations(false) if @line_tracers&.size == 1
      @line_tracers&.pop&.disable
      nil
    end

    def _dump(object, output) = __finish(output << __line(object))

    def _dump_all(output, _full, since, _shapes)
      objects = Primitive.object_space_instances(BasicObject)
      objects.select! { allocation_generation(it)&.>=(since) } if since
      objects.each { output << __line(it) }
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
      fields.update(__origin(object)) if allocation_generation(object)
      fields[:memsize] = memsize_of(object)
      "#{__json(fields)}\n"
    end

    def __immediate(value) = __json(Primitive.is_a(value, Symbol) ? { type: "SYMBOL", value: value.name } : value)

    def __origin(object)
      place = { file: allocation_sourcefile(object), line: allocation_sourceline(object) }
      { **place, method: allocation_method_id(object)&.name, generation: allocation_generation(object) }.compact
    end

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

    def __escape(character)
      "\"\\\b\t\n\f\r".include?(character) ? character.dump[1..-2] : format("\\u%04x", character.ord)
    end

    def __json(value)
      case value
      when nil then "null"
      when Hash then "{#{value.map { |key, item| %("#{key}":#{__json(item)}) }.join(", ")}}"
      when Array then "[#{value.map { __json(it) }.join(", ")}]"
      when String then %("#{value.gsub(/["\\\0-\x1f\x7f]/) { __escape(it) }}")
      else value.to_s
      end
    end
  end
end
