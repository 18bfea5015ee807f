# binding and eval see the caller's locals when reached by send, by an alias or from instance_eval.
module Kernel
  alias_method :scope_here, :binding
end

def by_name(name, *args)
  spare = 40 + args.size
  count = 1
  result = send(name, *args)
  result = result.local_variable_get(:spare) if Binding === result
  [count + 1, result]
end

def by_alias(look)
  real = 1.5
  scope_here.local_variable_set(:real, :gone) if look
  real
end

def by_receiver(target, code)
  count = 1
  target.instance_eval(code) if code
  count * 2
end

5_000.times { by_name(:Integer, 3); by_alias(false); by_receiver(1, nil) }
p by_name(:binding), by_name(:eval, "count = spare + 0.5"), by_alias(true), by_receiver(21, "count = self")
