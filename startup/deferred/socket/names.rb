class Socket
  # Between names and numbers, for all the socket classes.
  module Names
    extend self

    # Constants that share their prefix and their value with a better-known one.
    SYNONYMS = /_(LOCAL|ROUTE|HOPOPTS|MAX_MEMBERSHIPS|RECVRETOPTS|RTHDR_TYPE_0|GET_FILTER|(PMTUDISC|DEFAULT)_\w+)\z/
    SPECIAL_HOSTS = {"" => "0.0.0.0", "<any>" => "0.0.0.0", "<broadcast>" => "255.255.255.255"}.freeze

    # A number, or the name of a constant with or without its prefix.
    def constant(value, prefixes, complaint)
      name = Primitive.is_a(value, Symbol) ? value.name : String.try_convert(value)
      return Primitive.to_long(value) unless name
      Array(prefixes).each do |prefix|
        full = name.start_with?(prefix) ? name : prefix + name
        return Constants.const_get(full) if full.match?(/\A\w+\z/) && Constants.const_defined?(full, false)
      end
      raise SocketError, "#{complaint}: #{name}"
    end

    # The name, less its prefix, of the constant with this value.
    def name_of(prefix, number)
      names = Constants.constants.select { it.start_with?(prefix) && Constants.const_get(it) == number }
      names.min_by { SYNONYMS.match?(it) ? 1 : 0 }&.name&.delete_prefix(prefix)
    end

    def family_of(family) = constant(family, %w[AF_ PF_], "unknown socket domain")
    def type_of(type) = constant(type, "SOCK_", "unknown socket type")
    def is_ip(family) = family == AF_INET || family == AF_INET6
    def level_of(family, level) = constant(level, is_ip(family) ? %w[SOL_ IPPROTO_] : "SOL_", "unknown protocol level")

    # The name of a level, and the prefix of its options.
    def level_names(family, level)
      return %w[SOCKET SO_] if level == SOL_SOCKET
      name = is_ip(family) && %w[IP IPV6 TCP UDP].find { Constants.const_get("IPPROTO_#{it}") == level }
      name ? [name, "#{name}_"] : []
    end

    def option_numbers(family, level, option)
      name, prefix = level_names(family, level = level_of(family, level))
      return [level, Primitive.to_long(option)] unless prefix
      [level, constant(option, prefix, "unknown #{name == "SOCKET" ? "socket" : name} level option name")]
    end

    def control_numbers(family, level, type)
      level = level_of(family, level)
      return option_numbers(family, level, type) unless level == SOL_SOCKET
      [level, constant(type, "SCM_", "unknown UNIX control message")]
    end

    def resolve(host, service, family = nil, type = nil, protocol = nil, flags = nil, timeout = nil)
      host = [host].pack("N").bytes.join(".") if Primitive.is_a(host, Integer)
      host = SPECIAL_HOSTS.fetch(host, host)
      service = service.to_s if Primitive.is_a(service, Integer)
      numbers = [family_of(family || 0), type_of(type || 0), protocol || 0, flags || 0]
      is_immediate = host.nil? || Primitive.to_str(host).match?(/\A[\d.]+\z|:/)
      return Primitive.socket_resolve(host, service, *numbers) if timeout.nil? || is_immediate
      lookup = Thread.new do
        Thread.current.report_on_exception = false
        Primitive.socket_resolve(host, service, *numbers)
      end
      lookup.join(timeout) ? lookup.value : raise(IO::TimeoutError, "user specified timeout for #{host}:#{service}")
    end

    def is_numeric(reverse_lookup, default)
      case reverse_lookup
      when nil then default
      when true, :hostname then false
      when false, :numeric then true
      when Symbol then raise ArgumentError, "invalid reverse_lookup flag: :#{reverse_lookup}"
      else raise TypeError, "wrong argument type #{reverse_lookup.class} (expected Symbol)"
      end
    end

    # The family's name, the port, the host's name and its address.
    def ip_fields(sockaddr, numeric)
      number, port = Primitive.socket_describe(sockaddr, NI_NUMERICHOST | NI_NUMERICSERV)
      name = numeric ? number.dup : Primitive.socket_describe(sockaddr, 0)[0]
      [sockaddr.unpack1("S") == AF_INET ? +"AF_INET" : +"AF_INET6", port.to_i, name, number]
    end

    def host_entry(host, &)
      found = Addrinfo.getaddrinfo(host, nil, nil, :STREAM, nil, AI_CANONNAME)
      family = found.first.afamily
      [found.first.canonname&.dup || host, [], family, *found.select { it.afamily == family }.map(&)]
    end
  end

  [BasicSocket, Addrinfo].each { it.const_set(:Names, Names) }
  [BasicSocket, Addrinfo, self].each { it.private_constant(:Names) }
end
