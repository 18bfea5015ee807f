# frozen_string_literal: true

# Highlights Ruby, JSON, SQL and HTML, for the web and for a terminal.
# gem: rouge
require "json"
require "rouge"
require_relative "support/job"

sample = Sample.new
SOURCES = {
  "ruby" => sample.ruby_source(10),
  "json" => JSON.pretty_generate(sample.orders(30)),
  "sql" => Array.new(60) { "SELECT #{sample.identifier}, COUNT(*) FROM orders WHERE note LIKE '#{sample.word}%' GROUP BY 1;\n" }.join,
  "html" => Array.new(40) { %(<p class="#{sample.word}">#{sample.sentence}</p><script>let n = f(#{it}) / 2;</script>\n) }.join
}.freeze

Job.run do
  formatters = [Rouge::Formatters::HTMLTable.new(Rouge::Formatters::HTML.new), Rouge::Formatters::Terminal256.new]
  SOURCES.flat_map { |language, text| formatters.map { it.format(Rouge::Lexer.find(language).lex(text)) } }.join
end
