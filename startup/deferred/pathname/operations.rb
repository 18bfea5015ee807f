# What File and Dir do, on a Pathname.
class Pathname
  def self.getwd = new(Dir.pwd)
  def self.pwd = new(Dir.pwd)

  def self.glob(*arguments, **options, &block)
    found = Dir.glob(*arguments, **options).map { new(it) }
    block ? found.each(&block) && nil : found
  end

  %i[
    blockdev? chardev? directory? executable? executable_real? exist? file? grpowned? owned? pipe? readable?
    readable_real? setgid? setuid? size size? socket? sticky? symlink? world_readable? world_writable? writable?
    writable_real? zero?
  ].each { |name| define_method(name) { FileTest.__send__(name, path) } }

  %i[atime birthtime ctime ftype lstat mtime stat].each { |name| define_method(name) { File.__send__(name, path) } }

  def open(...) = File.open(path, ...)
  def sysopen(...) = IO.sysopen(path, ...)
  def read(...) = File.read(path, ...)
  def binread(...) = File.binread(path, ...)
  def readlines(...) = File.readlines(path, ...)
  def each_line(...) = File.foreach(path, ...)
  def write(...) = File.write(path, ...)
  def binwrite(...) = File.binwrite(path, ...)
  def chmod(mode) = File.chmod(mode, path)
  def lchmod(mode) = File.lchmod(mode, path)
  def chown(owner, group) = File.chown(owner, group, path)
  def lchown(owner, group) = File.lchown(owner, group, path)
  def utime(accessed, modified) = File.utime(accessed, modified, path)
  def lutime(accessed, modified) = File.lutime(accessed, modified, path)
  def truncate(length) = File.truncate(path, length)
  def rename(target) = File.rename(path, target)
  def make_link(original) = File.link(original, path)
  def make_symlink(original) = File.symlink(original, path)
  def readlink = self.class.new(File.readlink(path))
  def realpath(...) = self.class.new(File.realpath(path, ...))
  def realdirpath(...) = self.class.new(File.realdirpath(path, ...))
  def empty? = directory? ? Dir.empty?(path) : File.empty?(path)

  def unlink
    Dir.unlink(path)
  rescue Errno::ENOTDIR
    File.unlink(path)
  end
  alias delete unlink

  def mountpoint?
    own, above = lstat, parent.lstat
    own.dev != above.dev || own.ino == above.ino
  rescue Errno::ENOENT
    false
  end

  def mkdir(...) = Dir.mkdir(path, ...)
  def rmdir = Dir.rmdir(path)
  def opendir(&) = Dir.open(path, &)
  def entries = Dir.entries(path).map { self.class.new(it) }
  def each_entry(&block) = block ? entries.each(&block) && nil : to_enum(:each_entry)
  def each_child(with_directory = true, &) = children(with_directory).each(&)

  def children(with_directory = true)
    Dir.children(path).map { self.class.new(with_directory && path != "." ? File.join(path, it) : it) }
  end

  def glob(pattern, flags = 0, &block)
    found = Dir.glob(pattern, flags, base: path).map { self + it }
    block ? found.each(&block) && nil : found
  end

  def mkpath(mode: nil)
    missing = ascend.take_while { !it.directory? }
    missing.reverse_each do |folder|
      Dir.mkdir(folder, *mode)
      File.chmod(mode, folder) if mode
    rescue SystemCallError
      raise unless folder.directory?
    end
    self
  end
end
