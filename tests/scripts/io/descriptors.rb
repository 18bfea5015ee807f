require "fcntl"

reader, writer = IO.pipe
writer << "abc"
waiting = +""
p reader.ioctl(0x541B, waiting), waiting.unpack1("i"), reader.fcntl(Fcntl::F_GETFD)

# A program that cannot start is reported, even if its descriptors take the numbers that are free.
p system("monoruby-no-such-program", (3..20).to_h { [it, STDERR] })
p system("echo to seven >&7", 7 => writer), reader.gets

# `p` shows at once, though its process never flushes.
Process.wait(fork do
  $stdout = writer.tap { it.sync = false }
  p :shown
  exit!
end)
p reader.gets

copy = writer.dup
File.open(File::NULL, "w") { p copy.reopen(it).class, copy.path, copy.write("dropped") }
