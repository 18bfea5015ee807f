require "zlib"

def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

random = Random.new(1)
words = Array.new(300) { random.bytes(1 + it % 7) }
text = Array.new(3000) { words[random.rand(300)] }.join * 7
(-1..9).each { |level| p Zlib.deflate(text, level).then { [it.size, Zlib.crc32(it), Zlib.inflate(it) == text] } }
(0..4).each { p Zlib.adler32(Zlib::Deflate.new(6, -12, 4, it).deflate(text, Zlib::FINISH)) }
p Zlib::Inflate.new(47).inflate(Zlib::Deflate.new(6, 31).deflate("gzip", Zlib::FINISH))
p Zlib.crc32, Zlib.adler32, Zlib.crc32(nil, 5), Zlib.crc32("a", -1), Zlib.adler32("", 2**32 - 1), Zlib.crc_table.sum
p Zlib.crc32_combine(Zlib.crc32("a"), Zlib.crc32("bc"), 2), Zlib.adler32_combine(1, Zlib.adler32("bc"), 2)
Zlib.inflate(Zlib.deflate(text)) { p it.size }

deflate = Zlib::Deflate.new
deflate.set_dictionary("hello world")
copy = deflate.dup << "copy"
deflate << "hello"
packed = deflate.flush + deflate.deflate(" world", Zlib::FULL_FLUSH) + deflate.deflate("again", Zlib::FINISH)
p packed, copy.finish, deflate.total_in, deflate.total_out, deflate.adler, deflate.data_type, deflate.finished?
try { deflate << "late" }
try { Zlib.inflate(packed) }
inflate = Zlib::Inflate.new
inflate.add_dictionary("hello world")
p inflate.inflate(packed + "rest"), inflate.avail_in, inflate.flush_next_out
inflate.reset
p inflate.inflate(packed, buffer: buffer = +"old").equal?(buffer), buffer
inflate = Zlib::Inflate.new(-15)
p inflate.sync("junk"), inflate.sync("\0\0\xff\xff".b + packed[-11..]), inflate.sync_point?
try { inflate.inflate("") }

deflate = Zlib::Deflate.new(0)
deflate << "stored " * 9
deflate.params(9, Zlib::FILTERED)
p deflate.deflate("packed " * 9, Zlib::FINISH)
p deflate.close, deflate.closed?
try { deflate.close }
try { deflate.finish }
try { Zlib::Deflate.allocate << "a" }
try { Zlib::Deflate.new(10) }
try { Zlib::Inflate.new(99) }
try { Zlib::Deflate.new.deflate("a", 99) }
try { Zlib::Deflate.new.params(99, 0) }
try { Zlib::Inflate.new.set_dictionary("a") }
try { Zlib.deflate(nil) }
try { Zlib.inflate("") }
try { Zlib.crc32(1) }
small = Zlib.deflate("abcabcabc")
small.size.times do |index|
  try { Zlib.inflate(small[0, index]) }
  try { Zlib.inflate(small.dup.tap { it.setbyte(index, it.getbyte(index) ^ 0x55) }) }
end
try { Zlib.crc32_combine(1, 2, -1) }
