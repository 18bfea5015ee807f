class ThreadGroup
  def list = Thread.list.select { |thread| Primitive.identical(thread.group, self) }
  def enclosed? = !!@enclosed

  def enclose
    @enclosed = true
    self
  end

  def add(thread)
    { "to" => self, "from" => thread.group }.each do |way, group|
      raise ThreadError, "can't move #{way} the frozen thread group" if group.frozen?
      raise ThreadError, "can't move #{way} the enclosed thread group" if group.enclosed?
    end
    thread.__send__(:__group=, self)
    self
  end

  Default = new
end
