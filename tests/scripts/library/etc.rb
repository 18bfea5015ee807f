p defined?(Etc), require("etc")

root = Etc.getpwuid(0)
p root.name, root.uid, Etc.getpwnam("root") == root, Etc::Passwd.include?(root)
p Etc.getgrnam(Etc.getgrgid(0).name).gid, Etc::Group.members, Etc.getgrgid(0).mem.class
p Etc.uname.keys, Etc.uname[:sysname], Etc.nprocessors >= 1
p Etc.sysconf(Etc::SC_PAGESIZE) % 4096, Etc.confstr(Etc::CS_PATH).include?("/bin")
IO.pipe { |reader, _| p reader.pathconf(Etc::PC_PIPE_BUF) }

[-> { Etc.getpwnam("no such user") }, -> { Etc.getgrgid("0") }, -> { Etc.sysconf(-1) },
 -> { Etc.passwd { Etc.passwd {} } }].each do |call|
  call.()
rescue => error
  p error
end
