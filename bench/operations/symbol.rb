operation "to_s" do |size|
  symbol = ("a" * size).to_sym
  measure { symbol.to_s }
end

operation "name" do |size|
  symbol = ("a" * size).to_sym
  measure { symbol.name }
end

operation "size" do |size|
  symbol = ("a" * size).to_sym
  measure { symbol.size }
end

operation "<=>" do |size|
  one, other = :"#{"a" * size}b", :"#{"a" * size}c"
  measure { one <=> other }
end

operation "inspect" do |size|
  symbol = ("a" * size).to_sym
  measure { symbol.inspect }
end

operation "end_with?" do |size|
  symbol = :"#{"a" * size}="
  measure { symbol.end_with?("=") }
end

operation "interpolated" do |size|
  name = "a" * size
  measure { :"@#{name}" }
end
