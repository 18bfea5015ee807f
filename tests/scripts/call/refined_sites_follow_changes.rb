# A refined call yields to a subclass's own method, and follows later changes to the refinement and to the class.
$VERBOSE = nil
class Shape
  def name = "shape"
end
class Circle < Shape
  def name = "circle"
end
class Square < Shape; end

module Loud
  refine(Shape) { def name = super.upcase }
  refine(Array) { def [](index) = "item #{index}" }
end

def plain(shape, list) = [shape.name, list[0]]
using Loud
def refined(shape, list) = [shape.name, shape.send(:name), list[0], list.first]

shapes = [Shape.new, Circle.new, Square.new]
[
  -> {}, -> { Shape.class_eval { def name = "figure" } }, -> { Square.class_eval { def name = "square" } },
  -> { Loud.module_eval { refine(Shape) { def name = "#{super}!" } } }
].each do |change|
  2_000.times { |i| plain(shapes.at(i % 3), [1]); refined(shapes.at(i % 3), [1]) }
  change.call
  p shapes.map { refined(it, [1]) }, plain(shapes.first, [1])
end
