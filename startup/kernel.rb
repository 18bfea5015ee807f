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

class Binding
  # Loading irb replaces this method.
  def irb(...)
    require "irb"
    irb(...)
  end
  alias irb irb
end

class Class
  undef_method :module_function, :append_features, :prepend_features, :extend_object, :refine
end

class Refinement
  undef_method :append_features, :prepend_features, :extend_object

  def include(*) = raise(TypeError, "Refinement#include has been removed")
  def prepend(*) = raise(TypeError, "Refinement#prepend has been removed")
end

# The top-level self.
class << Primitive.kernel_main
  def to_s = +"main"
  alias inspect to_s

  private

  def include(*modules) = Primitive.main_module.include(*modules)
  def public(*names) = Primitive.main_declare(true, *names)
  def private(*names) = Primitive.main_declare(false, *names)
  def define_method(...) = Primitive.main_module.define_method(...)
  def ruby2_keywords(*names) = Primitive.main_module.__send__(:ruby2_keywords, *names)

  def using(refinements)
    Primitive.main_using(refinements)
    self
  end
end

class NilClass
  def to_r = Rational(0, 1)
  def rationalize(_tolerance = nil) = Rational(0, 1)
  def to_c = Complex(0, 0)
end
