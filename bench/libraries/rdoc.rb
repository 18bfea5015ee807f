# frozen_string_literal: true

# Reads the comments of a Ruby source file, and renders them and a guide as HTML and as text.
require "rdoc/rdoc"
require_relative "support/job"

sample = Sample.new
SOURCE = sample.ruby_source(20)
GUIDE = Array.new(25) do
  "== #{sample.title}\n\n#{sample.paragraph { "<b>#{it}</b>" }}\n\n* #{sample.sentence}\n* {#{sample.title}}[https://example.com]\n\n" \
    "[#{sample.word}] #{sample.sentence}\n\n  total = items.sum { |item| item * #{sample.number(2..9)} }\n\n"
end.join

Job.run do
  options = RDoc::Options.new
  store = RDoc::Store.new(options)
  file = store.add_file("shop.rb")
  RDoc::Parser::Ruby.new(file, SOURCE.dup, options, RDoc::Stats.new(store, 1, 0)).scan
  store.complete(:public)
  html = RDoc::Markup::ToHtml.new(options)
  pages = store.all_classes.sort.flat_map do |type|
    [type.full_name, *type.method_list.map { "#{it.name}#{it.params} #{html.convert(it.comment.text)} #{it.markup_code}" }]
  end
  [*pages, html.convert(GUIDE), RDoc::Markup::ToRdoc.new.convert(GUIDE)].join("\n")
end
