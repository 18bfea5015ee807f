module Process
  class << self
    def spawn(*command) = __start(false, command)
    def exec(*command) = __start(true, command)

    private

    def __start(replace, command, settings = {})
      options = command.size > 1 && Hash.try_convert(command.last)&.tap { command.pop } || {}
      environment = Hash.try_convert(command.first)&.tap { command.shift } || {}
      variables = environment.flat_map do |name, value|
        name = Primitive.to_str(name)
        raise ArgumentError, "environment name contains a equal : #{name}" if name.include?("=")
        [name, value]
      end
      redirects = []
      opened = []
      options.each do |key, value|
        case key
        when :chdir, :umask then settings[key] = value
        when :unsetenv_others then settings[key] = Primitive.check_boolean(key, value || false)
        when :close_others
          redirects.unshift([__inheritable, :close]) if Primitive.check_boolean(key, value || false)
        when :pgroup then settings[key] = __group(value) if value
        when :uid, :gid then settings[key] = Primitive.process_id_of(value, key == :gid)
        when :in, :out, :err, Integer, IO, Array then redirects << [Array === key ? key : [key], value]
        when Symbol then (settings[:limits] ||= []) << __limit(key, value)
        else key.respond_to?(:to_io) ? redirects << [[key], value] : raise(ArgumentError, "wrong exec option")
        end
      end
      Primitive.process_start(replace, __words(command), variables, __redirects(redirects, opened), **settings)
    rescue SystemCallError
      Primitive.process_set_last_status(Status.allocate.__send__(:__set, -1, 127 << 8))
      raise
    ensure
      opened&.each(&:close)
    end

    def __limit(option, value)
      resource = Primitive.process_resource_for_option(option)
      raise ArgumentError, "wrong exec option symbol: #{option}" unless resource
      bounds = Array.try_convert(value) || [value]
      raise ArgumentError, "wrong exec rlimit option" unless bounds.size.between?(1, 2)
      [resource, Primitive.to_int(bounds.first), Primitive.to_int(bounds.last)]
    end

    def __group(group)
      group = true == group ? 0 : Primitive.to_long(group)
      group < 0 ? raise(ArgumentError, "negative process group ID : #{group}") : group
    end

    # The descriptors past the standard three that a child would get.
    def __inheritable
      Dir.children("/proc/self/fd").map(&:to_i).select do |descriptor|
        descriptor > 2 && !IO.for_fd(descriptor, autoclose: false).close_on_exec?
      rescue Errno::EBADF
        false
      end
    end

    def __needs_shell(line)
      line.match?(/[*?{}\[\]<>()~&|\\$;'`"\n#]|\A\s*\w+=/) || %w[
        ! . : alias break case cd continue eval exec exit export for if read readonly return set shift times trap
        ulimit umask unset until wait while
      ].include?(line.split.first)
    end

    # The program, its `argv[0]` and its arguments. A lone string goes to the shell if it needs one.
    def __words(command)
      raise ArgumentError, "wrong number of arguments (given 0, expected 1+)" if command.empty?
      first, *arguments = command
      if (pair = Array.try_convert(first))
        raise ArgumentError, "wrong first argument" unless pair.size == 2
        return [Primitive.file_path(pair[0]), pair[1], *arguments]
      end
      first = Primitive.file_path(first)
      return [first, first, *arguments] unless arguments.empty?
      return ["/bin/sh", "sh", "-c", first] if __needs_shell(first.b)
      words = first.b.split
      raise Errno::ENOENT, first if words.empty?
      [words[0], *words]
    end

    def __descriptor(subject)
      case subject
      when :in then 0
      when :out then 1
      when :err then 2
      when Integer then subject
      else subject.respond_to?(:to_io) ? subject.to_io.fileno : raise(ArgumentError, "wrong exec redirect")
      end
    end

    # Pairs for the child's `dup2`. Each source is a copy above every target, so that swapping two descriptors works.
    def __redirects(redirects, opened)
      redirects = redirects.map { |targets, source| [targets.map { __descriptor(it) }, source] }
      floor = redirects.flat_map(&:first).push(2).max + 1
      late, early = redirects.partition { |_, source| Array === source && :child == source[0] }
      pairs = early.flat_map do |targets, source|
        next targets.flat_map { [-1, it] } if :close == source
        source = [source, targets.all?(1..2) ? "w" : "r"] if String === source
        source = opened.push(File.new(source[0], source[1] || "r", source[2] || 0o644)).last if Array === source
        opened << IO.new(Primitive.io_duplicate(__descriptor(source), floor))
        targets.flat_map { [opened.last.fileno, it] }
      end
      # A target that is free could be given to the pipe on which the child reports a failure.
      redirects.flat_map(&:first).each { opened << IO.new(Primitive.io_duplicate(0, it)) if it > 2 }
      pairs + late.flat_map { |targets, source| targets.flat_map { [__descriptor(source[1]), it] } }
    end
  end
end

class IO
  def self.popen(*arguments, **options)
    environment = Primitive.is_a(arguments.first, Hash) ? arguments.shift : {}
    options = arguments.pop.merge(options) if Primitive.is_a(arguments.last, Hash)
    Primitive.check_argument_count(arguments.size, 1, 2)
    own = options.slice(
      :mode, :encoding, :external_encoding, :internal_encoding, :binmode, :textmode, :flags, :invalid, :undef, :replace,
      :fallback, :xml, :newline, :universal_newline, :crlf_newline, :cr_newline
    )
    io = allocate.__send__(:__start_child, environment, arguments[0], arguments[1], own, options.except(*own.keys))
    return io unless block_given?
    return yield(nil).then { exit!(true) } unless io
    begin
      yield io
    ensure
      io.close
    end
  end

  def pid
    fileno
    @pid
  end

  private

  # Nil in the child, whose standard streams become the pipes.
  def __fork_with(pipes)
    Process.fork.tap do |child|
      pipes.each { |name, pipe| (name == :in ? STDIN : STDOUT).reopen(pipe) } unless child
    end
  end

  def __start_child(environment, command, mode, options, spawn_options)
    words = Array.try_convert(command)&.dup
    if words
      environment = environment.merge(words.shift) if Primitive.is_a(words.first, Hash)
      spawn_options = words.pop.merge(spawn_options) if Primitive.is_a(words.last, Hash)
      words[0] = [words[0], words[0]] unless Primitive.is_a(words[0], Array)
    end
    flags = __read_mode(mode, options) || RDONLY
    reader, child_output = IO.pipe unless flags & 3 == WRONLY
    child_input, writer = IO.pipe unless flags & 3 == RDONLY
    begin
      pipes = {in: child_input, out: child_output}.compact
      words ||= [command]
      @pid = "-" == command ? __fork_with(pipes) : Process.spawn(environment, *words, pipes.merge(spawn_options))
      return unless @pid
      Primitive.io_attach(self, Primitive.io_duplicate((reader || writer).fileno, 3), reader, !reader)
      @writer, writer = writer, nil if reader
      self.sync = true
      self
    ensure
      [reader, writer, child_input, child_output].each { it&.close }
    end
  end
end
