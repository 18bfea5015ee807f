def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

folder = File.join(ENV.fetch("TMPDIR", "/tmp"), "monoruby-files-#{$$}")
Dir.mkdir(folder)
Dir.chdir(folder) do
  show { [File.write("a.txt", "hello\n"), File.write("a.txt", "J", 0), File.write("a.txt", "more", mode: "a")] }
  show { [File.read("a.txt"), File.read("a.txt", 3, 1), File.binread("a.txt").encoding, File.size("a.txt")] }
  File.open("a.txt", "r+") do |file|
    show { [file.read(2), file.write("LL"), file.pos, file.gets, file.seek(-2, :END), file.read, file.rewind, file.read] }
  end
  File.write("long", "x" * 100_000 + "--" + "y" * 100_000)
  show { File.readlines("long", "--").map(&:size) }
  show { File.read("absent") }
  show { File.open("a.txt", "wx") }
  show { File.open("a.txt", "q") }
  show { File.open("a\0") }
  show { File.open(nil) }

  %w[lib lib/deep .hidden].each { Dir.mkdir(it) }
  %w[lib/b.rb lib/deep/c.rb .hidden/d.rb].each { File.write(it, "") }
  File.symlink("a.txt", "link")
  show { [Dir["**/*.rb"], Dir.glob("{lo,li}*"), Dir.glob("*/"), Dir.glob("*", base: "lib"), Dir.children("lib").sort] }
  show { [File.ftype("link"), File.file?("link"), File.directory?("lib"), File.size?("lib/b.rb"), File.exist?("no")] }
  show { File.utime(0, 1.5, "a.txt") && File.mtime("a.txt") }
  show { Dir.rmdir("lib") }
  show { File.rename("absent", "other") }
ensure
  Dir.glob("**/*", File::FNM_DOTMATCH).drop(1).reverse_each { File.ftype(it) == "directory" ? Dir.rmdir(it) : File.delete(it) }
  Dir.rmdir(folder)
end
