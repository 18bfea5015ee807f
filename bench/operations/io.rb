require "stringio"

# An open file of this many lines, which has no name any more.
def scratch_file(lines = 0)
  path = "/tmp/monoruby-operations-#{$$}"
  File.open(path, "w+").tap do |file|
    File.delete(path)
    file.write(some_lines(lines))
    file.flush
  end
end

def some_lines(count) = "The quick brown fox jumps over the lazy dog\n" * count

{"IO" => ->(lines) { scratch_file(lines) }, "StringIO" => ->(lines) { StringIO.new(some_lines(lines)) }}.each do |kind, open|
  operation "#{kind}#gets" do |size|
    io = open[size]
    measure do
      io.rewind
      nil while io.gets
      io.lineno
    end
  end

  operation "#{kind}#each_line" do |size|
    io = open[size]
    measure do
      io.rewind
      bytes = 0
      io.each_line(chomp: true) { bytes += it.bytesize }
      bytes
    end
  end

  operation "#{kind}#read" do |size|
    io = open[size]
    measure do
      io.rewind
      io.read.bytesize
    end
  end

  operation "#{kind}#read(length)" do |size|
    io = open[size]
    measure do
      io.rewind
      nil while io.read(16)
      io.pos
    end
  end

  operation "#{kind}#getc" do |size|
    io = open[size / 10 + 1]
    measure do
      io.rewind
      nil while io.getc
      io.pos
    end
  end

  operation "#{kind}#write" do |size|
    io = open[0]
    measure do
      io.rewind
      size.times { io.write("a few words") }
      io.pos
    end
  end

  operation "#{kind}#puts" do |size|
    io = open[0]
    measure do
      io.rewind
      size.times { io.puts("a few words") }
      io.pos
    end
  end

  operation "#{kind}#print" do |size|
    io = open[0]
    measure do
      io.rewind
      size.times { io.print("number ", it) }
      io.pos
    end
  end
end

operation "StringIO.new and <<" do |size|
  measure do
    io = StringIO.new
    size.times { io << "a few words" }
    io.string.size
  end
end

operation "File.read" do |size|
  file = scratch_file(size)
  measure { File.read("/proc/self/fd/#{file.fileno}").bytesize }
end

# A real file would time the disk.
operation "File.write" do |size|
  text = some_lines(size)
  measure { File.write(File::NULL, text) }
end
