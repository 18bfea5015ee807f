paths = ["", ".", "..", "/", "//", "a", "a/", "a/.", "a/..", "../a", "/a//b/", "./a/../b", "/..", "a/b/../../.."]
paths.map { Pathname(it) }.each do |path|
  p [path, path.cleanpath, path.cleanpath(true), path.parent, *path.ascend].map(&:to_s) << path.root?
  p paths.map { (path + it).to_s }
  p paths.map { path.relative_path_from(it).to_s rescue $!.class }
end
p Pathname("a.tar.gz").sub_ext(".xz"), Pathname("a").join("b", "/c", "d"), %w[a.b a/b a].map { Pathname(it) }.sort
p Marshal.load(Marshal.dump(Pathname("é"))), Pathname("a/b").each_filename.to_a

folder = Pathname("/tmp/monoruby-pathname-#{$$}")
file = (folder / "a/b").mkpath / "c.txt"
p file.write("text"), file.read, file.size, folder.glob("**/*").map { it.relative_path_from(folder) }
p folder.children(false), file.ascend.first(4).each(&:delete).map(&:exist?)
