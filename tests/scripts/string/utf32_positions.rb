# Positions in UTF-32 are found by arithmetic. A cut-off last character still counts as one.
whole = "aé😀z".encode("UTF-32LE")
[whole, whole.byteslice(0, 14)].each do |text|
  p text.size, (0..5).map { text[it]&.bytes }, [3, 5].map { text[it, 2]&.bytesize }, text[-2, 9].bytesize
end
p whole.index("😀".encode("UTF-32LE"))
