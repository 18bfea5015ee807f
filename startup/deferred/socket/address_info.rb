# A packed socket address, with the kind of socket that it is for.
class Addrinfo
  class << self
    def getaddrinfo(host, service, family = nil, type = nil, protocol = nil, flags = nil, timeout: nil)
      Names.resolve(host, service, family, type, protocol, flags, timeout).map do |fields|
        allocate.__send__(:__set, *fields).__send__(:__asked_as, host, service)
      end
    end

    def ip(host) = getaddrinfo(host, nil).first.__send__(:__retype, 0, 0)
    def tcp(host, port) = getaddrinfo(host, port, nil, Socket::SOCK_STREAM, Socket::IPPROTO_TCP).first
    def udp(host, port) = getaddrinfo(host, port, nil, Socket::SOCK_DGRAM, Socket::IPPROTO_UDP).first
    def unix(path, type = Socket::SOCK_STREAM) = new(Socket.sockaddr_un(path), Socket::PF_UNIX, type)

    private

    def __of(sockaddr, type = 0, protocol = 0)
      sockaddr && allocate.__send__(:__set, sockaddr, sockaddr.unpack1("S") || 0, type, protocol, nil)
    end
  end

  def initialize(address, family = nil, type = nil, protocol = nil)
    raise TypeError, "already initialized socket address" if @sockaddr
    family, type = Names.family_of(family || 0), Names.type_of(type || 0)
    protocol = Primitive.to_long(protocol || 0)
    parts = Array.try_convert(address)
    return __set(Primitive.to_str(address).b, family, type, protocol, nil) unless parts
    case own = Names.family_of(Primitive.to_str(parts[0]))
    when Socket::AF_UNIX then __set(Socket.sockaddr_un(parts[1]), own, Socket::SOCK_STREAM, 0, nil)
    when Socket::AF_INET, Socket::AF_INET6
      port, flags = Primitive.to_long(parts[1]), Socket::AI_NUMERICHOST | Socket::AI_NUMERICSERV
      family = own if family == 0
      found = Addrinfo.getaddrinfo(Primitive.to_str(parts[3]), port, family, type == 0 ? :DGRAM : type, protocol, flags)
      __set(found.first.to_sockaddr, family, type, protocol, nil).__send__(:__asked_as, parts[2], port)
    else raise SocketError, "unexpected address family"
    end
  end

  def to_sockaddr = __sockaddr.dup
  alias to_s to_sockaddr
  def afamily = __sockaddr.unpack1("S") || Socket::AF_UNSPEC
  def pfamily = __sockaddr && @pfamily
  def socktype = __sockaddr && @socktype
  def protocol = __sockaddr && @protocol
  def canonname = __sockaddr && @canonname
  def unix? = afamily == Socket::AF_UNIX
  def ipv4? = afamily == Socket::AF_INET
  def ipv6? = afamily == Socket::AF_INET6
  def ip? = ipv4? || ipv6?
  def ip_unpack = [ip_address, ip_port]
  def ip_address = __ip && getnameinfo(Socket::NI_NUMERICHOST | Socket::NI_NUMERICSERV)[0]
  def ip_port = __ip && (@sockaddr.unpack1("@2n") or raise SocketError, "too short sockaddr")
  def unix_path = unix? ? Socket.unpack_sockaddr_un(@sockaddr) : raise(SocketError, "need AF_UNIX address")

  def getnameinfo(flags = nil)
    Primitive.socket_describe(__sockaddr, (flags || 0) | (@socktype == Socket::SOCK_DGRAM ? Socket::NI_DGRAM : 0))
  end

  def ipv4_private? = __within(32, 10, 8) || __within(32, 0xac1, 12) || __within(32, 0xc0a8, 16)
  def ipv4_loopback? = __within(32, 127, 8)
  def ipv4_multicast? = __within(32, 0xe, 4)
  def ipv6_unspecified? = __within(128, 0, 128)
  def ipv6_loopback? = __within(128, 1, 128)
  def ipv6_multicast? = __within(128, 0xff, 8)
  def ipv6_linklocal? = __within(128, 0xfe80 >> 6, 10)
  def ipv6_sitelocal? = __within(128, 0xfec0 >> 6, 10)
  def ipv6_unique_local? = __within(128, 0xfc >> 1, 7)
  def ipv6_v4mapped? = __within(128, 0xffff, 96)
  def ipv6_v4compat? = __within(128, 0, 96) && !__within(128, 0, 127)

  {nodelocal: 1, linklocal: 2, sitelocal: 5, orglocal: 8, global: 14}.each do |name, scope|
    define_method(:"ipv6_mc_#{name}?") { ipv6_multicast? && @sockaddr.getbyte(9) & 0xf == scope }
  end

  def ipv6_to_ipv4
    return unless ipv6_v4mapped? || ipv6_v4compat?
    Addrinfo.__send__(:__of, [Socket::AF_INET, @sockaddr.byteslice(20, 4)].pack("Sx2a4x8"), @socktype, @protocol)
  end

  def inspect_sockaddr
    return +"empty-sockaddr" if __sockaddr.empty?
    case afamily
    when Socket::AF_UNSPEC then +"UNSPEC"
    when Socket::AF_INET then ip_port == 0 ? ip_address : "#{ip_address}:#{ip_port}"
    when Socket::AF_INET6 then ip_port == 0 ? ip_address : "[#{ip_address}]:#{ip_port}"
    when Socket::AF_UNIX then __inspect_path(unix_path)
    when Socket::AF_PACKET then __inspect_link
    else "#{Names.name_of("AF_", afamily) || "family #{afamily}"} address format unknown"
    end
  end

  def inspect
    is_internet = pfamily == Socket::PF_INET || pfamily == Socket::PF_INET6
    usual = {[Socket::SOCK_STREAM, Socket::IPPROTO_TCP] => "TCP", [Socket::SOCK_DGRAM, Socket::IPPROTO_UDP] => "UDP"}
    kind = is_internet && usual.find { |(type, own), _| type == @socktype && [0, own].include?(@protocol) }&.last
    kind ||= [
      (Names.name_of("SOCK_", @socktype)&.then { "SOCK_#{it}" } || "SOCK_#{@socktype}" if @socktype != 0),
      ((Names.name_of("IPPROTO_", @protocol) if is_internet) || "UNKNOWN_PROTOCOL(#{@protocol})" if @protocol != 0)
    ]
    family = "PF_#{Names.name_of("PF_", @pfamily) || "(#{@pfamily})"}" unless [0, afamily].include?(@pfamily)
    "#<#{self.class}: #{[inspect_sockaddr, family, *kind, @canonname, @asked && "(#{@asked})"].compact.join(" ")}>"
  end

  # By name, since the numbers differ between systems.
  def marshal_dump
    name = lambda do |prefix, number|
      prefix + (Names.name_of(prefix, number) or raise SocketError, "unknown #{prefix}#{number}")
    end
    address = unix? ? unix_path : getnameinfo(Socket::NI_NUMERICHOST | Socket::NI_NUMERICSERV)
    type, own = @socktype == 0 ? 0 : name["SOCK_", @socktype], @protocol == 0 ? 0 : name["IPPROTO_", @protocol]
    [name["AF_", afamily], address, name["PF_", @pfamily], type, own, @canonname, @asked]
  end

  def marshal_load(fields)
    raise TypeError, "already initialized socket address" if @sockaddr
    _, address, family, type, protocol, canonname, @asked = Primitive.to_ary(fields)
    sockaddr = Primitive.is_a(address, Array) ? Socket.sockaddr_in(address[1], address[0]) : Socket.sockaddr_un(address)
    protocol = Names.constant(protocol, "IPPROTO_", "unexpected protocol")
    __set(sockaddr, Names.family_of(family), Names.type_of(type), protocol, canonname)
  end

  private

  def __sockaddr = @sockaddr || raise(TypeError, "uninitialized socket address")
  def __ip = ip? || raise(SocketError, "need IPv4 or IPv6 address")
  def __retype(type, protocol) = __set(@sockaddr, @pfamily, type, protocol, @canonname)

  def __set(sockaddr, family, type, protocol, canonname)
    @sockaddr, @pfamily, @socktype, @protocol, @canonname = sockaddr, family, type, protocol, canonname&.freeze
    self
  end

  # Remembers the names that were looked up, unless they are just the numbers.
  def __asked_as(host, service)
    host = nil unless Primitive.is_a(host, String) && host != ip_address
    service = nil unless Primitive.is_a(service, String) && service != ip_port.to_s
    @asked = "#{host}#{":#{service}" if service}" if host || service
    self
  end

  # Whether it is an IP address of `width` bits, the first `length` of which are `prefix`.
  def __within(width, prefix, length)
    return false unless width == 32 ? ipv4? : ipv6?
    (@sockaddr.byteslice(width == 32 ? 4 : 8, width / 8) || "").unpack1("H*").hex >> (width - length) == prefix
  end

  def __inspect_link
    protocol, index, hardware, kind, length = @sockaddr.unpack("@2niSCC")
    interface = Socket.getifaddrs.find { it.ifindex == index }&.name || index
    kind = %w[HOST BROADCAST MULTICAST OTHERHOST OUTGOING LOOPBACK FASTROUTE][kind.to_i] || "pkttype=#{kind}"
    bytes = @sockaddr.byteslice(12, length.to_i).to_s.bytes.map { format("%02x", it) }.join(":")
    "PACKET[protocol=#{protocol} #{interface} hatype=#{hardware} #{kind} hwaddr=#{bytes}]"
  end

  def __inspect_path(path)
    return +"empty-path-AF_UNIX-sockaddr" if path.empty?
    return "UNIX #{path.bytesize} bytes:#{path.bytes.map { format("%02x", it) }.join(":")}" if path.match?(/[^!-~]/n)
    path.start_with?("/") ? path : "UNIX #{path}"
  end
end
