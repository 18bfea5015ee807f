# A body's first run takes no caches, and its later ones do. Each must give the same answers.
module Shouting
  refine(String) { def greet = upcase }
end
using Shouting

class Host
  SECRET = 1
  private_constant :SECRET
  def self.const_missing(name) = "no #{name}"
  def self.method_missing(name, *) = "missing #{name}"
  def self.many(*all) = all.sum
  def self.hidden = :hidden
  private_class_method :hidden
end

def reopen(object)
  class << object
    p [Host::Absent, Host::SECRET, Host.hidden, Host.many(1, 2, 3, 4, 5, 6, 7, 8, 9), "hi".greet, LEVEL, level]
    text = +"a"
    p text << "b"
  end
end

4.times do |round|
  Object.send(:remove_const, :LEVEL) if round > 0
  Object.const_set(:LEVEL, round)
  Object.remove_method(:level) if round > 0
  Object.define_method(:level) { -round }
  reopen(Object.new)
end

# Methods that have not run yet still answer for themselves.
class Unused
  def fill(a, b = 1, *c, d:, &e) = [1].each { @first = @second = 10**30 }
  def outer = (def inner = "é#{1.5}")
end
p Unused.instance_method(:fill).parameters, Unused.instance_method(:outer).source_location[1]
unused = Unused.new
lines = []
TracePoint.new(:line, :return) { lines << [it.event, it.lineno] }.enable(target: unused.method(:outer)) { unused.outer }
p lines, unused.inner, unused.fill(1, d: 2), unused.instance_variables
