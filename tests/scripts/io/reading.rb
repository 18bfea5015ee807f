def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

def piped(text)
  reader, writer = IO.pipe
  writer << text
  writer.close
  show { yield reader }
ensure
  reader.close
end

piped("a\r\nb\nc") { [it.gets(chomp: true), it.gets, $_, it.lineno, it.gets, it.gets, it.eof?] }
piped("\n\na\nb\n\n\nc") { it.readlines("") }
piped("one--two--") { it.each_line("--", chomp: true).to_a }
piped("éèx\n") { [it.gets(1), it.gets(nil, 3), it.read] }
piped("éa") { [it.getc, it.getbyte, it.getc, it.ungetc("è"), it.read(1), it.read(5), it.read(1), it.read, it.read(0)] }
piped("abc") { [it.readpartial(2), it.read(1, +"buffer"), it.readchar] }
piped("\xE9") { it.set_encoding("ISO-8859-1:UTF-8").read }
piped("") { it.read(-1) }
piped("") { it.each_line(0) {} }
piped("") { it.write("x") }
piped("") { it.close || it.gets }
show { IO.allocate.read }

IO.pipe do |reader, writer|
  show { [reader.read_nonblock(1, exception: false), IO.select([reader], nil, nil, 0)] }
  show { reader.read_nonblock(1) }
  reader.close
  show { writer.write("x") }
end
