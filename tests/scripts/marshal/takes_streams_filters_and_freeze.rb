require "stringio"

stream = StringIO.new
p Marshal.dump([1, "a"], stream).equal?(stream)
Marshal.dump(:second, stream, 1)
stream.rewind
p Marshal.load(stream), Marshal.load(stream), stream.eof?

p Marshal.load(Marshal.dump([1, [2]]), ->(value) { value.is_a?(Integer) ? value * 10 : value })

frozen = Marshal.load(Marshal.dump([+"a", +"a", Object.new, String]), freeze: true)
p frozen.frozen?, frozen.map(&:frozen?), frozen[0].equal?(frozen[1])
