def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

["", "/", "a", "/a", "a//b/", "/a/b.tar.gz", ".profile", "a/.b.c", "a."].each do |name|
  p [name, File.dirname(name), File.basename(name), File.basename(name, ".*"), File.extname(name)]
end
show { [File.join, File.join("a", "b"), File.join("a//", "/b"), File.join("a", ["b", ["c"]], ""), File.dirname("/a/b/c", 2)] }
show { [File.expand_path("../x/./y", "/a/b"), File.expand_path("/.."), File.absolute_path("~", "/a")] }
show { File.join("a", 1) }
show { File.dirname("a", -1) }

[["*.rb", "a/b.rb"], ["*", ".a"], ["[^a-c]?", "dé"], ["\\*", "*"], ["**/c", "a/b/c"], ["{a,b{c,d}}", "bd"], ["A", "a"]].each do |pair|
  p [0, File::FNM_PATHNAME, File::FNM_DOTMATCH, File::FNM_EXTGLOB, File::FNM_CASEFOLD].map { File.fnmatch?(*pair, it) }
end
p File.fnmatch?("*a" * 30 + "b", "a" * 100)
