class SocketError < StandardError; end

# The standard library's `socket.rb` calls the private methods whose names end in `nonblock` or `msg`.
class BasicSocket
  undef_method :initialize

  @do_not_reverse_lookup = true

  class << self
    def for_fd(descriptor)
      Primitive.io_status_flags(descriptor)
      allocate.__send__(:__become_socket, Primitive.to_long(descriptor))
    end

    def do_not_reverse_lookup = BasicSocket.instance_exec { @do_not_reverse_lookup }

    def do_not_reverse_lookup=(numeric)
      BasicSocket.instance_exec { @do_not_reverse_lookup = !!numeric }
    end
  end

  def do_not_reverse_lookup = fileno && @do_not_reverse_lookup

  def do_not_reverse_lookup=(numeric)
    @do_not_reverse_lookup = fileno && !!numeric
  end

  def getsockname = __checked(Primitive.socket_name(self, false)) { "getsockname(2)" }
  def getpeername = __checked(Primitive.socket_name(self, true)) { "getpeername(2)" }
  def local_address = __address(getsockname)
  def remote_address = __address(getpeername)
  def getpeereid = __option(Socket::SOL_SOCKET, Socket::SO_PEERCRED).unpack("x4II")

  def getsockopt(level, name)
    family = getsockname.unpack1("S")
    level, name = Names.option_numbers(family, level, name)
    Socket::Option.new(family, level, name, __option(level, name))
  end

  def setsockopt(*arguments)
    if arguments.size == 1
      raise TypeError, "wrong number of arguments (given 1, expected 3)" unless Socket::Option === arguments[0]
      arguments = arguments[0].then { [it.level, it.optname, it.data] }
    end
    Primitive.check_argument_count(arguments.size, 3, 3)
    level, name, value = arguments
    level, name = Names.option_numbers(getsockname.unpack1("S"), level, name)
    value = value ? 1 : 0 if true == value || false == value
    value = [value].pack("i") if Primitive.is_a(value, Integer)
    __checked(Primitive.socket_set_option(level, name, value, self)) { "setsockopt(2)" }
  end

  def shutdown(how = nil)
    how = Names.constant(how || Socket::SHUT_RDWR, "SHUT_", "unknown how argument")
    raise ArgumentError, "'how' should be either :SHUT_RD, :SHUT_WR, :SHUT_RDWR" unless how.between?(0, 2)
    __checked(Primitive.socket_shut_down(how, self)) { "shutdown(2)" }
  end

  def close_read
    Primitive.socket_shut_down(Socket::SHUT_RD, self)
    Primitive.io_is_writable(self) ? Primitive.io_restrict(self, false, true) : close
  end

  def close_write
    return close unless Primitive.io_is_readable(self)
    Primitive.socket_shut_down(Socket::SHUT_WR, self)
    Primitive.io_restrict(self, true, false)
  end

  def send(text, flags, target = nil)
    __checked(Primitive.socket_send(text, flags, target && __packed(target), [], self, true)) do
      target ? "sendto(2)" : "send(2)"
    end
  end

  def recv(length, flags = nil, buffer = nil) = __receive(length, flags, buffer) { |data, _| data }

  private

  def __become_socket(descriptor)
    Primitive.io_attach(self, descriptor, true, true)
    @do_not_reverse_lookup = BasicSocket.do_not_reverse_lookup
    self.sync = true
    binmode
  end

  def __open(family, type, protocol)
    __become_socket(__checked(Primitive.socket_open(family, type, protocol)) { "socket(2)" })
  end

  # Raises if a primitive gave a negated `errno`. The block describes the call.
  def __checked(result)
    Primitive.is_a(result, Integer) && result < 0 ? raise(SystemCallError.new(yield, -result)) : result
  end

  def __would_block(result) = Primitive.identical(result, -Errno::EAGAIN::Errno)
  def __option(level, name) = __checked(Primitive.socket_option(level, name, self)) { "getsockopt(2)" }
  def __socket_type = __option(Socket::SOL_SOCKET, Socket::SO_TYPE).unpack1("i")
  def __address(sockaddr) = Addrinfo.__send__(:__of, sockaddr, __socket_type)
  def __packed(address) = Primitive.is_a(address, Addrinfo) ? address.to_sockaddr : Primitive.to_str(address)
  def __read_nonblock(length, buffer, exception) = __read_now(length, buffer, exception)
  def __write_nonblock(object, exception) = __write_now(object, exception)

  def __not_ready(exception, call)
    Primitive.check_boolean(:exception, exception)
    exception ? raise(IO::EAGAINWaitReadable, "#{call} would block") : :wait_readable
  end

  # Only a datagram can be empty. From a stream, nothing means that the peer has closed it.
  def __has_ended(data) = data.empty? && __socket_type != Socket::SOCK_DGRAM

  # Yields the data and the sender. It waits unless it is told what to do about an `exception`.
  def __receive(length, flags, buffer, exception = (waits = true))
    buffer &&= Primitive.check_frozen(Primitive.to_str(buffer))
    result = Primitive.socket_receive(length, flags || 0, 0, self, waits)
    return __not_ready(exception, "recvfrom(2)") if __would_block(result)
    data, sender = __checked(result) { "recvfrom(2)" }
    data = __store(data, buffer)
    yield data, sender unless __has_ended(data) && length != 0
  end

  def __recv_nonblock(length, flags, buffer, exception) = __receive(length, flags, buffer, exception) { |data, _| data }
  def __sendmsg(text, flags, target, controls) = __send_message(text, flags, target, controls, true)

  def __sendmsg_nonblock(text, flags, target, controls, exception)
    __send_message(text, flags, target, controls, false) do
      exception ? raise(IO::EAGAINWaitWritable, "sendmsg(2) would block") : :wait_writable
    end
  end

  def __send_message(text, flags, target, controls, waits)
    family = getsockname.unpack1("S") unless controls.empty?
    controls = controls.flat_map do |control|
      fields = Array.try_convert(control) || [control.level, control.type, control.data]
      raise ArgumentError, "an argument for control message must be 3 elements" unless fields.size == 3
      [*Names.control_numbers(family, fields[0], fields[1]), fields[2]]
    end
    result = Primitive.socket_send(text, flags || 0, target && __packed(target), controls, self, waits)
    __would_block(result) ? yield : __checked(result) { "sendmsg(2)" }
  end

  def __recvmsg(length, flags, control_length, takes_rights)
    __receive_message(length, flags, control_length, takes_rights, true)
  end

  def __recvmsg_nonblock(length, flags, control_length, takes_rights, exception)
    __receive_message(length, flags, control_length, takes_rights, false) { __not_ready(exception, "recvmsg(2)") }
  end

  def __receive_message(length, flags, control_length, takes_rights, waits)
    # No message is larger than what the socket can hold.
    length ||= [__option(Socket::SOL_SOCKET, Socket::SO_RCVBUF).unpack1("i"), 1 << 16].max
    result = Primitive.socket_receive(length, flags || 0, control_length || 1 << 14, self, waits)
    return yield if __would_block(result)
    data, sender, flags, fields = __checked(result) { "recvmsg(2)" }
    family = getsockname.unpack1("S")
    controls = fields.each_slice(3).map { Socket::AncillaryData.new(family, *it) }
    controls.each { it.__send__(:__take_rights, takes_rights) }
    [data, __address(sender), flags, *controls] unless __has_ended(data) && controls.empty? && length != 0
  end

  def __bind(address, &) = __checked(Primitive.socket_bind(address, self), &)
  def __listen(backlog) = __checked(Primitive.socket_listen(backlog, self)) { "listen(2)" }

  def __connect(address, timeout = nil, &describe)
    # A UNIX socket whose server has a full backlog offers nothing to wait on.
    sleep(0.001) while __would_block(result = Primitive.socket_connect(address, self, true))
    if result == -Errno::EINPROGRESS::Errno || result == -Errno::EALREADY::Errno
      raise IO::TimeoutError, "Connect timed out!" unless wait_writable(timeout)
      result = -__option(Socket::SOL_SOCKET, Socket::SO_ERROR).unpack1("i")
    end
    __checked(result, &describe)
  end

  # Yields the new descriptor and the peer. `exception` is as for `__receive`.
  def __accept(exception = (waits = true))
    nil while (result = Primitive.socket_accept(self, waits)) == -Errno::ECONNABORTED::Errno
    __would_block(result) ? __not_ready(exception, "accept(2)") : yield(*__checked(result) { "accept(2)" })
  end

  def __closing_on_failure
    result = yield
  ensure
    close unless result
  end
end
