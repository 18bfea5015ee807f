# A warm super finds a method that is later put between it and its old target, in a module already included too.
class Root
  def chain = [:root]
end
module Mixin; end
class Middle < Root
  include Mixin
end
class Leaf < Middle
  def chain = [:leaf, *super]
end
module Marker; end

def link(name) = Module.new { define_method(:chain) { [name, *super()] } }
def look(leaf) = [leaf.chain, leaf.is_a?(Marker), Marker === leaf]

leaf = Leaf.new
[
  -> { Mixin.module_eval { def chain = [:mixin, *super] } }, -> { Mixin.include(link(:inner)) },
  -> { Mixin.prepend(link(:front)) }, -> { Middle.class_eval { def chain = [:middle, *super] } },
  -> { Mixin.include(Marker) }, -> { Middle.remove_method(:chain) }
].each do |change|
  2_000.times { look(leaf) }
  change.call
  p look(leaf)
end
