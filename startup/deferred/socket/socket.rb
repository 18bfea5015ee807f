class Socket
  class ResolutionError < SocketError
    def error_code = @error_code
  end

  class Ifaddr
    def name = @name
    def ifindex = @index
    def flags = @flags
    def addr = Addrinfo.__send__(:__of, @address)
    def netmask = Addrinfo.__send__(:__of, @mask)
    def broadaddr = (Addrinfo.__send__(:__of, @other) if @flags & IFF_BROADCAST != 0)
    def dstaddr = (Addrinfo.__send__(:__of, @other) if @flags & IFF_POINTOPOINT != 0)

    def inspect
      bits = (0..31).map { 1 << it }.select { @flags & it != 0 }
      names = bits.map { Names.name_of("IFF_", it) || "0x#{it.to_s(16)}" }.join(",")
      addresses = {"" => addr, "netmask=" => netmask, "broadcast=" => broadaddr, "dstaddr=" => dstaddr}.compact
      "#<#{self.class} #{[@name, names, *addresses.map { |label, it| label + it.inspect_sockaddr }].join(" ")}>"
    end

    private def __set(*fields) = tap { @name, @index, @flags, @address, @mask, @other = fields }
  end

  @tcp_fast_fallback = [nil, "0"].include?(ENV["RUBY_TCP_NO_FAST_FALLBACK"])

  class << self
    def tcp_fast_fallback = Socket.instance_exec { @tcp_fast_fallback }

    def tcp_fast_fallback=(enabled)
      Socket.instance_exec { @tcp_fast_fallback = !!enabled }
    end

    def pair(domain, type = :STREAM, protocol = 0, &) = __pair(self, domain, type, protocol, &)
    alias socketpair pair
    def gethostname = Primitive.socket_host_name
    def getifaddrs = Primitive.socket_interfaces.map { Ifaddr.allocate.__send__(:__set, *it) }
    def ip_address_list = getifaddrs.filter_map { it.addr if it.addr&.ip? && it.flags & IFF_UP != 0 }

    private

    def __pair(kind, domain, type, protocol)
      result = Primitive.socket_open_pair(Names.family_of(domain), Names.type_of(type || :STREAM), protocol || 0)
      raise SystemCallError.new("socketpair(2)", -result) if Primitive.is_a(result, Integer)
      sockets = result.map { kind.allocate.__send__(:__become_socket, it) }
      return sockets unless block_given?
      begin
        yield sockets
      ensure
        sockets.each(&:close)
      end
    end
  end

  def initialize(domain, type = :STREAM, protocol = nil)
    __open(Names.family_of(domain), Names.type_of(type || :STREAM), protocol || 0)
  end

  def bind(address) = __bind(__packed(address)) { "bind(2) for #{__describe(address)}" }
  def connect(address) = __connect(__packed(address)) { "connect(2) for #{__describe(address)}" }
  def listen(backlog) = __listen(backlog)
  def accept = __accept { |descriptor, peer| [Socket.for_fd(descriptor), __address(peer)] }
  def sysaccept = __accept { |descriptor, peer| [descriptor, __address(peer)] }
  def recvfrom(length, flags = nil, buffer = nil) = __receive(length, flags, buffer) { [_1, __address(_2)] }

  private

  def __describe(address) = (Addrinfo === address ? address : Addrinfo.new(address)).inspect_sockaddr
  def __accept_nonblock(exception) = __accept(exception) { [Socket.for_fd(_1), __address(_2)] }

  def __recvfrom_nonblock(length, flags, buffer, exception)
    __receive(length, flags, buffer, exception) { [_1, __address(_2)] }
  end

  def __connect_nonblock(address, exception)
    case -(result = Primitive.socket_connect(__packed(address), self, false))
    when Errno::EINPROGRESS::Errno
      return exception ? raise(IO::EINPROGRESSWaitWritable, "connect(2) would block") : :wait_writable
    when Errno::EISCONN::Errno then return 0 unless exception
    end
    __checked(result) { "connect(2) for #{__describe(address)}" }
  end
end
