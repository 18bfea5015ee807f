path = "/tmp/monoruby-directories-#{$$}"
Dir.mkdir(path)
%w[a b].each { File.write("#{path}/#{it}", "") }
Dir.open(path) do |folder|
  first, position, second = folder.read, folder.tell, folder.read
  p folder.seek(position).read == second, folder.rewind.read == first, folder.children.sort
  p Dir.fchdir(folder.fileno) { Dir.pwd == path }, Dir.glob("*", base: folder), folder.close, (folder.read rescue $!)
end
File.delete("#{path}/a", "#{path}/b")
Dir.rmdir(path)
