module Monoruby
  # A block arrives as a last argument, a Proc.
  private_class_method def self.__define_host_function(owner, name, function)
    owner.define_method(name) do |*arguments, &block|
      arguments << block if block
      Primitive.host_function_call(function, self, arguments)
    end
  end
end
