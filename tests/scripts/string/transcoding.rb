require_relative "fixtures/show"

targets = %w[UTF-16LE UTF-32BE UTF-16 ISO-8859-1 Windows-1252 IBM437 EUC-JP Shift_JIS US-ASCII BINARY Emacs-Mule unknown]
["aé", "あ〜a", "€😀"].product(targets) do |string, target|
  show { string.encode(target).then { |converted| [converted.b, converted.encode("UTF-8")] } }
end
["a\xFF", "\xE3\x81", "\xE3a", "\xFF".b, tagged("\x81", "Windows-1252"), tagged("\xA1a", "EUC-JP")].each do |string|
  try(string, :encode, "UTF-16BE")
  try(string, :encode!, "ISO-8859-1", invalid: :replace, undef: :replace)
end
[{ xml: :attr }, { xml: :text }, { xml: 1 }, { undef: :replace, replace: "_" }, { replace: "_" }, { fallback: { "é" => "e" }, crlf_newline: true }, { fallback: proc { "é" } }].each do |options|
  try("<é'\"\r\n", :encode, "US-ASCII", **options)
end
%i[universal crlf cr lf].each { |newline| try("é\r\n\r\n\n\r", :encode, newline:) }
p(("aあ" * 50_000).then { |long| long.encode("ISO-2022-JP").encode("UTF-8") == long })
p Encoding::Converter.new("UTF-8", "UTF-16LE").convert("é" * 100_000).bytesize

converter = Encoding::Converter.new("EUC-JP", "ISO-8859-1")
source, destination = +"a\xA1b\xA4\xA2c\xA4", +""
4.times { p converter.primitive_convert(source, destination), converter.primitive_errinfo, converter.last_error }
p destination, converter, converter.convpath
converter = Encoding::Converter.new("UTF-8", "ISO-2022-JP")
p "aあ".bytes.map { |byte| converter.convert(byte.chr).b }, converter.finish.b

p Encoding.find("binary"), Encoding::SJIS.names, Encoding::UTF_16, Encoding::EucJP_ms.name, Encoding.list.size, __ENCODING__
show { Encoding.find("none") }
