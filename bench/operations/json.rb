require "json"

documents = {
  records: ->(id) { {"id" => id, "name" => "user #{id}", "tags" => %w[a b], "active" => id.odd?, "parent" => nil} },
  floats: ->(id) { [id / 7.0, id * -0.25] },
  prose: ->(id) { "Thé quick 狐 fox, #{id} times,\njumps over a \"lazy\" dog that sleeps in the sun all day." }
}

documents.each do |kind, element|
  operation "parse #{kind}", sizes: [1, 1000] do |size|
    text = JSON.generate(Array.new(size, &element))
    measure { JSON.parse(text) }
  end

  operation "generate #{kind}", sizes: [1, 1000] do |size|
    document = Array.new(size, &element)
    measure { JSON.generate(document) }
  end
end

operation "parse with symbolize_names", sizes: [1, 1000] do |size|
  text = JSON.generate(Array.new(size, &documents[:records]))
  measure { JSON.parse(text, symbolize_names: true) }
end

operation "pretty_generate with Symbol keys", sizes: [1, 1000] do |size|
  document = Array.new(size, &documents[:records]).map { it.transform_keys(&:to_sym) }
  measure { JSON.pretty_generate(document) }
end
