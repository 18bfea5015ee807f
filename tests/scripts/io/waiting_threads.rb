def parked(&) = Thread.new(&).tap { Thread.pass until it.stop? }

# A reader waits for a writer that only runs meanwhile.
reader, writer = IO.pipe
thread = parked { [reader.gets, reader.read(3), reader.getc, reader.read] }
["li", "ne\nab", "c\xC3", "\xA9rest"].each do |piece|
  writer.write(piece)
  Thread.pass
end
writer.close
p thread.value

# A write that is larger than the pipe, on a descriptor that blocks and on one that does not.
[0, File::NONBLOCK].each do |flags|
  IO.pipe do |reader, writer|
    [reader, writer].each { it.fcntl(4, flags) }
    threads = %w[a b].map { |letter| Thread.new { writer.write(letter * 200_000) } }
    p reader.read(400_000).squeeze.chars.sort, threads.map(&:value)
  end
end

# Closing an IO ends the waits on it.
reader, writer = IO.pipe
thread = parked { reader.read rescue $! }
reader.close
p thread.value

reader, writer = IO.pipe
parked { reader.gets }.kill.join
writer.puts("still usable")
p reader.gets

reader.timeout = 0.01
p reader.timeout, (reader.read(1) rescue $!), reader.wait_readable(0), writer.wait(IO::WRITABLE, 0)

# Waiting for a child, and for a lock.
reader, writer = IO.pipe
child = spawn("read line; exit 3", in: reader)
thread = parked { Process.wait2(child)[1].exitstatus }
writer.puts
p thread.value, Process.detach(spawn("exit 4")).value.exitstatus

path = "/tmp/monoruby-waiting-#{$$}"
File.open(path, "w") do |first|
  first.flock(File::LOCK_EX)
  thread = parked { File.open(path) { it.flock(File::LOCK_EX) } }
  p thread.alive?, first.flock(File::LOCK_UN), thread.value
end
File.delete(path)

File.mkfifo(path)
thread = parked { File.read(path) }
File.write(path, "through a FIFO")
p thread.value
File.delete(path)
