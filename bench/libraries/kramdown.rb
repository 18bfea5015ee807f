# frozen_string_literal: true

# Converts a long Markdown article to HTML and to LaTeX.
# gem: kramdown
require "kramdown"
require_relative "support/job"

sample = Sample.new
ARTICLE = "* contents\n{:toc}\n\n" + Array.new(50) do |index|
  <<~MARKDOWN
    ## #{sample.title}

    #{sample.paragraph { sample.pick(["**#{it}**", "*#{it}*", "`#{it}`", "[#{it}](/page/#{index})", %("#{it}" --)]) }}[^#{index}]

    > #{sample.paragraph}
    {: .aside}

    1. #{sample.sentence}
       * #{sample.sentence}
    2. #{sample.sentence} &copy; <span class="x">#{sample.word}</span>

    ~~~ ruby
    puts "#{sample.word}" if a < b
    ~~~

    | Item | Count |
    |:-----|------:|
    #{Array.new(3) { "| #{sample.title} | #{sample.number(1..999)} |" }.join("\n")}

    [^#{index}]: #{sample.sentence}

  MARKDOWN
end.join

Job.run do
  document = Kramdown::Document.new(ARTICLE, syntax_highlighter: nil)
  document.to_html + document.to_latex
end
