# flags: -r ./fixtures/sets_toplevel_locals.rb
own = 2
p TOPLEVEL_BINDING.local_variables.sort, TOPLEVEL_BINDING.equal?($first_binding), defined?(given)
own += $count.call while own < 20_000
p TOPLEVEL_BINDING.local_variable_get(:given), TOPLEVEL_BINDING.eval("[own, counted]"), eval("given"), local_variables.sort

def helper = 1
p Object.private_method_defined?(:helper), caller_locations(0).map(&:label), __dir__ == File.expand_path(".")
[1].each { return }
p :unreachable
