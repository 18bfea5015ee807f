# A call site stays right as it goes from one receiver class to many, with fields at different places.
def reading(source) = source.level + 1

classes = Array.new(7) do |n|
  Class.new do
    define_method(:initialize) do
      n.times { instance_variable_set("@pad#{it}", -1) }
      @level = n * 10
    end
    n.even? ? attr_reader(:level) : class_eval("def level = @level + 0.5")
  end
end
Integer.class_eval { def level = self }
NilClass.class_eval { def level = -1 }

sources = []
[*classes.map(&:new), 2**62 - 1, 2**64, nil].each do |source|
  sources << source
  2_000.times { |i| reading(sources[i % sources.size]) }
  p sources.map { reading(it) }
end
