["café", "が ぱ", "ǖ", "≠ Ω", "plain"].each do |text|
  apple = text.encode("UTF8-MAC")
  p apple.codepoints, apple.encode("UTF-8") == text
end
p "e\u0301".dup.force_encoding("UTF8-MAC").encode("ISO-8859-1").bytes
