def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

time = Time.utc(2024, 2, 29, 13, 4, 5.25r)
show { [time, time.to_a, time.to_i, time.to_f, time.subsec, time.usec, time.iso8601(3)] }
show { [time + 86_400, time - 0.5, time - Time.utc(2024), time.round, time.ceil, time.floor(1)] }
show { [time <=> time + 1, time <=> 1, time == time.getlocal("+09:00"), time.hash == time.dup.hash, time.getlocal(-3661)] }
show { [Time.utc(2023, "feb", 30), Time.utc(-1, 12, 31, 24), Time.utc(10**12), Time.at(-1, 5, :millisecond, in: "Z")] }
show { [Time.new("2020-12-25 00:56:17.5 +09:00"), Time.new(2000, 1, 2, in: "E"), Time.at(1.1).utc] }
show { time.strftime("%c|%D|%F|%r|%v|%j|%U %W %G-%V-%u|%s|%L %6N %12N|%z %:z %::z %Z") }
show { time.strftime("%-d|%_5m|%010Y|%^a|%#p|%10B|%e|%l|%%|%Q") }
show { time.strftime("100%") }
show { [Time.utc(2021, 1, 3), Time.utc(2024, 12, 30)].map { it.strftime("%G-%V") } }
show { Time.utc(2000, 13) }
show { Time.utc(2000, 1, 1, 0, 60) }
show { time + time }
show { time + "1" }
show { time.getlocal("nowhere") }
show { time.getlocal(86_400) }

ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
show { [Time.local(2024, 1, 1), Time.local(2024, 7, 1)].map { [it, it.zone, it.dst?] } }
show { [Time.local(2024, 3, 10, 2, 30), Time.local(2024, 11, 3, 1, 30), Time.local(2024, 3, 10, 1, 30) + 3600] }
