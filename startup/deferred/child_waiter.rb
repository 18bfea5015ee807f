module Process
  # The thread of `Process.detach`.
  class Waiter < Thread
    def pid = self[:pid]
    singleton_class.undef_method(:new)
  end
end
