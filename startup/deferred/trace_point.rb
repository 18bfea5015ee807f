class TracePoint
  class << self
    def stat = Kernel.raise(NotImplementedError, "TracePoint.stat describes CRuby's own hooks")

    private

    # What `set_trace_func` has enabled for each thread, and under nil for all of them.
    def __trace_funcs = @trace_funcs ||= {}.compare_by_identity

    def __set_trace_func(handler, thread)
      (thread ? [thread] : __trace_funcs.keys).each { |key| __trace_funcs.delete(key)&.each(&:disable) }
      __add_trace_func(handler, thread) unless nil == handler
    end

    def __add_trace_func(handler, thread)
      Kernel.raise TypeError, "trace_func needs to be Proc" unless Primitive.is_a(handler, Proc)
      point = new(:line, :call, :return, :c_call, :c_return, :class, :end, :raise) do |event|
        owner = event.defined_class
        owner = owner.attached_object if owner&.singleton_class?
        handler.call(event.event.name.tr("_", "-"), event.path, event.lineno, event.method_id, event.binding, owner)
      end
      (__trace_funcs[thread] ||= []) << point
      point.enable(target_thread: thread)
      handler
    end
  end
end
