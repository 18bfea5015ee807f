require_relative "fixtures/show"

["", " \t\0a b\0\n ", "é \r\n", "a\r", "a\n\r\n\n", "\xFF ", " é\n".encode("UTF-16BE")].each do |string|
  %i[strip lstrip! rstrip chomp chomp! chop].each { |method| try(string, method) }
  try(string, :chomp, "")
end
[["a-c"], ["a-z", "^b"], ["é"]].product(%i[strip lstrip rstrip!]) { |selectors, method| try("abéxcaé", method, *selectors) }
["é", "\xC3", "\xA9", "", "éaé!", nil].product(%i[delete_prefix delete_suffix! chomp end_with?]) { |part, method| try("éaé", method, part) }
