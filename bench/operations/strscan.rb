require "strscan"

{ascii: :ascii_text, utf8: :utf8_text}.each do |kind, sample|
  operation "tokens of #{kind}" do |size|
    scanner = StringScanner.new(send(sample, size))
    measure do
      scanner.reset
      scanner.skip(/\s+/) || scanner.scan(/\d+/) || scanner.scan(/[a-zA-Z_]\w*/) || scanner.getch until scanner.eos?
      scanner.pos
    end
  end
end

operation "scan that fails" do |size|
  scanner = StringScanner.new(ascii_text(size))
  measure { scanner.scan(/\d+|"/) }
end

operation "skip of a String" do |size|
  scanner = StringScanner.new(ascii_text(size))
  measure { scanner.reset.skip("The") }
end

operation "scan_until with captures" do |size|
  scanner = StringScanner.new(ascii_text(size))
  measure do
    scanner.reset
    last = scanner[1] while scanner.scan_until(/(\w+),/)
    last
  end
end

operation "scan_byte" do |size|
  scanner = StringScanner.new(ascii_text(size))
  measure do
    scanner.reset
    nil while scanner.scan_byte
  end
end
