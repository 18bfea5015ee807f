require "socket.so"

server = TCPServer.new("127.0.0.1", 0)
port = server.addr[1]
echo = Thread.new do
  peer = server.accept
  peer.each_line { peer.write(it.upcase) }
  peer.close
end
client = TCPSocket.new("127.0.0.1", port)
client.setsockopt(:TCP, :NODELAY, true)
p client.getsockopt(:IPPROTO_TCP, :TCP_NODELAY), client.getsockopt(:SOCKET, :TYPE).int, client.external_encoding
p client.peeraddr == ["AF_INET", port, "127.0.0.1", "127.0.0.1"], client.remote_address.ip_port == port
p client.send("one\n", 0), client.recv(4, Socket::MSG_PEEK), client.gets

# Both directions fill up, so the reader must not wait for the writer.
writer = Thread.new do
  client.write("#{"x" * 999}\n" * 8000)
  client.close_write
end
p client.read.size, client.recv(1), (client.write("more") rescue $!)
[writer, echo].each(&:join)
server.close
p((TCPSocket.new("127.0.0.1", port) rescue [$!.class, $!.message.sub(port.to_s, "N")]))

one, other = UNIXSocket.pair
reader, pipe = IO.pipe
one.send_io(pipe)
other.recv_io.syswrite("by a passed descriptor")
p reader.readpartial(100), one.addr, one.getpeereid == [Process.euid, Process.egid]

path = "/tmp/monoruby-socket-#{$$}"
server = UNIXServer.new(path)
UNIXSocket.open(path) { it << "hello" }
p server.path == path, File.socket?(path), server.accept.read
File.delete(path)

receiver, sender = UDPSocket.new, UDPSocket.new
receiver.bind("127.0.0.1", 0)
["datagram", ""].each { sender.send(it, 0, "127.0.0.1", receiver.addr[1]) }
p receiver.recvfrom(4).then { |data, from| [data, from.values_at(0, 3)] }, receiver.recv(4)
