# Strings and regexps: fill in a template, escape it, then parse the result back.
TEMPLATE = "<li id=\"{{id}}\">{{name}} bought {{count}} of {{item}} & paid {{price}}</li>"
NAMES = %w[ada brian chiyo dmitri eve françois grace]
ITEMS = ["tea <green>", "rock & roll", "plain bread", "\"fresh\" fish", "crème brûlée"]
ESCAPES = { "<" => "&lt;", ">" => "&gt;", "&" => "&amp;", "\"" => "&quot;" }

def render(fields) = TEMPLATE.gsub(/\{\{(\w+)\}\}/) { fields[$1].to_s.gsub(/[<>&"]/, ESCAPES) }

def page(number)
  text = +"<ul>\n"
  100.times do |row|
    id = number * 100 + row
    price = "#{id % 97}.#{(id % 100).to_s.rjust(2, "0")}"
    name = NAMES[id % 7].capitalize
    fields = { "id" => id, "name" => name, "count" => row, "item" => ITEMS[id % 5], "price" => price }
    text << "  " << render(fields) << "\n"
  end
  text << "</ul>\n"
end

characters = cents = words = 0
1_500.times do |number|
  text = page(number)
  characters += text.size
  text.each_line do |line|
    next unless line.strip.start_with?("<li")

    cents += $1.to_i * 100 + $2.to_i if line =~ /paid (\d+)\.(\d+)/
    words += line.split(" ").count { |word| word.downcase == word }
  end
end
puts "characters: #{characters}", "cents: #{cents}", "lower-case words: #{words}"
