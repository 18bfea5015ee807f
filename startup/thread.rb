# A program has exactly one thread.
class Thread
  class << self
    def new(*) = raise(NotImplementedError, "threads are not supported")
    alias start new
    alias fork new

    def current = Thread.equal?(self) ? @main ||= allocate : Thread.current
    alias main current

    def list = [current]
    def pass = nil

    def each_caller_location(start = 1, length = nil)
      caller_locations(start + 1, length)&.each { |location| yield location }
      nil
    end

    # No other thread can interrupt the block.
    def handle_interrupt(_masks)
      raise ArgumentError, "block is needed." unless block_given?
      yield
    end
  end

  attr_reader :name

  def name=(name)
    @name = name.nil? ? nil : Primitive.to_str(name).dup.freeze
  end

  def alive? = true
  def stop? = false
  def status = +"run"
  def to_s = "#{super.chop}#{"@#{@name}" if @name} run>"
  alias inspect to_s

  def [](key) = __locals[Primitive.to_name(key)]
  def key?(key) = __locals.key?(Primitive.to_name(key))
  def keys = __locals.keys

  def []=(key, value)
    __store(__locals, key, value)
  end

  def fetch(key, default = (missing = true))
    return self[key] if key?(key)
    return yield key if block_given?
    missing ? raise(KeyError.new("key not found: #{key.inspect}", receiver: self, key:)) : default
  end

  def thread_variable_get(key) = __variables[Primitive.to_name(key)]
  def thread_variable_set(key, value) = __store(__variables, key, value)
  def thread_variable?(key) = __variables.key?(Primitive.to_name(key))
  def thread_variables = __variables.keys

  private

  def __locals = Fiber.current.__send__(:__locals)
  def __variables = frozen? ? @variables || {} : @variables ||= {}

  def __store(table, key, value)
    Primitive.check_frozen(self)
    nil == value ? table.delete(Primitive.to_name(key)) : table[Primitive.to_name(key)] = value
    value
  end

  # A fiber owns the lock. With one thread, waiting for it could never end.
  class Mutex
    def locked? = !!@owner
    def owned? = Primitive.identical(@owner, Fiber.current)

    def try_lock
      return false if @owner
      @owner = Fiber.current
      true
    end

    def lock
      raise ThreadError, "deadlock; recursive locking" if owned?
      raise ThreadError, "deadlock; lock already owned by another fiber belonging to the same thread" if @owner
      @owner = Fiber.current
      self
    end

    def unlock
      raise ThreadError, "Attempt to unlock a mutex which is not locked" unless @owner
      raise ThreadError, "Attempt to unlock a mutex which is locked by another thread/fiber" unless owned?
      @owner = nil
      self
    end

    def synchronize
      raise ThreadError, "must be called with a block" unless block_given?
      lock
      begin
        yield
      ensure
        unlock
      end
    end

    def sleep(timeout = nil)
      unlock
      begin
        Kernel.sleep(timeout)
        nil
      ensure
        lock
      end
    end
  end
end

Mutex = Thread::Mutex
