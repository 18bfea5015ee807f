# frozen_string_literal: true

# Draws a chart, encodes it with each filter, decodes it again and transforms it.
# gem: chunky_png
require "chunky_png"
require_relative "support/job"

def draw
  sample, image = Sample.new, ChunkyPNG::Image.new(160, 120, ChunkyPNG::Color::WHITE)
  30.times do |index|
    colour = ChunkyPNG::Color.rgba(*Array.new(3) { sample.number(0..255) }, 160)
    image.rect(index * 5, sample.number(10..110), index * 5 + 4, 119, ChunkyPNG::Color::BLACK, colour)
    image.circle(sample.number(0..159), sample.number(0..119), sample.number(3..15), colour, colour)
    image.line(0, sample.number(0..119), 159, sample.number(0..119), colour)
  end
  image.metadata["Title"] = sample.identifier
  image
end

# Compressors may differ in their bytes, so the result holds the decoded pixels.
Job.run do
  image = draw
  filters = [ChunkyPNG::FILTER_SUB, ChunkyPNG::FILTER_AVERAGE, ChunkyPNG::FILTER_PAETH]
  copies = filters.map { ChunkyPNG::Image.from_blob(image.to_blob(filtering: it, interlace: it == filters.first)) }
  thumbnail = copies.last.resample_bilinear(60, 45).rotate_left.grayscale
  [*copies, image.compose(thumbnail, 10, 10)].map(&:to_rgba_stream).join + copies.first.metadata.inspect
end
