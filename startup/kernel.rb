module Kernel
  def tap
    yield self
    self
  end

  def then
    return __then_enumerator unless block_given?
    yield self
  end
  alias yield_self then

  def loop
    return __loop_enumerator unless block_given?
    begin
      yield while true
    rescue StopIteration => stop
      stop.result
    end
  end
  module_function :loop

  private

  def __then_enumerator = to_enum(:then) { 1 }
  def __loop_enumerator = to_enum(:loop) { Float::INFINITY }
end

class Class
  undef_method :module_function, :append_features, :prepend_features, :extend_object
end

# The top-level self.
class << Primitive.kernel_main
  def to_s = +"main"
  alias inspect to_s
end
