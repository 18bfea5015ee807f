# flags: --jit-threshold=2000
# Each public method of the core classes that only compute either returns or raises, whatever it is given.
require_relative "fixtures/trial"
require_relative "fixtures/odd_values"

# These print, call what an argument names, change the whole program, or take as long as a number says.
LEFT_OUT = %i[
  display pp send __send__ public_send instance_eval class_eval module_eval eval irb autoload srand timeout=
  default_external= default_internal= set_scheduler yield transfer cycle produce
].freeze
FUNCTIONS = {
  Kernel => %i[Array Complex Float Hash Integer Rational String format rand catch throw caller caller_locations],
  File => %i[basename dirname extname split join fnmatch path absolute_path?],
  Math => Math.singleton_methods,
  Marshal => %i[dump load]
}.freeze
CLASSES = [
  Array, Hash, Set, String, Symbol, Integer, Float, Rational, Complex, Range, Regexp, Time, Random, Struct, Data, Enumerator,
  Encoding, Encoding::Converter, Exception, SystemCallError, Module, Class, Proc
].freeze
KEYWORDS = %i[half in chomp exception encoding invalid undef replace capacity step by to random freeze].freeze

# Each class's own methods, with the makers of receivers. Those of every object are tried once, on any of them.
makers = OddValues::RECEIVERS.group_by { it.call.class }
targets = makers.flat_map { |kind, some| (kind.public_instance_methods - Object.instance_methods).sort.map { [it, some] } }
targets += Object.instance_methods.sort.map { [it, OddValues::RECEIVERS] }
targets += CLASSES.flat_map { |kind| (kind.singleton_methods | [:new]).sort.map { [it, [-> { kind }]] } }
targets += FUNCTIONS.flat_map { |owner, names| names.sort.map { [it, [-> { owner }]] } }
targets.reject! { |name, _| LEFT_OUT.include?(name) }

def call_at_random(name, maker)
  receiver = maker.call
  arity = Trial.outcome { receiver.method(name).arity }
  count = Integer === arity && arity >= 0 ? arity : Trial::RANDOM.rand(4)
  arguments = Array.new(count) { OddValues.argument }
  keywords = Trial::RANDOM.rand(8) == 0 ? { Trial.pick(KEYWORDS) => OddValues.argument } : {}
  yields = 0
  block = proc do
    raise IndexError, "enough" if (yields += 1) > 5
    OddValues::Saboteur.strike if yields == 2
    OddValues.argument
  end
  block = nil if Trial::RANDOM.rand(2) == 0
  Trial.announce { [receiver, name, arguments, keywords, !block.nil?].map { |part| Trial.outcome { part.inspect.b } } }
  OddValues::Saboteur.victim = receiver
  Trial.outcome { receiver.__send__(name, *arguments, **keywords, &block) }
  OddValues::Saboteur.victim = nil
  receiver
end

def sound?(value)
  case value
  when String then value.valid_encoding? == value.b.force_encoding(value.encoding).valid_encoding?
  when Array, Hash then value.size == value.each.count
  else true
  end
end

turn = -1
Trial.check("a call leaves its receiver sound", targets.size, -> { (turn += 1) % targets.size }) do |index|
  name, some = targets[index]
  sound?(call_at_random(name, Trial.pick(some)))
end
p targets.size > 1400
