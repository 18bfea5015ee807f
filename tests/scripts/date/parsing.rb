require "date_core"

def show
  p yield
rescue StandardError => error
  p error
end

"kept" =~ /kept/
[
  "2001-02-03", "2001-02-03T04:05:06.789+09:00", "Sat Aug 28 21:45:09 JST 1999", "3rd Feb '01, 4:05 pm",
  "Feb 3 44 BC", "02/03/04", "3.2.2001", "H13.02.03", "3-Feb-2001", "2001-W05-6", "20010203T040506Z", "01034", "--02-03",
  "10h20m Eastern Daylight Time", "20010203040506.5[+9:JST]", "22nd 10", "é", ""
].each { p Date._parse(it).sort }
p $~
show { Date.parse("a" * 129) }
show { Date.parse("2001-02-30") }
show { Date.parse("1-2-3", false) }

{
  iso8601: %w[2001-02-03T04:05:06,5Z 2001W056 01-034 ---03 04:05 2001-2-3], rfc3339: ["2001-02-03 04:05:06-03:30", "2001"],
  xmlschema: %w[2001-02 --02-03Z], rfc2822: ["Sat, 3 Feb 51 04:05 EST"], jisx0301: %w[R01.05.01 2001-02-03],
  httpdate: ["Saturday, 03-Feb-01 04:05:06 GMT", "Sat Feb  3 04:05:06 2001"]
}.each { |standard, texts| texts.each { p Date.send(:"_#{standard}", it).sort } }

{
  "20010203" => "%Y%m%d", "69 12 p.m." => "%y %I %p", "2001 05 6" => "%G %V %u", "2001 04 Sat" => "%Y %U %a",
  "-1500 +9.5" => "%Q %z", "2001-02-03 23:59:60.25 CEST" => "%F %T.%N %Z", "2001 x" => "%Y", "2001-13" => "%Y-%m"
}.each do |text, format|
  p Date._strptime(text, format)
  show { DateTime.strptime(text, format) }
end
