require "time"

p Time.parse("2001-02-03 04:05:06.5 +0900"), Time.parse("4:05 pm", Time.utc(2001, 2, 3)), Time.strptime("981173106", "%s")
p Time.iso8601("2001-02-03T04:05:06Z").httpdate, Time.rfc2822("Sat, 3 Feb 2001 04:05:06 EST").to_date
p (Date.new(2001, 2, 3)..Date::Infinity.new).cover?(Date.new(3000))
