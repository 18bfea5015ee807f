# Packing addresses, and looking hosts and services up.
class Socket
  class << self
    def sockaddr_in(port, host) = Names.resolve(host, port.nil? && host.nil? ? 0 : port, nil, :DGRAM).first.first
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
      [AF_UNIX, path].pack(path.empty? || path.start_with?("\0") ? "Sa*" : "Sa108")
    end
    alias pack_sockaddr_un sockaddr_un

    def unpack_sockaddr_un(address)
      family, path = (Primitive.is_a(address, Addrinfo) ? address.to_sockaddr : Primitive.to_str(address)).unpack("Sa*")
      raise ArgumentError, family ? "not an AF_UNIX sockaddr" : "too short sockaddr" unless family == AF_UNIX
      path.sub(/\0+\z/n, "")
    end

    def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, reverse_lookup = nil)
      numeric = Names.is_numeric(reverse_lookup, BasicSocket.do_not_reverse_lookup)
      Names.resolve(host, service, family, type, protocol, flags).map do |sockaddr, *numbers, canonname|
        Names.ip_fields(sockaddr, numeric).tap { it[2] = canonname if canonname } + numbers
      end
    end

    def getnameinfo(address, flags = nil)
      address = address.to_sockaddr if Primitive.is_a(address, Addrinfo)
      sockaddr = String.try_convert(address)
      return Primitive.socket_describe(sockaddr, flags || 0) if sockaddr
      parts = Array.try_convert(address) or raise TypeError, "expecting String or Array"
      raise ArgumentError, "array size should be 3 or 4, #{parts.size} given" if parts.size < 3
      type = (flags || 0) & NI_DGRAM == 0 ? :STREAM : :DGRAM
      found = Names.resolve(parts[3] || parts[2], parts[1], parts[0], type, nil, parts[3] && AI_NUMERICHOST)
      Primitive.socket_describe(found.first.first, flags || 0)
    end

    def gethostbyname(host)
      warn("Socket.gethostbyname is deprecated; use Addrinfo.getaddrinfo instead.", uplevel: 0)
      Names.host_entry(host) { it.to_sockaddr.unpack1(it.ipv4? ? "@4a4" : "@8a16") }
    end

    def gethostbyaddr(bytes, family = nil)
      warn("Socket.gethostbyaddr is deprecated; use Addrinfo#getnameinfo instead.", uplevel: 0)
      bytes = Primitive.to_str(bytes).b
      family = Names.family_of(family || (bytes.size == 16 ? :INET6 : :INET))
      raise SocketError, "host not found" unless bytes.size == (family == AF_INET6 ? 16 : 4)
      sockaddr = [family, bytes].pack(bytes.size == 16 ? "Sx6a16x4" : "Sx2a4x8")
      [Primitive.socket_describe(sockaddr, NI_NAMEREQD)[0], [], family, bytes]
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
      Primitive.socket_service_name(port, protocol ||= "tcp") ||
        raise(SocketError, "no such service for port #{port}/#{protocol}")
    end
  end
end
