require_relative "fixtures/show"

["hello World", "ßǆ éİ ΑΣ", "ﬁıIi", "ǅᾳა", "\xFF", "é\xFF".b, "éÿa".encode("ISO-8859-1"), "éa".encode("UTF-16LE")].each do |string|
  %i[upcase downcase! capitalize swapcase].product([[], [:ascii]]) { |method, options| try(string, method, *options) }
end
%i[upcase downcase capitalize swapcase].each { |method| try("iIıİ", method, :turkic) }
[[:fold], [:x], [:ascii, :turkic], [:turkic, :ascii], [:lithuanian, :turkic]].product(%i[upcase downcase]) { |options, method| try("ẞß", method, *options) }
[%w[a A], %w[a B], %w[é É], %w[ß ss], %w[_ A], ["a", 1], ["é", "é".b]].each { |left, right| p [left.casecmp(right), left.casecmp?(right)] }
["", "a", "Az", "zz99", "a9", "-9", "1.9", "a-9", "z!z", "Zz", "***", "\xFF".b, "\x7F", "é", "ん", "Ω", "a\xFF", "z".encode("UTF-16BE")].each { |string| try(string, :succ) }
%i[nfc nfd nfkc nfkd other].each { |form| show { "ẛ̣ﬁé".unicode_normalize(form).codepoints } }
