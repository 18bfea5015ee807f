def Warning.warn(message, category: nil) = print(message)
$VERBOSE = true

class Shape
  def area = 1
  def area = 2
  attr_reader :side
  define_method(:side) { 3 }
  def self.unit = 1
  def self.unit = 2

  def kept = 1
  alias old_kept kept
  def kept = 2
  alias area area
  def area = 4

  def object_id = 0
  def initialize = nil
  remove_method :initialize
  def self.hide = private
  hide
end

module Tools
  def sharpen = 1
  2.times { module_function :sharpen }
  module_function
  attr_reader :edge
end

$VERBOSE = false
class Shape
  def area = 5
end
