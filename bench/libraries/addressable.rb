# frozen_string_literal: true

# Normalises and joins links as a crawler would, and expands and matches URI templates.
# gem: addressable
require "addressable/template"
require "addressable/uri"
require_relative "support/job"

sample = Sample.new
LINKS = Array.new(300) do
  host = sample.pick(["Example.COM:80", "bücher.example", "user:secret@example.org:8080", "[::1]"])
  "HTTP://#{host}/#{sample.word}/./%7e#{sample.identifier}/../#{sample.words(1..2)}?q=#{sample.word}&n=#{it}##{sample.word}"
end
TEMPLATE = Addressable::Template.new("https://{host}{/segments*}{?q,n}")

Job.run do
  LINKS.flat_map do |link|
    uri = Addressable::URI.parse(link).normalize
    sibling = uri.join("../index.html?page=2")
    expanded = TEMPLATE.expand(uri.query_values.merge("host" => "example.net", "segments" => uri.path.split("/").drop(1)))
    [uri, uri.display_uri, sibling, uri.route_to(sibling), expanded, TEMPLATE.extract(expanded).inspect]
  end.join("\n")
end
