p defined?(StringIO), require("stringio"), require("stringio")

def attempt
  p yield
rescue => error
  p error
end

io = StringIO.new(+"één\r\ntwo\n\n\nthree")
p io.gets(chomp: true), $_, io.gets(""), io.lineno, io.getc, io.read(2), io.read, io.read(1), io.eof?
io.rewind
p io.gets(1), io.readlines("e", 4), io.pread(3, 7)
io.seek(2, IO::SEEK_END)
io << 1 << :é
io.puts [1, [2]], nil
io.printf("%03d", 7)
p io.string, io.string.encoding

io = StringIO.new(+"abc")
io.getc
io.ungetc("xyz")
p io.string, io.dup.getbyte, io.pos, io.truncate(2), io.each_char.to_a
p StringIO.open(+"old", "a") { it.write("er", 1) && it.string }, StringIO.new(+"old", "w").string

$stdout = captured = StringIO.new
puts "a"
print 1, 2
p :b
$stdout = STDOUT
p captured.string

attempt { StringIO.new("a".freeze).write("b") }
attempt { StringIO.new("a".freeze, "w") }
attempt { StringIO.new(+"a", "w").read }
attempt { StringIO.new.readline }
attempt { StringIO.new.read(-1) }
attempt { StringIO.new.seek(-1) }
attempt { StringIO.new.each_line(0) {} }
attempt { StringIO.new(+"a", "w").close_read }
attempt { StringIO.new.tap(&:close).close_read }
attempt { StringIO.new.sysread }
