p Process.getrlimit(:NOFILE) == Process.getrlimit(Process::RLIMIT_NOFILE), (Process.getrlimit(:nofile) rescue $!)
p IO.popen(["sh", "-c", "ulimit -n"], rlimit_nofile: 40, &:read), (spawn("true", rlimit_nothing: 1) rescue $!)
Process.wait(fork do
  Process.setrlimit(:CORE, 0)
  before = Process.getpriority(Process::PRIO_PROCESS, 0)
  Process.setpriority(Process::PRIO_PROCESS, 0, 19)
  p Process.getrlimit("CORE"), before <= 19, Process.getpriority(Process::PRIO_PROCESS, 0)
end)
p Process::UID.rid == Process::Sys.getuid, Process::GID.eid == Process.egid, Process::UID.from_name("root")
p((Process::UID.from_name("no such user") rescue $!))

reader, writer = IO.pipe
Process.wait(fork do
  session = Process.getsid
  Process.daemon(false, true)
  writer.puts [Dir.pwd, Process.getsid != session, Process.getsid != $$].inspect
end)
writer.close
puts reader.read
p IO.popen("-") { |io| io ? io.read : print("from the child") }
