require "time"

date = Date.new(2001, 2, 3)
later = Date.new(2024, 2, 29)
moment = DateTime.new(2001, 2, 3, 4, 5, 6, "+09:00")

{
  "new" => -> { Date.new(2001, 2, 3) },
  "+" => -> { date + 40 },
  ">>" => -> { date >> 13 },
  "-" => -> { later - date },
  "<=>" => -> { date <=> later },
  "cweek" => -> { date.cweek },
  "a month's range" => -> { (date..date + 30).count(&:sunday?) },
  "to_s" => -> { date.to_s },
  "strftime" => -> { date.strftime("%a %d %B %Y") },
  "strptime" => -> { Date.strptime("03/02/2001", "%d/%m/%Y") },
  "iso8601" => -> { Date.iso8601("2001-02-03") },
  "parse of a timestamp" => -> { Date.parse("2001-02-03") },
  "parse of free text" => -> { DateTime.parse("Sat, 3rd Feb 2001 4:05 pm EST") },
  "DateTime.new" => -> { DateTime.new(2001, 2, 3, 4, 5, 6) },
  "DateTime#+" => -> { moment + Rational(1, 24) },
  "DateTime#iso8601" => -> { moment.iso8601 },
  "Time.parse" => -> { Time.parse("2001-02-03 04:05:06 +0900") }
}.each do |name, work|
  operation(name, sizes: [1, 1]) { measure { work.call } }
end
