# The String methods that yield. All but each_byte go through the contents as they were at the start.
class String
  def each_byte
    return __enumerator(:each_byte, :bytesize) unless block_given?
    i = 0
    while i < Primitive.string_bytesize(self)
      yield Primitive.string_getbyte(self, i)
      i += 1
    end
    self
  end

  def each_char
    return Primitive.sized_enumerator(self, :each_char) unless block_given?
    text = Primitive.string_snapshot(self)
    i = 0
    while i < Primitive.string_bytesize(text)
      char = Primitive.string_char_at(text, i)
      i += Primitive.string_bytesize(char)
      yield char
    end
    self
  end

  def each_codepoint
    return Primitive.sized_enumerator(self, :each_codepoint) unless block_given?
    text = Primitive.string_snapshot(self)
    i = 0
    while i < Primitive.string_bytesize(text)
      yield Primitive.string_code_at(text, i)
      i = Primitive.string_char_end(text, i)
    end
    self
  end

  def each_grapheme_cluster
    return __enumerator(:each_grapheme_cluster, :__cluster_count) unless block_given?
    text = Primitive.string_snapshot(self)
    i = 0
    while i < Primitive.string_bytesize(text)
      cluster = Primitive.string_cluster_at(text, i)
      i += Primitive.string_bytesize(cluster)
      yield cluster
    end
    self
  end

  def each_line(separator = (default = true; $/), chomp: (plain = true; false))
    unless block_given?
      return to_enum(:each_line, *(default ? [] : [separator]), **(plain ? {} : { chomp: }))
    end
    separator = Primitive.string_line_separator(self, separator)
    unless separator
      yield Primitive.string_copy(self)
      return self
    end
    text = Primitive.string_snapshot(self)
    i = 0
    while i < Primitive.string_bytesize(text)
      following = Primitive.string_next_line(text, i, separator)
      yield Primitive.string_line(text, i, following, separator, chomp)
      i = following
    end
    self
  end

  def upto(last, exclusive = (inclusive = true; false))
    return inclusive ? to_enum(:upto, last) : to_enum(:upto, last, exclusive) unless block_given?
    last = Primitive.to_str(last)
    empty = Primitive.string_empty_between(self, last)
    if bytesize == 1 && last.bytesize == 1 && ascii_only? && last.ascii_only?
      code = getbyte(0)
      stop = last.getbyte(0) + (exclusive ? 0 : 1)
      while code < stop
        yield Primitive.string_copy(empty) << code
        code += 1
      end
    elsif Primitive.string_is_numeral(self) && Primitive.string_is_numeral(last)
      number = to_i
      stop = last.to_i + (exclusive ? 0 : 1)
      while number < stop
        yield empty + number.to_s
        number += 1
      end
    elsif (self <=> last) <= 0
      beyond = last.succ
      current = Primitive.string_copy(self)
      until current == beyond || (exclusive && current == last)
        following = current.succ unless (at_end = current == last)
        yield current
        break if at_end
        current = Primitive.to_str(following)
        break if current.empty? || current.bytesize > last.bytesize
      end
    end
    self
  end

  private

  def __enumerator(method, size) = to_enum(method) { __send__(size) }

  def __cluster_count = grapheme_clusters.size
end
