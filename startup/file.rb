class File
  class << self
    alias empty? zero?

    def ftype(path) = lstat(path).ftype
    def utime(accessed, modified, *paths) = Primitive.file_set_times(__timestamps(accessed, modified), true, *paths)
    def lutime(accessed, modified, *paths) = Primitive.file_set_times(__timestamps(accessed, modified), false, *paths)

    private

    def __timestamps(*times) = times.map { it.nil? ? Time.now : Time.at(it) }.flat_map { [it.to_i, it.nsec] }
  end

  def size = stat.size

  def lstat
    fileno
    File.lstat(@path)
  end

  class Stat
    def symlink? = ftype == "link"
    def readable? = __permits(4, Process.euid)
    def writable? = __permits(2, Process.euid)
    def executable? = __permits(1, Process.euid)
    def readable_real? = __permits(4, Process.uid)
    def writable_real? = __permits(2, Process.uid)
    def executable_real? = __permits(1, Process.uid)
    def <=>(other) = (mtime <=> other.mtime if Primitive.is_a(other, Stat))

    def inspect
      "#<File::Stat dev=0x#{dev.to_s(16)}, ino=#{ino}, mode=0#{mode.to_s(8)}, nlink=#{nlink}, " \
        "uid=#{uid}, gid=#{gid}, rdev=0x#{rdev.to_s(16)}, size=#{size}, blksize=#{blksize}, blocks=#{blocks}, " \
        "atime=#{atime.inspect}, mtime=#{mtime.inspect}, ctime=#{ctime.inspect}>"
    end

    private

    def __permits(bit, user)
      return bit != 1 || mode & 0o111 != 0 if user == 0
      mode >> (user == uid ? 6 : grpowned? ? 3 : 0) & bit != 0
    end
  end
end

module Kernel
  def Pathname(path) = Primitive.identical(Primitive.class_of(path), Pathname) ? path : Pathname.new(path)
  module_function :Pathname
end

module FileTest
  alias empty? zero?
  module_function :empty?
end
