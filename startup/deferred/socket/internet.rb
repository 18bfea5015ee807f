class IPSocket < BasicSocket
  def self.getaddress(host) = Addrinfo.ip(host).ip_address

  def addr(reverse_lookup = nil) = __fields(getsockname, reverse_lookup)
  def peeraddr(reverse_lookup = nil) = __fields(getpeername, reverse_lookup)
  def recvfrom(length, flags = nil, buffer = nil) = __receive(length, flags, buffer) { [_1, __fields(_2, nil)] }

  def inspect
    return super if closed?
    family, port, address = addr(:numeric)
    "#{super.chop}, #{family}, #{address}, #{port}>"
  rescue IOError, SystemCallError, SocketError
    super
  end

  private

  # A stream names no sender.
  def __fields(sockaddr, reverse_lookup)
    return if sockaddr.empty?
    Names.ip_fields(sockaddr, Names.is_numeric(reverse_lookup, @do_not_reverse_lookup))
  end

  def __describe(call, host, port) = "#{call} for #{host.inspect} port #{port}"

  # Yields each answer until the block succeeds, and otherwise raises its last error.
  def __try_each(answers)
    answers.each_with_index do |answer, index|
      return yield(*answer)
    rescue SystemCallError
      raise if index == answers.size - 1
    end
  end
end

class TCPSocket < IPSocket
  def self.gethostbyname(host)
    warn("TCPSocket.gethostbyname is deprecated; use Addrinfo.getaddrinfo instead.", uplevel: 0)
    Names.host_entry(host, &:ip_address)
  end

  # Tries one address after another, whatever `fast_fallback` says.
  def initialize(
    host, port, local_host = nil, local_port = nil,
    resolv_timeout: nil, connect_timeout: nil, open_timeout: nil, fast_fallback: nil
  )
    if open_timeout && (connect_timeout || resolv_timeout)
      raise ArgumentError, "Cannot specify open_timeout along with connect_timeout or resolv_timeout"
    end
    deadline = open_timeout && __now + open_timeout
    answers = Names.resolve(host, port, nil, :STREAM, nil, nil, open_timeout || resolv_timeout)
    __try_each(answers) do |sockaddr, family, type, protocol|
      __open(family, type, protocol)
      __closing_on_failure do
        __bind_locally(local_host, local_port, family) if local_host || local_port
        patience = deadline ? [deadline - __now, 0].max : connect_timeout
        __connect(sockaddr, patience) { __describe("connect(2)", host, port) }
      rescue IO::TimeoutError
        raise IO::TimeoutError, "user specified timeout for #{host}:#{port}"
      end
    end
  end

  private

  def __now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def __bind_locally(host, port, family)
    own = Names.resolve(host, port, nil, :STREAM).find { it[1] == family }
    raise Errno::EAFNOSUPPORT, __describe("bind(2)", host, port) unless own
    __bind(own.first) { __describe("bind(2)", host, port) }
  end
end

class TCPServer < TCPSocket
  def initialize(host = nil, port)
    answers = Names.resolve(host, port.nil? || "" == port ? 0 : port, nil, :STREAM, nil, Socket::AI_PASSIVE)
    __try_each(answers) do |sockaddr, family, type, protocol|
      __open(family, type, protocol)
      __closing_on_failure do
        setsockopt(Socket::SOL_SOCKET, Socket::SO_REUSEADDR, true)
        __bind(sockaddr) { __describe("bind(2)", host, port) }
        __listen(Socket::SOMAXCONN)
      end
    end
  end

  def listen(backlog) = __listen(backlog)
  def accept = __accept { |descriptor, _| TCPSocket.for_fd(descriptor) }
  def sysaccept = __accept { |descriptor, _| descriptor }

  private def __accept_nonblock(exception) = __accept(exception) { |descriptor, _| TCPSocket.for_fd(descriptor) }
end

class UDPSocket < IPSocket
  def initialize(family = Socket::AF_INET) = __open(Names.family_of(family), Socket::SOCK_DGRAM, 0)
  def bind(host, port) = __with_address(host, port) { |address| __bind(address) { __describe("bind(2)", host, port) } }

  def connect(host, port)
    __with_address(host, port) { |address| __connect(address) { __describe("connect(2)", host, port) } }
  end

  def send(text, flags, *target)
    return super unless target.size == 2
    __with_address(*target) do |address|
      __checked(Primitive.socket_send(text, flags, address, [], self, true)) { __describe("sendto(2)", *target) }
    end
  end

  private

  def __with_address(host, port)
    __try_each(Names.resolve(host, port, getsockname.unpack1("S"), :DGRAM)) { |address, *| yield address }
  end

  def __recvfrom_nonblock(length, flags, buffer, exception)
    __receive(length, flags, buffer, exception) { [_1, __fields(_2, nil)] }
  end
end
