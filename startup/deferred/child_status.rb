module Process
  # How a child ended. The status word holds a signal in its low seven bits, and an exit code in its second byte.
  class Status
    # As `Process.wait2`, but `$?` stays as it is.
    def self.wait(process = -1, flags = 0)
      child, word = Primitive.process_wait(process, flags || 0)
      allocate.__send__(:__set, child, word) unless child == 0
    rescue Errno::ECHILD
      allocate.__send__(:__set, -1, 0)
    end

    def pid = @pid
    def to_i = @word
    def ==(other) = Primitive.is_a(other, Status) ? @word == other.to_i : @word == other
    def exited? = @word & 0x7f == 0
    def stopped? = @word & 0xff == 0x7f
    def signaled? = !exited? && !stopped?
    def coredump? = signaled? && @word & 0x80 != 0
    def exitstatus = (@word >> 8 & 0xff if exited?)
    def stopsig = (@word >> 8 & 0xff if stopped?)
    def termsig = (@word & 0x7f if signaled?)
    def success? = (exitstatus == 0 if exited?)
    def inspect = "#<#{self.class}: #{self}>"

    def to_s
      return "pid #{@pid} exit #{exitstatus}" if exited?
      signal = termsig || stopsig
      cause = "SIG#{Signal.signame(signal)} (signal #{signal})"
      "pid #{@pid} #{"stopped " if stopped?}#{cause}#{" (core dumped)" if coredump?}"
    end

    private

    def __set(pid, word)
      @pid = pid
      @word = word
      self
    end
  end
end
