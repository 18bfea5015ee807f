require "stringio"

io = StringIO.new("один\r\nдва\n\n\n\nтри")
p io.gets(chomp: true), io.gets(1), io.gets(""), io.lineno, io.getc, io.read, io.gets, io.eof?

io = StringIO.new
io << "é" << 1
io.puts "a", [2, ["b\n"]]
io.print "x", :y
io.putc 33
io.pos += 2
io.write("ü".encode("ISO-8859-1"), nil, 3)
p io.string, io.string.valid_encoding?, io.string.ascii_only?

copy = io.dup
io.rewind
io.close
p copy.read(3), io.pos, (io.read rescue $!)

# The program may change the String behind the stream's back.
io = StringIO.new(text = +"abcdef")
io.read(5)
text.replace("x")
p io.read, io.getc, io.ungetc("!"), text, io.write("z"), text
text.freeze
p((io.write("no") rescue $!))

shouting = Class.new(StringIO) { def write(*texts) = super(*texts.map { it.to_s.upcase }) }.new
shouting.puts "a"
shouting << "b"
shouting.print "c"
p shouting.string
