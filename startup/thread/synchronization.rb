class Thread
  class Mutex
    def synchronize
      raise ThreadError, "must be called with a block" unless block_given?
      Primitive.mutex_lock(self)
      begin
        yield
      ensure
        Primitive.mutex_unlock(self)
      end
    end
  end

  class ConditionVariable
    def marshal_dump = raise(TypeError, "can't dump #{Primitive.class_of(self)}")
    undef_method :initialize_copy
  end

  class Queue
    def marshal_dump = raise(TypeError, "can't dump #{Primitive.class_of(self)}")
    def freeze = raise(TypeError, "cannot freeze #{inspect}")
    undef_method :initialize_copy
  end
end
