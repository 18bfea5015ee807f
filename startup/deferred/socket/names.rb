# Between names and numbers: of constants, hosts and services.
class << Socket
  def sockaddr_in(port, host) = __resolve(host, port.nil? && host.nil? ? 0 : port, nil, :DGRAM).first.first
  alias pack_sockaddr_in sockaddr_in

  def unpack_sockaddr_in(address)
    address = Addrinfo.new(address) unless Primitive.is_a(address, Addrinfo)
    raise ArgumentError, "too short sockaddr" if address.to_sockaddr.bytesize < 2
    address.ip? ? address.ip_unpack.reverse : raise(ArgumentError, "not an AF_INET/AF_INET6 sockaddr")
  end

  # A path that starts with NUL is abstract, and all of its bytes count.
  def sockaddr_un(path)
    path = Primitive.to_str(path).b
    raise ArgumentError, "too long unix socket path (#{path.size} bytes given but 108 bytes max)" if path.size > 108
    [Socket::AF_UNIX, path].pack(path.empty? || path.start_with?("\0") ? "Sa*" : "Sa108")
  end
  alias pack_sockaddr_un sockaddr_un

  def unpack_sockaddr_un(address)
    family, path = (Primitive.is_a(address, Addrinfo) ? address.to_sockaddr : Primitive.to_str(address)).unpack("Sa*")
    raise ArgumentError, family ? "not an AF_UNIX sockaddr" : "too short sockaddr" unless family == Socket::AF_UNIX
    path.sub(/\0+\z/n, "")
  end

  def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, reverse_lookup = nil)
    numeric = __is_numeric(reverse_lookup, BasicSocket.do_not_reverse_lookup)
    __resolve(host, service, family, type, protocol, flags).map do |sockaddr, *numbers, canonname|
      __ip_fields(sockaddr, numeric).tap { it[2] = canonname if canonname } + numbers
    end
  end

  def getnameinfo(address, flags = nil)
    address = address.to_sockaddr if Primitive.is_a(address, Addrinfo)
    sockaddr = String.try_convert(address)
    return Primitive.socket_describe(sockaddr, flags || 0) if sockaddr
    parts = Array.try_convert(address) or raise TypeError, "expecting String or Array"
    raise ArgumentError, "array size should be 3 or 4, #{parts.size} given" if parts.size < 3
    type = (flags || 0) & Socket::NI_DGRAM == 0 ? :STREAM : :DGRAM
    found = __resolve(parts[3] || parts[2], parts[1], parts[0], type, nil, parts[3] && Socket::AI_NUMERICHOST)
    Primitive.socket_describe(found.first.first, flags || 0)
  end

  def gethostbyname(host)
    warn("Socket.gethostbyname is deprecated; use Addrinfo.getaddrinfo instead.", uplevel: 0)
    __host_entry(host) { it.to_sockaddr.unpack1(it.ipv4? ? "@4a4" : "@8a16") }
  end

  def gethostbyaddr(bytes, family = nil)
    warn("Socket.gethostbyaddr is deprecated; use Addrinfo#getnameinfo instead.", uplevel: 0)
    bytes = Primitive.to_str(bytes).b
    family = __family(family || (bytes.size == 16 ? :INET6 : :INET))
    raise SocketError, "host not found" unless bytes.size == (family == Socket::AF_INET6 ? 16 : 4)
    sockaddr = [family, bytes].pack(bytes.size == 16 ? "Sx6a16x4" : "Sx2a4x8")
    [Primitive.socket_describe(sockaddr, Socket::NI_NAMEREQD)[0], [], family, bytes]
  end

  def getservbyname(service, protocol = nil)
    service = Primitive.to_str(service)
    Primitive.socket_service_port(service, protocol ||= "tcp") || Integer(service, exception: false) ||
      raise(SocketError, "no such service #{service}/#{protocol}")
  end

  def getservbyport(port, protocol = nil)
    unless (port = Primitive.to_long(port)).between?(0, 0xffff)
      raise RangeError, "integer #{port} too #{port < 0 ? "small" : "big"} to convert into 'int16_t'"
    end
    Primitive.socket_service_name(port, protocol ||= "tcp") or raise SocketError, "no such service for port #{port}/#{protocol}"
  end

  private

  # A number, or the name of a constant with or without its prefix.
  def __constant(value, prefixes, complaint)
    name = Primitive.is_a(value, Symbol) ? value.name : String.try_convert(value)
    return Primitive.to_long(value) unless name
    Array(prefixes).each do |prefix|
      full = name.start_with?(prefix) ? name : prefix + name
      return Socket::Constants.const_get(full) if full.match?(/\A\w+\z/) && Socket::Constants.const_defined?(full, false)
    end
    raise SocketError, "#{complaint}: #{name}"
  end

  # The name, less its prefix, of the constant with this value.
  def __name_of(prefix, number)
    synonyms = /_(LOCAL|ROUTE|HOPOPTS|PMTUDISC_\w+|DEFAULT_\w+|MAX_MEMBERSHIPS|RECVRETOPTS|RTHDR_TYPE_0|GET_FILTER|SECURITY_\w+)\z/
    names = Socket::Constants.constants.select { it.start_with?(prefix) && Socket::Constants.const_get(it) == number }
    names.min_by { synonyms.match?(it) ? 1 : 0 }&.name&.delete_prefix(prefix)
  end

  def __family(family) = __constant(family, %w[AF_ PF_], "unknown socket domain")
  def __type(type) = __constant(type, "SOCK_", "unknown socket type")
  def __is_ip(family) = family == Socket::AF_INET || family == Socket::AF_INET6
  def __level(family, level) = __constant(level, __is_ip(family) ? %w[SOL_ IPPROTO_] : "SOL_", "unknown protocol level")

  # The name of a level, and the prefix of its options.
  def __level_names(family, level)
    return %w[SOCKET SO_] if level == Socket::SOL_SOCKET
    name = __is_ip(family) && %w[IP IPV6 TCP UDP].find { Socket::Constants.const_get("IPPROTO_#{it}") == level }
    name ? [name, "#{name}_"] : []
  end

  def __option_numbers(family, level, option)
    name, prefix = __level_names(family, level = __level(family, level))
    [level, prefix ? __constant(option, prefix, "unknown #{name == "SOCKET" ? "socket" : name} level option name") : Primitive.to_long(option)]
  end

  def __control_numbers(family, level, type)
    level = __level(family, level)
    return __option_numbers(family, level, type) unless level == Socket::SOL_SOCKET
    [level, __constant(type, "SCM_", "unknown UNIX control message")]
  end

  def __resolve(host, service, family = nil, type = nil, protocol = nil, flags = nil, timeout = nil)
    host = [host].pack("N").bytes.join(".") if Primitive.is_a(host, Integer)
    host = {"" => "0.0.0.0", "<any>" => "0.0.0.0", "<broadcast>" => "255.255.255.255"}.fetch(host, host) unless host.nil?
    service = service.to_s if Primitive.is_a(service, Integer)
    numbers = [__family(family || 0), __type(type || 0), protocol || 0, flags || 0]
    return Primitive.socket_resolve(host, service, *numbers) if timeout.nil? || host.nil? || host.match?(/\A[\d.]+\z|:/)
    lookup = Thread.new do
      Thread.current.report_on_exception = false
      Primitive.socket_resolve(host, service, *numbers)
    end
    lookup.join(timeout) ? lookup.value : raise(IO::TimeoutError, "user specified timeout for #{host}:#{service}")
  end

  def __is_numeric(reverse_lookup, default)
    case reverse_lookup
    when nil then default
    when true, :hostname then false
    when false, :numeric then true
    when Symbol then raise ArgumentError, "invalid reverse_lookup flag: :#{reverse_lookup}"
    else raise TypeError, "wrong argument type #{reverse_lookup.class} (expected Symbol)"
    end
  end

  # The family's name, the port, the host's name and its address.
  def __ip_fields(sockaddr, numeric)
    number, port = Primitive.socket_describe(sockaddr, Socket::NI_NUMERICHOST | Socket::NI_NUMERICSERV)
    name = numeric ? number.dup : Primitive.socket_describe(sockaddr, 0)[0]
    [sockaddr.unpack1("S") == Socket::AF_INET ? +"AF_INET" : +"AF_INET6", port.to_i, name, number]
  end

  def __host_entry(host, &)
    found = Addrinfo.getaddrinfo(host, nil, nil, :STREAM, nil, Socket::AI_CANONNAME)
    family = found.first.afamily
    [found.first.canonname&.dup || host, [], family, *found.select { it.afamily == family }.map(&)]
  end
end
