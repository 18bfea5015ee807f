# frozen_string_literal: true

# Parses and evaluates a small language of settings, and explains a syntax error.
# gem: parslet
require "parslet"
require_relative "support/job"

class Settings < Parslet::Parser
  def token(text) = str(text) >> space

  rule(:space) { match[" \n"].repeat }
  rule(:name) { match["a-z_"].repeat(1).as(:name) >> space }
  rule(:number) { match["0-9"].repeat(1).as(:number) >> space }
  rule(:text) { str('"') >> (str('"').absent? >> any).repeat(1).as(:text) >> token('"') }
  rule(:list) { token("[") >> (value >> token(",").maybe).repeat.as(:list) >> token("]") }
  rule(:factor) { number | token("(") >> sum >> token(")") }
  rule(:operator) { match["-+*"].as(:operator) >> space }
  rule(:sum) { factor.as(:left) >> operator >> sum.as(:right) | factor }
  rule(:value) { text | list | sum }
  rule(:settings) { (name >> token("=") >> value.as(:value) >> token(";")).repeat }
  root :settings
end

EVALUATOR = Parslet::Transform.new do
  rule(number: simple(:digits)) { Integer(digits) }
  rule(text: simple(:text)) { text.to_s }
  rule(list: subtree(:items)) { items }
  rule(left: simple(:left), operator: simple(:operator), right: simple(:right)) { left.send(operator.to_s, right) }
  rule(name: simple(:name), value: subtree(:value)) { [name.to_s, name.line_and_column, value] }
end

sample = Sample.new
arithmetic = -> { "(#{sample.number(1..99)} + #{sample.number(1..99)}) * #{sample.number(1..9)}" }
SOURCE = Array.new(120) do
  "#{sample.identifier} = #{sample.pick([arithmetic.call, %("#{sample.title}"), "[1, #{arithmetic.call}, [2]]"])};\n"
end.join

Job.run do
  settings = EVALUATOR.apply(Settings.new.parse(SOURCE))
  Settings.new.value.parse("[1, (2 + ]")
rescue Parslet::ParseFailed => failure
  settings.inspect + failure.parse_failure_cause.ascii_tree
end
