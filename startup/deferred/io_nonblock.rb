class IO
  def nonblock(nonblocking = true)
    before = nonblock?
    self.nonblock = nonblocking
    begin
      yield self
    ensure
      self.nonblock = before
    end
  end
end
