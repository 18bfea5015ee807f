require "date_core"

def show
  p yield
rescue StandardError => error
  p error
end

# The reform dropped ten days in Italy and eleven in England.
[Date::ITALY, Date::ENGLAND, Date::JULIAN, Date::GREGORIAN].each do |start|
  [[1582, 10, 4], [1582, 10, 10], [1582, 10, -17], [1752, 9, 14], [1700, 2, 29], [-4713, -1, -1]].each do |civil|
    show do
      date = Date.new(*civil, start)
      [date.jd, date.succ.to_s, (date >> 1).to_s, date.yday, date.cwyear, date.cweek, date.wday, date.leap?]
    end
  end
end
show { Date.new(1582, 9, 10) >> 1 }
show { [Date.ordinal(1582, -1), Date.commercial(2020, -1, -1), Date.valid_commercial?(2021, 53, 1)] }
show { (Date.new(10**20, 3, 1) - 1).then { [it.jd, it.year, it.day] } }
show { Date.new(2001, "2") }
show { Date.new(2001, 2, 3).step(Date.new(2001, 1, 20), -7).map(&:day) }

moment = DateTime.new(2001, 2, 3, 4, 5, 6.5, "+09:00")
p moment, moment + 0.1234567, moment - Rational(1, 7), moment - Date.new(2000), moment.new_offset(-0.25), moment.to_time
p moment === moment.to_date, moment <=> moment.ajd, {moment => 1}[moment.dup], DateTime.new(2001, 2, 3, 24)
show { DateTime.new(2001, 2, 3, 4.5, 6) }
p Time.utc(1500).to_date, Time.new(2001, 2, 3, 23, 0, 0.25r, "-05:00").to_datetime

p Marshal.dump(moment), Marshal.load(Marshal.dump(Date.new(-5000, 1, 1, Date::GREGORIAN)))
p Date.allocate.tap { it.marshal_load([Rational(4_903_887, 2), 0, Date::ITALY]) }
p moment.strftime("%+|%Q|%s|%-z|%:::z|%10A|%6N|%G-%V|%:10z|%"), moment.jisx0301(3), moment.httpdate, moment.rfc2822
