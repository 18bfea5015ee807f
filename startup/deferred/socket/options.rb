class Socket
  # What an option and a control message share: bytes, and the numbers that say what they mean.
  module TaggedData
    def family = @family
    def level = @level
    def data = @data
    def int = __sized(4, "int").unpack1("i")

    private

    def __set(family, numbering, level, name, data)
      @family = Names.family_of(family)
      @level, @name = Names.public_send(numbering, @family, level, name)
      @data = Primitive.to_str(data)
    end

    def __sized(size, type)
      return @data if @data.bytesize == size
      raise TypeError, "size differ.  expected as sizeof(#{type})=#{size} but #{@data.bytesize}"
    end

    def __inspect(socket_prefix, label, value)
      level, prefix = Names.level_names(@family, @level)
      name = prefix && Names.name_of(@level == SOL_SOCKET ? socket_prefix : prefix, @name)
      family = Names.name_of("AF_", @family) || "family:#{@family}"
      "#<#{self.class}: #{family} #{level || "level:#{@level}"} #{name || "#{label}:#{@name}"} #{value}>"
    end
  end
  private_constant :TaggedData

  class Option
    include TaggedData

    class << self
      def int(family, level, name, number) = new(family, level, name, [Primitive.to_long(number)].pack("i"))
      def byte(family, level, name, number) = new(family, level, name, [Primitive.to_long(number)].pack("C"))
      def bool(family, level, name, truth) = int(family, level, name, truth ? 1 : 0)
      def ipv4_multicast_ttl(hops) = int(:INET, :IP, :MULTICAST_TTL, hops)
      def ipv4_multicast_loop(loops) = int(:INET, :IP, :MULTICAST_LOOP, loops)

      def linger(enabled, seconds)
        enabled = enabled ? 1 : 0 if true == enabled || false == enabled
        new(:UNSPEC, :SOCKET, :LINGER, [enabled, seconds].pack("ii"))
      end
    end

    def initialize(family, level, name, data) = __set(family, :option_numbers, level, name, data)
    def optname = @name
    alias to_s data
    def unpack(template) = @data.unpack(template)
    def byte = __sized(1, "char").getbyte(0)
    def bool = (@data.bytesize == 1 ? byte : int) != 0
    def ipv4_multicast_ttl = __expect(IPPROTO_IP, IP_MULTICAST_TTL, "ipv4_multicast_ttl") && int
    def ipv4_multicast_loop = __expect(IPPROTO_IP, IP_MULTICAST_LOOP, "ipv4_multicast_loop") && int

    def linger
      __expect(SOL_SOCKET, SO_LINGER, "linger")
      enabled, seconds = __sized(8, "struct linger").unpack("ii")
      [enabled.between?(0, 1) ? enabled == 1 : enabled, seconds]
    end

    def inspect
      value =
        case [@level == SOL_SOCKET && @name, @data.bytesize]
        in [^(SO_LINGER), 8]
          on, seconds = linger
          "#{{true => "on", false => "off"}[on] || "on(#{on})"} #{seconds}sec"
        in [^(SO_TYPE), 4] then "SOCK_#{Names.name_of("SOCK_", int)}"
        in [^(SO_ERROR), 4] then "#{Primitive.errno_description(int)} (#{int})"
        in [^(SO_RCVTIMEO) | ^(SO_SNDTIMEO), 16] then format("%d.%06dsec", *unpack("qq"))
        in [_, 4] then int
        else @data.dump
        end
      __inspect("SO_", "optname", value)
    end

    private def __expect(level, name, kind)
      [@level, @name] == [level, name] || raise(TypeError, "#{kind} socket option expected")
    end
  end

  class AncillaryData
    include TaggedData

    class << self
      def int(family, level, type, number) = new(family, level, type, [Primitive.to_long(number)].pack("i"))

      def unix_rights(*ios)
        raise TypeError, "IO expected" unless ios.all?(IO)
        new(:UNIX, :SOCKET, :RIGHTS, ios.map(&:fileno).pack("i*")).__send__(:__hold, (ios unless ios.empty?))
      end

      def ip_pktinfo(address, index, local = address)
        addresses = [local, address].map { __address_bytes(it, AF_INET, "@4a4") }
        new(:INET, :IP, :PKTINFO, [index, *addresses].pack("Ia4a4"))
      end

      def ipv6_pktinfo(address, index)
        new(:INET6, :IPV6, :PKTINFO, [__address_bytes(address, AF_INET6, "@8a16"), index].pack("a16I"))
      end

      private

      def __address_bytes(address, family, template)
        address = Addrinfo.new(address) unless Primitive.is_a(address, Addrinfo)
        return address.to_sockaddr.unpack1(template) if address.afamily == family
        raise ArgumentError, "addr is not AF_#{Names.name_of("AF_", family)} sockaddr"
      end
    end

    def initialize(family, level, type, data) = __set(family, :control_numbers, level, type, data)
    def type = @name
    def cmsg_is?(level, type) = [@level, @name] == Names.control_numbers(@family, level, type)
    def unix_rights = __is(SOL_SOCKET, SCM_RIGHTS) ? @rights : raise(TypeError, "SCM_RIGHTS ancillary data expected")
    def ipv6_pktinfo_addr = ipv6_pktinfo[0]
    def ipv6_pktinfo_ifindex = ipv6_pktinfo[1]

    def timestamp
      unit = {SCM_TIMESTAMP => :usec, SCM_TIMESTAMPNS => :nsec}[@name] if @level == SOL_SOCKET && @data.bytesize == 16
      unit ? Time.at(*@data.unpack("qq"), unit) : raise(TypeError, "timestamp ancillary data expected")
    end

    def ip_pktinfo
      raise TypeError, "IP_PKTINFO ancillary data expected" unless __is(IPPROTO_IP, IP_PKTINFO) && @data.bytesize == 12
      index, *addresses = @data.unpack("Ia4a4")
      local, address = addresses.map { Addrinfo.__send__(:__of, [AF_INET, it].pack("Sx2a4x8")) }
      [address, index, local]
    end

    def ipv6_pktinfo
      is_expected = __is(IPPROTO_IPV6, IPV6_PKTINFO) && @data.bytesize == 20
      raise TypeError, "IPV6_PKTINFO ancillary data expected" unless is_expected
      bytes, index = @data.unpack("a16I")
      scope = bytes.unpack1("n") >> 6 == 0xfe80 >> 6 ? index : 0
      [Addrinfo.__send__(:__of, [AF_INET6, bytes, scope].pack("Sx6a16I")), index]
    end

    def inspect
      holds_numbers = __is(SOL_SOCKET, SCM_RIGHTS) || @data.bytesize == 4
      __inspect("SCM_", "cmsg_type", holds_numbers ? @data.unpack("i*").join(" ") : @data.dump)
    end

    private

    def __is(level, type) = @level == level && @name == type
    def __hold(rights) = tap { @rights = rights.freeze }

    # Descriptors that came with a message are closed unless they are wanted.
    def __take_rights(wanted)
      return unless __is(SOL_SOCKET, SCM_RIGHTS)
      ios = @data.unpack("i*").map { IO.for_fd(it) }
      return ios.each(&:close) unless wanted
      __hold(ios.map { |io| io.stat.socket? ? Socket.for_fd(io.fileno).tap { io.autoclose = false } : io })
    end
  end
end
