require "yaml"

begin
  YAML.load("- " * 40_000 + "end")
rescue SystemStackError
  puts "raised"
end
