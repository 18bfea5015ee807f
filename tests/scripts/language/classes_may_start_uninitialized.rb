blank = Class.allocate
[-> { blank.new }, -> { blank.superclass }, -> { Class.new(blank) }].each { p((it.call rescue $!)) }
parent = Class.new do
  def self.inherited(_) = puts("inherited")
  def self.build = new
  def greet = :hello
end
p blank.respond_to?(:build)
blank.send(:initialize, parent)
p blank.build.greet, blank.superclass == parent, (blank.send(:initialize) rescue $!)
