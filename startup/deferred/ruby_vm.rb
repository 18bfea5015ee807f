module Monoruby
  # What `RubyVM` gives to code that names it without asking whether it is defined, as test-unit's power_assert does to
  # check syntax. The constant itself stays undefined, since libraries that do ask expect all of CRuby's internals.
  class RubyVM
    class InstructionSequence
      def self.compile(source, file = "<compiled>", _path = nil, line = 1, _options = nil) = new(source, file, nil, line)

      # The other options tune CRuby's optimiser, and change no result.
      def self.compile_option=(options)
        raise NotImplementedError, "use --enable=frozen-string-literal" if Hash === options && options[:frozen_string_literal]
      end

      def initialize(source, file = "<compiled>", _path = nil, line = 1, _options = nil)
        @source, @file, @line = Primitive.to_str(source).dup, file || "<compiled>", line
        Primitive.ruby_vm_compile(@source, @file, @line, false)
      end

      def eval = Primitive.ruby_vm_compile(@source, @file, @line, true)
    end
  end
end
