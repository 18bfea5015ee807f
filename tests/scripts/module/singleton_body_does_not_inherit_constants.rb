def show = p((yield rescue $!.class))

class Parent
  INHERITED = 1
end

class Child < Parent
  OWN = 2

  class << self
    show { OWN }
    show { INHERITED }
    show { defined?(INHERITED) }
    def inherited_constant = INHERITED
  end
end
show { Child.inherited_constant }

class << Child
  show { OWN }
  show { String }
end

class << Child.new
  show { [OWN, INHERITED] }
end

module Mixin
  MIXED = 3
end

class << Mixin
  show { MIXED }
  show { String }
end

show { Child.instance_eval("OWN") }
show { Child.instance_eval("INHERITED") }
show { Child.singleton_class.class_eval("OWN") }
show { Child.new.instance_eval("INHERITED") }
