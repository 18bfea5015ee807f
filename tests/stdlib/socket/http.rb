require "net/http"
require "timeout"

server = TCPServer.new("127.0.0.1", 0)
serving = Thread.new do
  peer = server.accept
  head = peer.gets("\r\n\r\n")
  body = peer.read(head[/content-length: (\d+)/i, 1].to_i)
  peer.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n#{body.size.to_s(16)}\r\n#{body.reverse}\r\n0\r\n\r\n")
  peer.close
  head.lines.first
end
http = Net::HTTP.new("127.0.0.1", server.addr[1], nil)
response = http.post("/path", "some text", "Content-Type" => "text/plain")
p response.code, response.body, serving.value

# Nobody accepts from here on.
http.read_timeout = 0.01
http.max_retries = 0
p (http.get("/") rescue $!.class), (Timeout.timeout(0.01) { TCPSocket.new("127.0.0.1", server.addr[1]).read } rescue $!)
