Warning[:experimental] = false
buffer = IO::Buffer.new(24)
p buffer.set_values(%i[U16 s32 f64], 0, [258, -2, 1.5]), buffer.get_values(%i[u16 u32 f64 S8], 0)
p buffer.set_value(:u64, 16, 2**64 - 1), buffer.get_value(:s64, 16), buffer.values(:U64)
puts buffer.hexdump
slice = buffer.slice(2, 4)
slice.set_string("ruby")
p buffer.get_string(0, 7), (slice ^ IO::Buffer.for(" ")).get_string, (slice.get_value(:u64, 0) rescue $!)
buffer.resize(4)
p slice.valid?, (slice.get_string rescue $!), (buffer.locked { buffer.free } rescue $!)
p IO::Buffer.string(5) { it.clear(46).set_string("hi", 1) }, (IO::Buffer.for("fixed").clear(0) rescue $!)

path = "/tmp/monoruby-buffer-#{$$}"
File.open(path, "w+") do |file|
  file.syswrite("mapped file")
  mapped = IO::Buffer.map(file)
  mapped.set_string("M")
  copy = IO::Buffer.new(4)
  p File.read(path), copy.pread(file, 7), copy.get_string, mapped.free.null?
end
File.delete(path)
