class Monitor
  def synchronize
    Primitive.monitor_enter(self)
    begin
      yield
    ensure
      Primitive.monitor_exit(self)
    end
  end
end
