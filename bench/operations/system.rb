# In memory, because truncating a file on a disk takes far longer than either Ruby does, and varies.
def scratch_file = File.join("/dev/shm", "monoruby-operations-#{Process.pid}")

at_exit { File.delete(scratch_file) if File.exist?(scratch_file) }

operation "File.join", sizes: [10, 1000] do |size|
  names = words(size)
  measure { names.map { File.join("/usr/lib", it, "init.rb") } }
end

operation "File.basename, dirname and extname", sizes: [10, 1000] do |size|
  paths = words(size).map { "/usr/lib/#{it}.rb" }
  measure { paths.map { [File.basename(it), File.dirname(it), File.extname(it)] } }
end

operation "File.expand_path", sizes: [10, 1000] do |size|
  paths = words(size).map { "../lib/#{it}.rb" }
  measure { paths.map { File.expand_path(it, "/usr/share") } }
end

operation "writing lines" do |size|
  path, lines = scratch_file, words(size)
  measure { File.open(path, "w") { |file| lines.each { file.puts(it) } } }
end

operation "reading lines" do |size|
  File.write(path = scratch_file, words(size).join("\n"))
  measure do
    total = 0
    File.foreach(path) { total += it.size }
    total
  end
end

operation "File.read" do |size|
  File.write(path = scratch_file, words(size).join("\n"))
  measure { File.read(path) }
end

operation "ENV", sizes: [10, 1000] do |size|
  names = %w[PATH NO_SUCH_VARIABLE] * (size / 2)
  measure { names.count { ENV[it] } }
end
