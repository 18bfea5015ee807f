ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
summer, winter = Time.at(1_720_000_000), Time.at(1_700_000_000.25)
p summer, winter, summer.zone, summer.dst?, winter.dst?, summer + 86_400 * 180, summer.getutc, winter.getlocal("-0330")
ENV["TZ"] = "JST-9"
p Time.at(0), Time.new(2024, 2, 29, 23, 59, 60), summer.utc_offset

p Time.at(2**62).utc.to_a, Time.at(-2**62).utc.to_a, Time.utc(10**25, 3, 1).then { [it.year, it.yday, it.wday] }
p Time.utc(2300, 1, 1) + 0.5, Time.at(-1, 1, :nsec).utc, Time.at(1/3r).utc, Time.at(0, in: 1/2r).utc_offset
p Time.at(1, 120, :millisecond).utc.then { [it.iso8601(1), it.iso8601(12), it.strftime("%3N %-d %_5Y %06Y")] }
p Time.utc(-5).strftime("%Y %_6Y %06Y %-Y")

%w[+09 -0930 +09:30:15 +093015 A Y Z -00:00 J +9 +09: +0960 +09:3015 +0930:15 +24:00 +09:30:15:00].each do |zone|
  p [zone, (Time.at(0, in: zone).then { it.utc? ? :utc : it.utc_offset } rescue $!.class)]
end
