module Kernel
  # Answers a question about one or two files, as the shell's `test` does.
  def test(command, *paths)
    command = Primitive.is_a(command, String) && !command.empty? ? command.b[0] : (Primitive.to_long(command) & 0xff).chr
    query = __file_query(command)
    raise ArgumentError, "unknown command '#{"\\" if "'\\".include?(command)}#{command}'" unless query
    Primitive.check_argument_count(paths.size + 1, *["-=<>".include?(command) ? 3 : 2] * 2)
    return File.stat(paths[0]).uid == Process.uid if command == "O" && File.exist?(paths[0])
    return File.__send__(query, *paths) unless "=<>".include?(command)
    paths.all? { File.exist?(it) } && File.mtime(paths[0]).__send__(query, File.mtime(paths[1]))
  end

  def __file_query(command)
    {
      "b" => :blockdev?, "c" => :chardev?, "d" => :directory?, "e" => :exist?, "f" => :file?, "g" => :setgid?,
      "G" => :grpowned?, "k" => :sticky?, "l" => :symlink?, "o" => :owned?, "O" => :owned?, "p" => :pipe?,
      "r" => :readable?, "R" => :readable_real?, "s" => :size?, "S" => :socket?, "u" => :setuid?,
      "w" => :writable?, "W" => :writable_real?, "x" => :executable?, "X" => :executable_real?, "z" => :zero?,
      "A" => :atime, "C" => :ctime, "M" => :mtime, "-" => :identical?, "=" => :==, "<" => :<, ">" => :>
    }[command]
  end
  module_function :test, :__file_query
end
