class Fiber
  class << self
    def [](key)
      key = Primitive.to_name(key)
      current.__send__(:__storage)&.[](key)
    end

    def []=(key, value)
      current.__send__(:__store, Primitive.to_name(key), value)
    end

    def blocking? = current.blocking? && 1

    def blocking(&) = current.__send__(:__while_blocking, &)
  end

  def initialize(blocking: false, storage: true, &body)
    Kernel.raise ArgumentError, "tried to create Proc object without a block" unless body
    Kernel.raise "cannot initialize twice" if @body
    @body = body
    @scheduled = !blocking
    @storage = (true == storage ? Fiber.current.__send__(:__storage) : __check_storage(storage))&.dup
  end

  def blocking? = !@scheduled

  def storage
    __check_current
    @storage ? @storage.dup : {}
  end

  def storage=(storage)
    __check_current
    @storage = __check_storage(storage)&.compact
  end

  private

  # A stack cannot be copied, so the copy has nothing to run.
  def initialize_copy(_original) = @body = nil

  def __storage = @storage

  # What `Thread#[]` reads.
  def __locals = @locals ||= {}

  def __store(key, value)
    nil == value ? @storage&.delete(key) : (@storage ||= {})[key] = value
    value
  end

  def __check_current
    return if Primitive.identical(self, Fiber.current)
    Kernel.raise ArgumentError, "Fiber storage can only be accessed from the Fiber it belongs to"
  end

  def __check_storage(storage)
    return if nil == storage
    Kernel.raise TypeError, "storage must be a hash" unless Primitive.is_a(storage, Hash)
    Kernel.raise FrozenError, "storage must not be frozen" if storage.frozen?
    storage.each_key do |key|
      Kernel.raise TypeError, "wrong argument type #{Primitive.class_of(key)} (expected Symbol)" unless Primitive.is_a(key, Symbol)
    end
  end

  def __while_blocking
    scheduled = @scheduled
    @scheduled = false
    yield self
  ensure
    @scheduled = scheduled
  end
end
