require "cgi/escape"
require "erb/escape"

operation "html_escape of plain text" do |size|
  text = ascii_text(size)
  measure { ERB::Escape.html_escape(text) }
end

operation "html_escape of markup" do |size|
  text = cycle_to(size, %(<a href="/fox">The quick fox</a> & a lazy dog ))
  measure { ERB::Escape.html_escape(text) }
end

operation "CGI.unescapeHTML" do |size|
  text = cycle_to(size, "&lt;b&gt;The quick fox&#33; ")
  measure { CGI.unescapeHTML(text) }
end

operation "CGI.escape" do |size|
  text = utf8_text(size)
  measure { CGI.escape(text) }
end

operation "CGI.unescape" do |size|
  text = CGI.escape(utf8_text(size))
  measure { CGI.unescape(text) }
end
