# A path as text. Nothing here looks at the file system.
class Pathname
  VERSION = "0.4.0"
  SEPARATOR_PAT = %r{/}

  # Marshal and the standard library's half of this class expect a visible `@path`.
  protected def path = instance_variable_get(:@path)

  def initialize(path)
    path = path.to_path if !Primitive.is_a(path, String) && path.respond_to?(:to_path)
    text = String.try_convert(path) or raise TypeError, "Pathname.new requires a String, #to_path or #to_str"
    raise ArgumentError, "pathname contains null byte" if text.b.include?("\0")
    instance_variable_set(:@path, text.dup)
  end

  def freeze
    path.freeze
    super
  end

  def ==(other) = Primitive.is_a(other, Pathname) && path == other.to_s
  alias === ==
  alias eql? ==
  def <=>(other) = (path.b.tr("/", "\0") <=> other.to_s.b.tr("/", "\0") if Primitive.is_a(other, Pathname))
  def hash = path.hash
  def to_s = path.dup
  alias to_path to_s
  def inspect = "#<Pathname:#{path}>"

  def sub(*arguments)
    return self.class.new(path.sub(*arguments)) unless block_given?
    self.class.new(path.sub(*arguments) { yield it })
  end

  def sub_ext(extension)
    old = File.extname(path)
    self.class.new((old.empty? ? path : path[0, path.rindex(old)]) + extension)
  end

  def absolute? = path.getbyte(0) == 47
  def relative? = !absolute?
  def root? = absolute? && __names(path).empty?
  def basename(*suffix) = self.class.new(File.basename(path, *suffix))
  def dirname = self.class.new(File.dirname(path))
  def extname = File.extname(path)
  def split = File.split(path).map { self.class.new(it) }
  def expand_path(*base) = self.class.new(File.expand_path(path, *base))
  def fnmatch(pattern, *flags) = File.fnmatch(pattern, path, *flags)
  def fnmatch?(pattern, *flags) = File.fnmatch?(pattern, path, *flags)
  def parent = self + ".."

  def each_filename(&block)
    block ? __names(path).each(&block) && nil : to_enum(:each_filename)
  end

  def descend(&block)
    block ? ascend.reverse_each(&block) && nil : to_enum(:descend)
  end

  def ascend
    return to_enum(:ascend) unless block_given?
    yield self
    rest = __split_last(path)&.first
    until rest.nil? || rest.empty?
      before, name = __split_last(rest)
      yield self.class.new(name ? before + name : rest)
      rest = before
    end
  end

  # With `consider_symlink`, a `..` stays where the name before it could be a link.
  def cleanpath(consider_symlink = false)
    all = __names(path)
    names = all.each_with_object([]) do |name, kept|
      next if name == "." || name == ".." && kept.empty? && absolute?
      name == ".." && !consider_symlink && kept.last && kept.last != ".." ? kept.pop : kept << name
    end
    if consider_symlink && names.last && names.last != ".."
      all.last == "." ? names << "." : (names << "" if path.end_with?("/"))
    end
    text = absolute? ? "/#{names.join("/")}" : names.empty? ? +"." : names.join("/")
    self.class.new(text.force_encoding(path.encoding))
  end

  # Each `..` that `other` starts with takes a name off the end of this path.
  def +(other)
    tail = (Primitive.is_a(other, Pathname) ? other : Pathname.new(other)).to_s
    return Pathname.new(tail) if tail.getbyte(0) == 47
    head = path
    while true
      tail = __without_first(tail) while __first(tail) == "."
      before, name = __split_last(head)
      break unless name
      if name != "."
        break head = before + name if name == ".." || __first(tail) != ".."
        tail = __without_first(tail)
      end
      head = before
    end
    tail = __without_first(tail) while !name && !head.empty? && [".", ".."].include?(__first(tail))
    Pathname.new(tail.empty? ? (head.empty? ? "." : head) : head.empty? || !name ? head + tail : "#{head}/#{tail}")
  end
  alias / +

  def join(*parts)
    return self if parts.empty?
    parts = parts.map { Primitive.is_a(it, Pathname) ? it : Pathname.new(it) }
    joined = parts.reverse.inject { |tail, part| part + tail }
    joined.absolute? ? joined : self + joined
  end

  def relative_path_from(base)
    target, base = cleanpath, (Primitive.is_a(base, Pathname) ? base : Pathname.new(base)).cleanpath
    if target.absolute? != base.absolute?
      raise ArgumentError, "different prefix: #{(target.absolute? ? "/" : "").inspect} and #{base.to_s.inspect}"
    end
    down, up = __names(target.to_s) - ["."], __names(base.to_s) - ["."]
    shared = down.zip(up).take_while { |one, other| one == other }.size
    raise ArgumentError, "base_directory has ..: #{base.to_s.inspect}" if up.drop(shared).include?("..")
    names = [".."] * (up.size - shared) + down.drop(shared)
    Pathname.new(names.empty? ? "." : names.join("/"))
  end

  private

  # These work on bytes, since a file's name need not be valid text.
  def __names(text) = text.b.split("/").filter_map { it.force_encoding(text.encoding) unless it.empty? }
  def __first(text) = text.byteslice(0, text.b.index("/") || text.bytesize)
  def __without_first(text) = text.byteslice(text.b[%r{\A[^/]*/*}].bytesize..)

  # What comes before the last name, and that name. Nil if there is none.
  def __split_last(text)
    bytes = text.b
    finish = bytes.bytesize
    finish -= 1 while finish > 0 && bytes.getbyte(finish - 1) == 47
    return if finish == 0
    start = (bytes.rindex("/", finish - 1) || -1) + 1
    [text.byteslice(0, start), text.byteslice(start...finish)]
  end
end
