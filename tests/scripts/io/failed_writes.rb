reader, writer = IO.pipe
reader.close
p((writer.write("lost") rescue $!))
writer.sync = false
p writer.write("buffered"), (writer.flush rescue $!), (writer.close rescue $!), writer.closed?

full = File.open("/dev/full", "w")
p full.write("buffered"), (full.flush rescue $!.class), (full.close rescue $!.class), full.closed?
p((File.write("/dev/full", "x" * 100_000) rescue $!.class))

# A child that never flushes still delivers its output.
reader, writer = IO.pipe
writer.sync = false
Process.wait(fork { writer.write("flushed at exit") })
writer.close
p reader.read
