# `Thread#[]` reads a table of the thread's current fiber. Thread variables belong to the thread itself.
class Thread
  def [](key) = __locals[Primitive.to_name(key)]
  def key?(key) = __locals.key?(Primitive.to_name(key))
  def keys = __locals.keys

  def []=(key, value)
    __store(__locals, key, value)
  end

  def fetch(key, default = (missing = true))
    Kernel.warn("block supersedes default value argument", uplevel: 0) if !missing && block_given?
    return self[key] if key?(key)
    return yield key if block_given?
    missing ? Kernel.raise(KeyError.new("key not found: #{key.inspect}", receiver: self, key:)) : default
  end

  def thread_variable_get(key) = __variables[Primitive.to_name(key)]
  def thread_variable_set(key, value) = __store(__variables, key, value)
  def thread_variable?(key) = __variables.key?(Primitive.to_name(key))
  def thread_variables = __variables.keys

  private

  def __locals = Primitive.thread_fiber(self)&.__send__(:__locals) || {}
  def __variables = frozen? ? @variables || {} : @variables ||= {}

  def __store(table, key, value)
    key = Primitive.to_name(key)
    Kernel.raise FrozenError.new("can't modify frozen thread locals", receiver: self) if frozen?
    nil == value ? table.delete(key) : table[key] = value
    value
  end
end
