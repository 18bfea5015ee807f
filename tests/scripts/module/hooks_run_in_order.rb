# Definitions call their hooks in CRuby's order.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

module Watcher
  %i[inherited const_added method_added method_removed method_undefined singleton_method_added].each do |hook|
    define_method(hook) { |subject| puts "#{self} #{hook} #{subject}" }
  end
end

module Mixin
  %i[included prepended extended].each { |hook| define_singleton_method(hook) { |host| puts "#{hook} #{host}" } }
end

class Base
  extend Watcher
  class Inner < Base
    include Mixin
    attr_accessor :size
    alias length size
    def self.make = new
    remove_method :size
    undef_method :length
  end
  prepend Mixin
  extend Mixin
end
p Base.ancestors.take(2), Base.subclasses, Base::Inner.undefined_instance_methods, Base::Inner <=> Base, Base < String
show { Base.include(String) }
show { Mixin.include(Mixin) }
show { Class.new(Mixin) }
show { Base.freeze.attr_reader(:x) }
