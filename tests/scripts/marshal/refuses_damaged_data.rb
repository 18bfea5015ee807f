require "stringio"

def attempt
  p yield
rescue StandardError, SystemStackError => error
  p error.class
end

whole = Marshal.dump([1.5, "é", {a: 2**70}, /x/, 1..2, Time.utc(2000), Rational(1, 2)])
p((0...whole.size).map { Marshal.load(whole[0, it]) rescue $!.class }.uniq)

["\x05\x000", "\x04\b?", "\x04\b@\x06", "\x04\b;\x00", "\x04\bc\tNope", "\x04\bc\vKernel", "\x04\bm\vString",
 "\x04\bo:\nArray\x00", "\x04\bC:\vString[\x00", "\x04\bU:\vObject0", "\x04\bu:\vObject\x00", "\x04\bS:\vObject\x00",
 "\x04\bU:\rRational[\ai\x06i\x00", "\x04\bI[\x00\x06:\x06ET", "\x04\b\"\x04\xff\xff\xff\x3fa"].each do |data|
  attempt { Marshal.load(data) }
end
attempt { Marshal.load(StringIO.new("\x04\b\"\x02\xff\xffa")) }
attempt { Marshal.load(StringIO.new("")) }
attempt { Marshal.load("\x04\b#{"[\x06" * 1_000_000}0") }
attempt { Marshal.dump(1_000_000.times.inject([]) { |inner, _| [inner] }) }

[proc {}, $stdout, Class.new, Mutex.new, StringIO.new, Hash.new {}, Object.new.tap { def it.x = 1 }].each do |object|
  attempt { Marshal.dump(object) }
end
attempt { Marshal.dump([[1]], 2) }
