class Struct
  def each
    return Primitive.enumerator(self, :each) { Primitive.struct_size(self) } unless block_given?
    Primitive.struct_size(self).times { |index| yield Primitive.struct_get(self, index) }
    self
  end

  def each_pair
    return Primitive.enumerator(self, :each_pair) { Primitive.struct_size(self) } unless block_given?
    Primitive.struct_members(self).each { |name| yield [name, Primitive.struct_get(self, name)] }
    self
  end

  def select
    return Primitive.enumerator(self, :select) { Primitive.struct_size(self) } unless block_given?
    Array.new(Primitive.struct_size(self)) { |index| Primitive.struct_get(self, index) }.select { |value| yield value }
  end
  alias filter select
end
