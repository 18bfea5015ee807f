# A Dir reads its entries when it is opened or rewound.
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

    def entries(path, **options) = new(path, **options).to_a
    def children(path, **options) = new(path, **options).children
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

    def glob(patterns, positional_flags = 0, flags: positional_flags, base: nil, sort: true, &block)
      Primitive.check_boolean(:sort, sort)
      base = base.nil? || "" == base ? "." : Primitive.file_path(base)
      found = (Array.try_convert(patterns) || [patterns]).flat_map do |pattern|
        raise ArgumentError, "nul-separated glob pattern is deprecated" if String === pattern && pattern.b["\0"]
        pattern = Primitive.file_path(pattern)
        paths = Primitive.dir_glob(pattern, flags, base)
        pattern.encoding == Encoding::US_ASCII ? paths : paths.each { it.force_encoding(pattern.encoding) }
      end
      block ? found.each(&block) && nil : found
    end

    def [](*patterns, base: nil, sort: true) = glob(patterns.size == 1 ? patterns[0] : patterns, base:, sort:)
  end

  def initialize(path, encoding: nil)
    @path = Primitive.file_path(path).dup.freeze
    @encoding = encoding && Encoding.find(encoding)
    __read_entries(@path)
    @absolute_path = File.absolute_path(@path)
  end

  def path = @path.dup
  alias to_path path
  def inspect = "#<#{self.class}:#{@path}>"
  def close = @entries = nil
  def chdir(&block) = block ? Dir.chdir(@absolute_path) { yield } : Dir.chdir(@absolute_path)
  def children = __entries.drop(2).map(&:dup)
  def each_child(&block) = block ? children.each(&block) && self : to_enum(:each_child)
  def tell = __entries && @position
  alias pos tell

  def read
    entry = __entries[@position]
    @position += 1 if entry
    entry&.dup
  end

  def each
    return to_enum(:each) unless block_given?
    seek(0)
    while (entry = read)
      yield entry
    end
    self
  end

  def seek(position)
    @position = __entries && Primitive.to_long(position).abs
    self
  end

  def pos=(position)
    seek(position)
    position
  end

  def rewind
    __entries && __read_entries(@absolute_path)
    self
  end

  private

  def __entries = @entries || raise(IOError, "closed directory")

  def __read_entries(path)
    @entries = Primitive.dir_children(path).unshift(+".", +"..")
    @entries.each { it.force_encoding(@encoding) } if @encoding
    @entries.map! { it.encode(Encoding.default_internal) rescue it } if Encoding.default_internal
    @position = 0
  end
end
