class Ghost
  @@count = 0

  def method_missing(name, *arguments) = name == :echo ? arguments : super
  def count = @@count += 1
  def vague = nothing_here
  def memo = defined?(@memo) ? :known : @memo = :new
end
class Heir < Ghost; def read = @@count; end
Later = Module.new

def probe(ghost, n)
  ghost.instance_variable_set(:@n, n) unless ghost.frozen?
  [ghost.echo(n, 1), ghost.respond_to?(:echo), ghost.is_a?(Later), ghost.instance_of?(Heir), ghost.count, ghost.read,
   ghost.instance_variable_get(:@n), "#{n} #{:a}", (ghost.vague rescue $!.class), lambda { n }.lambda?, proc { n }.call]
end

ghost = Heir.new
p ghost.memo
500.times { probe(ghost, it); ghost.memo }
p probe(ghost, 1), ghost.memo
class Ghost
  include Later
  def respond_to_missing?(name, _all) = name == :echo
end
class Integer; def to_s = "number"; end
p probe(ghost, 2)
class Ghost; def echo(*) = :real; end
Ghost.remove_class_variable(:@@count)
Ghost.class_variable_set(:@@count, -5)
500.times { probe(ghost, it) }
p probe(ghost.freeze, 3)
Ghost.freeze
p((probe(ghost, 4) rescue $!.class))
