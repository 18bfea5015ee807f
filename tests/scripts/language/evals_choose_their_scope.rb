class Receiver
  NAME = :receiver
end

module Caller
  NAME = :caller
  ONLY_HERE = 1
  p Receiver.new.instance_eval("[NAME, ONLY_HERE]"), Receiver.new.instance_eval { NAME }, Receiver.class_eval("NAME")
end
p Kernel.eval("self"), "shared".freeze.instance_eval("upcase")
p((proc { eval("return") }.call rescue $!))

def from_method(argument) = argument
p method(:from_method).to_proc.binding.receiver

def guess(spelling = 1) = speling
p((guess rescue $!.local_variables))
