require "stringio"
require "yaml"

class Printer < Psych::Handler
  (EVENTS + %i[event_location]).each { |name| define_method(name) { |*arguments| p [name, *arguments] } }
end

def try
  p yield
rescue Psych::SyntaxError => error
  p [error.message, error.line, error.column, error.offset, error.problem, error.context]
rescue => error
  puts "#{error.class}: #{error.message}"
end

Psych::Parser.new(Printer.new).parse(<<~YAML)
  %YAML 1.1
  %TAG !e! tag:example.com,2000:
  --- !e!top
  é: &a [1, 'two', "3\\n"]
  ? {k: *a}
  : |+
    text
  ...
YAML

["a: [", "a: b: c", "\t- x", "- 'open", "a: \x01", "a: \xff", "*", "%YAML 9.9\n---", "!x!y z", "\"\\q\""].each do |text|
  try { YAML.load(text, filename: "bad.yml") }
end
text = "é: [1, 2.5, :b, ~, 2020-01-02]"
[text.encode("UTF-16LE"), text.encode("ISO-8859-1"), text.b, StringIO.new(text)].each { |source| try { YAML.unsafe_load(source) } }
p YAML.load(StringIO.new("- #{"é" * 20_000}\n" * 2)).map(&:size), YAML.load_stream("--- 1\n--- 2")

try { YAML.load(Class.new(StringIO) { def read(_size) = raise(IOError, "broken") }.new) }
try { YAML.load(1) }
try { YAML.unsafe_load("!ruby/exception:KeyError\nmessage: lost") }
try { YAML.unsafe_load("!ruby/object:Missing::Inner {}") }
try { YAML.unsafe_load("!ruby/class 'File::String'") }
try { YAML.unsafe_load("!ruby/class 'Float::NAN'") }
try { YAML.unsafe_load("!ruby/class 'File::Stat'") }
