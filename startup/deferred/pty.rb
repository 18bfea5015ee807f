module PTY
  class ChildExited < RuntimeError
    def status = @status
    private def __blame(status) = tap { @status = status }
  end

  def self.open
    master, slave = __open_pair
    return [master, slave] unless block_given?
    begin
      yield [master, slave]
    ensure
      master.close
      slave.close
    end
  end

  def self.check(process, raises = false)
    status = Process::Status.wait(process, Process::WNOHANG | Process::WUNTRACED)
    return if status.nil? || status.pid < 0
    return status unless raises
    change = status.signaled? ? "signaled" : status.stopped? ? "stopped" : "exited"
    raise ChildExited.new("pty - #{change}: #{status.pid}").__send__(:__blame, status)
  end

  # Gives a reader and a writer for the program's terminal, and its process id.
  def spawn(*command)
    command = [ENV["SHELL"] || "/bin/sh"] if command.empty?
    master, slave = PTY.open
    begin
      options = command.size > 1 && Primitive.is_a(command.last, Hash) ? command.pop : {}
      command << {in: slave, out: slave, err: slave}.merge(options)
      child = Process.__send__(:__start, false, command, {session: true})
      reader, writer = %w[r w].map { File.for_fd(Primitive.io_duplicate(master.fileno, 3), it, path: slave.path) }
    ensure
      master.close
      slave.close
    end
    writer.sync = true
    return [reader, writer, child] unless block_given?
    begin
      yield [reader, writer, child]
      nil
    ensure
      Process.detach(child) unless Process::Status.wait(child, Process::WNOHANG)
    end
  end
  alias getpty spawn
  module_function :spawn, :getpty

  def self.__open_pair
    flags = File::RDWR | File::NOCTTY
    opener = File.open("/dev/ptmx", flags)
    path = Primitive.pty_unlock(opener)
    master = IO.for_fd(Primitive.io_duplicate(opener.fileno, 3), flags, path: "masterpty:#{path}")
    [master, File.open(path, flags)].each { it.sync = true }
  ensure
    opener&.close
  end
  private_class_method :__open_pair
end
