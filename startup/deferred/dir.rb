class Dir
  include Enumerable

  class << self
    def pwd = Primitive.dir_current
    alias getwd pwd
    def mkdir(path, mode = 0o777) = Primitive.dir_make(path, mode)
    def rmdir(path) = Primitive.dir_remove(path)
    alias delete rmdir
    alias unlink rmdir

    def open(path, **options)
      directory = new(path, **options)
      return directory unless block_given?
      begin
        yield directory
      ensure
        directory.close
      end
    end

    def entries(path, **options) = self.open(path, **options, &:to_a)
    def for_fd(descriptor) = allocate.__send__(:__adopt, descriptor)
    def chroot(path) = Primitive.dir_change_root(path)
    def children(path, **options) = self.open(path, **options, &:children)
    def exist?(path) = File.directory?(path)
    def empty?(path) = File.stat(path = Primitive.file_path(path)).directory? && Primitive.dir_children(path).empty?
    def home(user = nil) = Primitive.file_home(user || "")

    def foreach(path, **options, &block)
      block ? entries(path, **options).each(&block) && nil : to_enum(:foreach, path, **options)
    end

    def each_child(path, **options, &block)
      block ? children(path, **options).each(&block) && nil : to_enum(:each_child, path, **options)
    end

    def chdir(path = ENV["HOME"] || ENV["LOGDIR"] || raise(ArgumentError, "HOME/LOGDIR not set"))
      path = Primitive.file_path(path)
      return Primitive.dir_change(path) unless block_given?
      before = pwd
      Primitive.dir_change(path)
      begin
        yield path
      ensure
        Primitive.dir_change(before)
      end
    end

    def fchdir(descriptor)
      return Primitive.dir_enter(descriptor) unless block_given?
      Dir.open(".") do |before|
        Primitive.dir_enter(descriptor)
        yield
      ensure
        Primitive.dir_enter(before.fileno)
      end
    end

    def glob(patterns, positional_flags = 0, flags: positional_flags, base: nil, sort: true, &block)
      Primitive.check_boolean(:sort, sort)
      base = "/proc/self/fd/#{base.fileno}" if Primitive.is_a(base, Dir)
      base = base.nil? ? "" : Primitive.file_path(base)
      found = (Array.try_convert(patterns) || [patterns]).flat_map do |pattern|
        raise ArgumentError, "nul-separated glob pattern is deprecated" if String === pattern && pattern.b["\0"]
        pattern = Primitive.file_path(pattern)
        paths = Primitive.dir_glob(pattern, flags, base.empty? ? "." : base)
        paths.unshift(+"/") if pattern == "**/" && !base.empty? && File.directory?(base)
        pattern.encoding == Encoding::US_ASCII ? paths : paths.each { it.force_encoding(pattern.encoding) }
      end
      block ? found.each(&block) && nil : found
    end

    def [](*patterns, base: nil, sort: true) = glob(patterns.size == 1 ? patterns[0] : patterns, base:, sort:)
  end

  def initialize(path, encoding: nil)
    @path = Primitive.file_path(path).dup.freeze
    @encoding = encoding && Encoding.find(encoding)
    @listing = Primitive.dir_open(@path)
  end

  def path = @path.dup
  alias to_path path
  def inspect = "#<#{self.class}:#{@path}>"
  def close = Primitive.dir_close(@listing)
  def fileno = Primitive.dir_descriptor(@listing)
  def chdir(&) = Dir.fchdir(fileno, &)
  def children = each_child.to_a
  def tell = Primitive.dir_position(@listing)
  alias pos tell
  def rewind = seek(0)

  def read
    return unless (name = Primitive.dir_read(@listing))
    name.force_encoding(@encoding) if @encoding
    begin
      Encoding.default_internal ? name.encode(Encoding.default_internal) : name
    rescue EncodingError
      name
    end
  end

  def each
    return to_enum(:each) unless block_given?
    seek(0)
    while (entry = read)
      yield entry
    end
    self
  end

  def each_child
    block_given? ? each { yield it unless it == "." || it == ".." } : to_enum(:each_child)
  end

  def seek(position)
    Primitive.dir_seek(position, @listing)
    self
  end

  def pos=(position)
    seek(position)
    position
  end

  private

  def __adopt(descriptor)
    @listing = Primitive.dir_adopt(descriptor)
    self
  end
end
