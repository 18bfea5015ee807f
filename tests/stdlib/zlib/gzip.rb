require "stringio"
require "zlib"

def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message}"
end

def reader(bytes, **options) = Zlib::GzipReader.new(StringIO.new(bytes), **options)

writer = Zlib::GzipWriter.new(StringIO.new("".b), 9)
writer.mtime, writer.orig_name, writer.comment = 1234, "name\0cut", "note"
writer.puts "één", [1, 2]
writer.flush
writer.print "\n\n", :a
writer.printf "%03d", 7
writer.putc 10
p writer.write("€nd", 1), writer.pos, writer.crc, writer.level
try { writer.comment = "late" }
p file = writer.finish.string
try { writer << "closed" }

gz = reader(file + "tail")
p [gz.mtime.to_i, gz.orig_name, gz.comment, gz.level, gz.os_code, gz.external_encoding]
p [gz.getc, gz.getbyte, gz.ungetbyte(0xc3), gz.gets, $_, gz.lineno, gz.pos, gz.read(2), gz.readpartial(2), gz.unused]
p [gz.ungetc("é"), gz.read, gz.eof?, gz.read, gz.read(1), gz.read(0), gz.gets, gz.unused]
try { gz.readchar }
try { gz.readpartial(1) }
try { gz.read(-1) }
gz = reader(file)
p gz.read(4), gz.rewind, gz.read(4)
[[], [nil], [""], ["n"], [1], [4], ["\n\n", 3], [nil, 6], [nil, -1]].each do |arguments|
  p reader(file).readlines(*arguments)
end
p reader(file).gets(0), reader(file).each_char.to_a, reader(file).each_byte.first(2)
p reader(file, encoding: "UTF-8:UTF-16LE").gets, reader(file, external_encoding: "BINARY").gets
p Zlib::GzipReader.zcat(StringIO.new(file * 2)).size, Zlib::GzipReader.wrap(StringIO.new(file), &:first)
p Zlib.gzip("abc")[8..], Zlib.gzip("", level: 1)[8..], Zlib.gunzip(file)

small = Zlib.gzip("abc").tap { it[4, 4] = "time" }
small.size.times do |index|
  [small[0, index], small.dup.tap { it.setbyte(index, it.getbyte(index) ^ 0x55) }].each do |broken|
    try { Zlib::GzipReader.wrap(StringIO.new(broken), &:read) }
  end
end
try { Zlib.gunzip(small[0..-3]) }
try { Zlib.gunzip(small[0..-11]) }
try { reader(small[0..-3]).read }
begin
  reader("plain text here")
rescue Zlib::GzipFile::Error => error
  p error
end
