path = "/tmp/monoruby-sized-#{$$}"
File.write(path, ("0".."9").to_a.join * 20_000)
File.open(path) do |file|
  p Array.new(20) { file.read(3) }.last, file.sysread(4), file.pos, file.sysseek(0, :CUR)
  buffer = +"é"
  p file.read(70_000, buffer).equal?(buffer), buffer.size, buffer.encoding, file.gets("5"), (file.sysread(1) rescue $!)
  p file.read.size, file.read, file.read(1), file.eof?
end
File.binwrite(path, "один\nдва\n".encode("UTF-16LE"))
p File.readlines(path, mode: "rb:UTF-16LE:UTF-8"), (File.open(path, "r:UTF-16LE") rescue $!)
File.write(path, "a\r\nb\r\n")
p File.read(path, mode: "rt")
File.delete(path)

# A read of a given length leaves the rest of a pipe to other processes.
reader, writer = IO.pipe
writer.write("mine theirs\n")
writer.close
p reader.read(5), IO.popen(["cat", {in: reader}], &:read)
