module Monoruby
  # One session at the prompt. Entries share a binding, so their locals last.
  class REPL
    FILE = "(repl)"
    KEYWORDS = %w[
      alias and begin break case class def defined? do else elsif end ensure false for if in module next nil not or
      redo rescue retry return self super then true undef unless until when while yield
    ].freeze
    # What may be evaluated to complete after it, because reading it calls no method.
    VARIABLE = /(?<![\w.@$:])(?:(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*|[@$]?[a-z_]\w*)\z/
    LITERALS = {
      /["']\z/ => String, /\d\.\d+\z/ => Float, /(?<!\w)\d+\z/ => Integer, /(?<!:):\w+\z/ => Symbol, /\]\z/ => Array,
      /\}\z/ => Hash, /\/\z/ => Regexp
    }.freeze

    def initialize
      @binding = TOPLEVEL_BINDING.dup
      @binding.local_variable_set(:_, nil)
      @line = 1
    end

    def locals = @binding.local_variables

    def evaluate(entry)
      return if entry.strip.empty?
      line = @line
      @line += entry.count("\n") + 1
      value = @binding.eval(entry, FILE, line)
      @binding.local_variable_set(:_, value)
      STDOUT.write("=> #{value.inspect}\n")
    end

    # The report leaves out the session's own frames.
    def describe(error)
      frames = error.backtrace || []
      frames = frames.first((frames.rindex { it.start_with?(FILE) } || -1) + 1)
      heading = [frames.first, error.detailed_message(highlight: STDERR.tty?)].compact.join(": ")
      [heading, *frames.drop(1).first(20).map { "\tfrom #{it}" }].join("\n")
    end

    # The names that may stand for the word at the end of `text`.
    def complete(text)
      word = text[/[[:word:]@$]*\z/]
      names = candidates(text.delete_suffix(word)).map(&:to_s)
      names.select { it.start_with?(word) && it.match?(/\A[[:word:]@$]/) }.uniq.sort
    rescue StandardError, ScriptError
      []
    end

    private

    def candidates(before)
      return members(before.sub(/&?\.\z/, ""), constants: false) if before.match?(/(?<!\.)\.\z/)
      return members(before.delete_suffix("::"), constants: true) if before.match?(/\w::\z/)
      main = @binding.receiver
      KEYWORDS + locals + main.methods + main.private_methods + main.instance_variables + global_variables + Object.constants
    end

    def members(receiver, constants:)
      name = receiver[VARIABLE]
      if name && @binding.eval("defined?(#{name})") != "method"
        object = @binding.eval(name)
        constants && Module === object ? object.constants + object.methods : object.methods
      else
        LITERALS.find { |pattern, _| pattern.match?(receiver) }&.last&.instance_methods || []
      end
    end
  end
end
