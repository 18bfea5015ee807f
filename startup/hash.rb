class Hash
  def each
    return Primitive.sized_enumerator(self, :each) unless block_given?
    at = Primitive.hash_lock(self)
    begin
      while (at = Primitive.hash_position_after(self, at))
        yield [Primitive.hash_key_at(self, at), Primitive.hash_value_at(self, at)]
      end
    ensure
      Primitive.hash_unlock(self)
    end
    self
  end
  alias each_pair each

  def each_key
    return Primitive.sized_enumerator(self, :each_key) unless block_given?
    __each_position { |at| yield Primitive.hash_key_at(self, at) }
  end

  def each_value
    return Primitive.sized_enumerator(self, :each_value) unless block_given?
    __each_position { |at| yield Primitive.hash_value_at(self, at) }
  end

  def any?(pattern = (no_pattern = true), &)
    if !no_pattern
      Primitive.array_warn_unused_block if block_given?
      __each_entry { |key, value| return true if pattern === [key, value] }
    elsif !block_given?
      return Primitive.hash_size(self) > 0
    elsif Primitive.enumerable_block_needs_pair(&)
      __each_entry { |key, value| return true if yield key, value }
    else
      __each_entry { |key, value| return true if yield [key, value] }
    end
    false
  end

  def select
    return Primitive.sized_enumerator(self, :select) unless block_given?
    Primitive.hash_copy(self).__send__(:__remove_if) { |key, value| yield(key, value) ? false : true }
  end
  alias filter select

  def reject(&)
    return Primitive.sized_enumerator(self, :reject) unless block_given?
    Primitive.hash_copy(self).__send__(:__remove_if, &)
  end

  def keep_if
    return Primitive.sized_enumerator(self, :keep_if) unless block_given?
    __remove_if { |key, value| yield(key, value) ? false : true }
  end

  def delete_if(&)
    return Primitive.sized_enumerator(self, :delete_if) unless block_given?
    __remove_if(&)
  end

  def select!
    return Primitive.sized_enumerator(self, :select!) unless block_given?
    size = Primitive.hash_size(self)
    __remove_if { |key, value| yield(key, value) ? false : true }
    self unless size == Primitive.hash_size(self)
  end
  alias filter! select!

  def reject!(&)
    return Primitive.sized_enumerator(self, :reject!) unless block_given?
    size = Primitive.hash_size(self)
    __remove_if(&)
    self unless size == Primitive.hash_size(self)
  end

  def transform_values(&)
    return Primitive.sized_enumerator(self, :transform_values) unless block_given?
    Primitive.hash_copy(self).__send__(:__replace_values, &)
  end

  def transform_values!(&)
    return Primitive.sized_enumerator(self, :transform_values!) unless block_given?
    Primitive.check_frozen(self)
    __replace_values(&)
  end

  def transform_keys(mapping = (no_mapping = true; nil), &)
    return Primitive.sized_enumerator(self, :transform_keys) if no_mapping && !block_given?
    mapping = Primitive.to_hash(mapping) unless no_mapping
    result = Primitive.hash_sized_like(self)
    __each_entry { |key, value| Primitive.hash_store(result, __new_key(key, mapping, &), value) }
    result
  end

  def transform_keys!(mapping = (no_mapping = true; nil), &)
    return Primitive.sized_enumerator(self, :transform_keys!) if no_mapping && !block_given?
    mapping = Primitive.to_hash(mapping) unless no_mapping
    Primitive.check_frozen(self)
    new_keys = Primitive.hash_empty_copy(self)
    Primitive.hash_copy(self).__send__(:__each_entry) do |key, value|
      new_key = __new_key(key, mapping, &)
      Primitive.hash_remove(self, key) unless Primitive.hash_has_key(new_keys, key)
      Primitive.hash_store(self, new_key, value)
      Primitive.hash_store(new_keys, new_key, true)
    end
    self
  end

  def to_h
    unless block_given?
      return Primitive.identical(Primitive.class_of(self), Hash) ? self : Primitive.hash_copy_with_default(self)
    end
    result = Primitive.hash_sized_like(self)
    __each_entry { |key, value| Primitive.hash_store_pair(result, yield(key, value)) }
    result
  end

  def to_proc
    hash = self # `instance_exec` may give the lambda another self.
    ->(key) { Primitive.hash_get(hash, key) }
  end

  private

  def __each_position
    at = Primitive.hash_lock(self)
    begin
      yield at while (at = Primitive.hash_position_after(self, at))
    ensure
      Primitive.hash_unlock(self)
    end
    self
  end

  def __each_entry
    __each_position { |at| yield Primitive.hash_key_at(self, at), Primitive.hash_value_at(self, at) }
  end

  def __remove_if
    Primitive.check_frozen(self)
    __each_position do |at|
      Primitive.hash_remove_at(self, at) if yield Primitive.hash_key_at(self, at), Primitive.hash_value_at(self, at)
    end
    Primitive.hash_shrink(self)
  end

  def __replace_values
    __each_position { |at| Primitive.hash_set_value_at(self, at, yield(Primitive.hash_value_at(self, at))) }
  end

  def __new_key(key, mapping)
    return Primitive.hash_lookup(mapping, key) if mapping && Primitive.hash_has_key(mapping, key)
    block_given? ? yield(key) : key
  end
end
