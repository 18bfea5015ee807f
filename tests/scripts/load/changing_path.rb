# What is known about the load path never hides a change to it or to its folders.
root = "#{ENV.fetch("TMPDIR", "/tmp")}/changing-path-#{$$}"
folders = [root, "#{root}/gems", "#{root}/gems/one", "#{root}/two"].each { Dir.mkdir(it) }
write = ->(name) { File.write("#{root}/#{name}.rb", "puts #{name.inspect}") }
def try(name)
  p require(name)
rescue LoadError => error
  p error.path
end

begin
  $LOAD_PATH.push("#{root}/gems/one", "#{root}/two")
  try "late"
  write.call("gems/one/late")
  2.times { try "late" }
  write.call("two/other")
  $LOAD_PATH.pop
  try "other"
  $LOAD_PATH << "two"
  Dir.chdir(root) { try "other" }
  $LOADED_FEATURES.pop
  $LOAD_PATH[-1] = "#{root}/two"
  try "other"
ensure
  File.delete(*Dir["#{root}/**/*.rb"])
  folders.reverse_each { Dir.rmdir(it) }
end
