module Kernel
  module_function def set_trace_func(handler) = TracePoint.__send__(:__set_trace_func, handler, nil)
end

class Thread
  def set_trace_func(handler) = TracePoint.__send__(:__set_trace_func, handler, self)
  def add_trace_func(handler) = TracePoint.__send__(:__add_trace_func, handler, self)
end
