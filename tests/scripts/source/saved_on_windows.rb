# A byte order mark, and CRLF line ends.
text = <<~TEXT
  café
    two \
  three
TEXT
=begin
skipped
=end
p text, __ENCODING__, __LINE__, "a
b", %w[x
y], 1 + \
  2, DATA.read
__END__
kept
