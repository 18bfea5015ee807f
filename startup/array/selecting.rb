# Keeping some of the elements.
class Array
  def select(&)
    block_given? ? __filter(true, &) : Primitive.sized_enumerator(self, :select)
  end
  alias filter select

  def reject(&)
    block_given? ? __filter(false, &) : Primitive.sized_enumerator(self, :reject)
  end

  def select!(&)
    block_given? ? __filter_in_place(true, &) : Primitive.sized_enumerator(self, :select!)
  end
  alias filter! select!

  def reject!(&)
    block_given? ? __filter_in_place(false, &) : Primitive.sized_enumerator(self, :reject!)
  end

  def keep_if(&)
    block_given? ? __filter_in_place(true, &) || self : Primitive.sized_enumerator(self, :keep_if)
  end

  def delete_if(&)
    block_given? ? __filter_in_place(false, &) || self : Primitive.sized_enumerator(self, :delete_if)
  end

  def delete(unwanted)
    return Primitive.array_delete(self, unwanted, nil) unless block_given?
    missing = []
    removed = Primitive.array_delete(self, unwanted, missing)
    Primitive.identical(removed, missing) ? yield(unwanted) : removed
  end

  def take_while(&)
    block_given? ? Primitive.array_part(self, 0, __count_leading(&)) : to_enum(:take_while)
  end

  def drop_while(&)
    block_given? ? Primitive.array_part(self, __count_leading(&), Primitive.array_length(self)) : to_enum(:drop_while)
  end

  def uniq(&)
    __distinct(&)
  end

  def uniq!(&)
    Primitive.check_frozen(self)
    distinct = __distinct(&)
    Primitive.array_replace(self, distinct) if Primitive.array_length(distinct) != Primitive.array_length(self)
  end

  private

  def __filter(keeps_passing)
    kept = []
    i = 0
    while i < Primitive.array_length(self)
      element = Primitive.array_at(self, i)
      Primitive.array_push(kept, element) if yield(element) ? keeps_passing : !keeps_passing
      i += 1
    end
    kept
  end

  # If the block leaves early, the elements that it has not judged stay.
  def __filter_in_place(keeps_passing)
    Primitive.check_frozen(self)
    kept = i = 0
    begin
      while i < Primitive.array_length(self)
        element = Primitive.array_at(self, i)
        if yield(element) ? keeps_passing : !keeps_passing
          Primitive.array_store(self, kept, element) if kept != i
          kept += 1
        end
        i += 1
      end
    ensure
      Primitive.array_remove(self, kept, i)
    end
    self if kept != i
  end

  def __count_leading
    i = 0
    i += 1 while i < Primitive.array_length(self) && yield(Primitive.array_at(self, i))
    i
  end

  def __distinct
    return Primitive.array_distinct(self) unless block_given? && Primitive.array_length(self) > 1
    seen = {}
    __filter(true) { |element| Primitive.array_note_key(seen, yield(element)) }
  end
end
