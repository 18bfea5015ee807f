# frozen_string_literal: true

# Converts a manual with lists, tables, listings and cross references to HTML and to DocBook.
# gem: asciidoctor
require "asciidoctor"
require_relative "support/job"

sample = Sample.new
SECTIONS = Array.new(60) do |index|
  <<~ADOC
    [#part#{index}]
    == #{sample.title}

    #{sample.paragraph { sample.pick(["*#{it}*", "_#{it}_", "`#{it}`", "https://example.com[#{it}]", "footnote:[#{it}]"]) }}
    See <<part#{sample.number(0...60)}>> for {product} -- it's (C) us.

    NOTE: #{sample.sentence}

    . #{sample.sentence}
    ** #{sample.sentence}
    . #{sample.sentence}

    [source,ruby]
    ----
    puts "#{sample.word}" if a < b # <1>
    ----
    <1> #{sample.sentence}

    [cols="2,>1",options="header"]
    |===
    #{Array.new(4) { "|#{sample.title} |#{sample.number(1..999)}" }.join("\n")}
    |===
  ADOC
end
MANUAL = "= Manual\n:product: Lantern\n:toc:\n:sectnums:\n\n#{SECTIONS.join("\n")}"

Job.run { %w[html5 docbook5].map { Asciidoctor.convert(MANUAL, backend: it) }.join }
