# Under -n and -p, these edit the current line.
module Kernel
  def chomp(...) = $_ = __current_line.chomp(...)
  def chop = $_ = __current_line.chop
  def sub(...) = $_ = __current_line.sub(...)
  def gsub(...) = $_ = __current_line.gsub(...)
  module_function :chomp, :chop, :sub, :gsub

  private def __current_line
    line = $_
    return line if Primitive.is_a(line, String)
    raise TypeError, "$_ value need to be String (#{line.nil? ? "nil" : Primitive.class_of(line)} given)"
  end
end
