require "cgi/escape.so"
require "erb/escape"

plain = "nothing to do"
p ERB::Escape.html_escape(plain).equal?(plain), CGI.escapeHTML(plain).equal?(plain)
p ERB::Escape.html_escape(%(<a href="é">'&'</a>)), ERB::Escape.html_escape(nil), CGI.escapeHTML("\xff<")
p(%w[&lt;&apos; &#65;&#X41; &#0000000000065; &#233; &#xD800; &#x110000; &#x; &&amp; &#65 &nbsp;].map { CGI.unescapeHTML(it) })
p(%w[ISO-8859-1 US-ASCII].map { CGI.unescapeHTML("&#233;".encode(it)).bytes })
p CGI.escape("a b/é*~"), CGI.escapeURIComponent("a b+")
p CGI.unescape("a+b%C3%A9%4%zz", "UTF-8"), CGI.unescapeURIComponent("a+%20", "UTF-8")
p CGI.unescape("%ff".b, "UTF-8").encoding
