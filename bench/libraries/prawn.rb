# frozen_string_literal: true

# Typesets a report of several pages, with wrapped and styled text, columns and a chart, as a PDF.
# gem: prawn
require "prawn"
require_relative "support/job"

Prawn::Fonts::AFM.hide_m17n_warning = true
sample = Sample.new
CHAPTERS = Array.new(8) do
  [sample.title, Array.new(4) { sample.paragraph { "<b>#{it}</b>" } }, Array.new(12) { sample.number(10..90) }]
end

Job.run do
  pdf = Prawn::Document.new(page_size: "A4", skip_page_creation: true, info: {Title: "Report"})
  CHAPTERS.each do |title, paragraphs, heights|
    pdf.start_new_page
    pdf.outline.page(title:, destination: pdf.page_number)
    pdf.font("Times-Roman", style: :bold) { pdf.text(title, size: 20) }
    pdf.column_box([0, pdf.cursor], columns: 2, width: pdf.bounds.width, height: 400) do
      paragraphs.each { pdf.text(it, inline_format: true, align: :justify, indent_paragraphs: 12) }
    end
    heights.each_with_index { |height, index| pdf.fill_rounded_rectangle([index * 30, 40 + height], 22, height, 3) }
  end
  pdf.number_pages("<page> of <total>", at: [0, 0], align: :right)
  pdf.render
end
