require "socket.so"

addresses = [
  Addrinfo.tcp("127.0.0.1", 80), Addrinfo.udp("::1", 53), Addrinfo.ip("::ffff:127.0.0.1"), Addrinfo.unix("/tmp/socket"),
  Addrinfo.unix("relative", :DGRAM), Addrinfo.new(["AF_INET", 8, "localhost", "127.0.0.1"], nil, :STREAM),
  Addrinfo.getaddrinfo("localhost", 80, :INET, :STREAM).first, Addrinfo.new(Socket.sockaddr_in(1, "127.0.0.1"))
]
addresses.each do |it|
  p it, [it.afamily, it.pfamily, it.socktype, it.protocol, it.ipv4_loopback?, it.ipv6_loopback?, it.ipv6_to_ipv4]
  p it.marshal_dump, Marshal.load(Marshal.dump(it)).to_sockaddr == it.to_sockaddr
end
p Socket.sockaddr_in(80, "127.0.0.1"), Socket.unpack_sockaddr_in(Socket.sockaddr_in(443, "::1"))
p Socket.unpack_sockaddr_un(Socket.sockaddr_un("\0abstract")), (Socket.sockaddr_un("x" * 200) rescue $!)
p Socket.getaddrinfo("127.0.0.1", 25, nil, :STREAM), IPSocket.getaddress("::1")
p((Addrinfo.getaddrinfo("localhost", 1, nil, nil, nil, Socket::AI_NUMERICHOST) rescue [$!.class, $!.error_code]))
p (Socket.new(:NOWHERE, :STREAM) rescue $!), (Socket::Option.int(:INET, :TCP, :NOTHING, 1) rescue $!)
p Socket::Option.linger(true, 10), Socket::Option.bool(:INET, :SOCKET, :KEEPALIVE, true), Socket::Option.linger(0, 1).linger
p Socket::AncillaryData.unix_rights(STDERR), Socket::AncillaryData.ip_pktinfo(Addrinfo.ip("127.0.0.1"), 1).ip_pktinfo
p Socket.getifaddrs.any? { it.addr&.ipv4_loopback? && it.flags & Socket::IFF_LOOPBACK != 0 }
