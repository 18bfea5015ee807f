class UNIXSocket < BasicSocket
  class << self
    def pair(type = :STREAM, protocol = 0, &) = Socket.__send__(:__pair, self, :UNIX, type, protocol, &)
    alias socketpair pair
  end

  def initialize(path)
    __open_at(path) { |address, name| __connect(address) { "connect(2) for #{name}" } }
  end

  def path = (@path ||= __path_in(getsockname).freeze).dup
  def addr = [+"AF_UNIX", __path_in(getsockname)]
  def peeraddr = [+"AF_UNIX", __path_in(getpeername)]

  def recvfrom(length, flags = nil, buffer = nil)
    __receive(length, flags, buffer) { |data, sender| [data, [+"AF_UNIX", __path_in(sender)]] }
  end

  def send_io(io)
    unless io.respond_to?(:fileno) || io.respond_to?(:to_int)
      raise TypeError, "neither IO nor file descriptor"
    end
    descriptor = io.respond_to?(:fileno) ? io.fileno : io.to_int
    __sendmsg("\0", 0, nil, [[Socket::SOL_SOCKET, Socket::SCM_RIGHTS, [descriptor].pack("i")]])
    nil
  end

  def recv_io(kind = IO, mode = nil)
    _, _, _, (_, type, data) = __checked(Primitive.socket_receive(1, 0, 20, self, true)) { "recvmsg(2)" }
    raise SocketError, "file descriptor was not passed" unless type == Socket::SCM_RIGHTS && data.bytesize == 4
    kind.nil? ? data.unpack1("i") : kind.for_fd(data.unpack1("i"), *mode)
  end

  private

  def __path_in(sockaddr) = sockaddr.empty? ? "".b : Socket.unpack_sockaddr_un(sockaddr)

  def __open_at(path)
    is_abstract = Primitive.is_a(path, String) && path.getbyte(0) == 0
    address = Socket.sockaddr_un(path = is_abstract ? path : Primitive.file_path(path))
    __open(Socket::AF_UNIX, Socket::SOCK_STREAM, 0)
    __closing_on_failure { yield address, path }
  end
end

class UNIXServer < UNIXSocket
  def initialize(path)
    __open_at(path) do |address, name|
      __bind(address) { "connect(2) for #{name}" }
      @path = name.dup.freeze
      __listen(Socket::SOMAXCONN)
    end
  end

  def listen(backlog) = __listen(backlog)
  def accept = __accept { |descriptor, _| UNIXSocket.for_fd(descriptor) }
  def sysaccept = __accept { |descriptor, _| descriptor }

  private def __accept_nonblock(exception) = __accept(exception) { |descriptor, _| UNIXSocket.for_fd(descriptor) }
end
