def Warning.warn(message, category: nil) = print(message)

class Base
  def ignores = block_given?
  def yields = [1].each { yield }
  def names(&block) = 1
  def forwards(...) = 1
  def has_namesake = 1
end

class Other < Base
  def initialize = nil
  def ignores_too = 1
  def names = super
  def has_namesake = yield
end

$VERBOSE = true
base = Base.new
30.times { base.ignores {} }
base.ignores(&nil)
base.yields {}
base.names {}
base.forwards {}
base.has_namesake {}
Other.new {}.names {}

$VERBOSE = false
Other.new.ignores_too {}
Warning[:strict_unused_block] = true
eval("def strict = 1\nstrict {}", nil, "strict.rb")
