require "socket"

server = Addrinfo.tcp("127.0.0.1", 0).listen
p server.accept_nonblock(exception: false), (server.accept_nonblock rescue $!)
Socket.tcp("127.0.0.1", server.local_address.ip_port, connect_timeout: 30) do |client|
  peer, address = server.accept
  p address.ip_address, client.read_nonblock(1, exception: false), (client.recv_nonblock(1) rescue $!)
  p peer.write_nonblock("ready"), client.wait_readable.equal?(client), client.recv_nonblock(9)
end

UNIXSocket.pair(:DGRAM) do |one, other|
  one.sendmsg("with rights", 0, nil, Socket::AncillaryData.unix_rights(STDIN, STDERR))
  data, _, flags, control = other.recvmsg(scm_rights: true)
  p data, flags & Socket::MSG_TRUNC, control.cmsg_is?(:SOCKET, :RIGHTS), control.unix_rights.size
  p other.recvmsg_nonblock(exception: false)
end
