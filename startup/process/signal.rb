module Signal
  def list = Primitive.signal_list
  def signame(number) = Primitive.signal_list.key(Primitive.to_int(number))

  def trap(signal, command = (missing = true), &block)
    number = Signal.__send__(:__trappable, signal)
    raise ArgumentError, "tried to create Proc object without a block" if missing && !block
    Signal.__send__(:__install, number, missing ? block : command)
  end

  module_function :list, :signame, :trap

  class << self
    private

    # The number of a signal named with or without "SIG".
    def __number(name)
      text = Primitive.is_a(name, Symbol) ? name.name : String.try_convert(name)
      raise ArgumentError, "bad signal type #{Primitive.class_of(name)}" unless text
      raise ArgumentError, "negative signal name: #{text}" if text.start_with?("-")
      short = text.delete_prefix("SIG")
      Primitive.signal_list[short] or raise ArgumentError, "unsupported signal 'SIG#{short}'"
    end

    def __trappable(signal)
      number = Primitive.is_a(signal, Integer) ? signal : __number(signal)
      raise ArgumentError, "invalid signal number (#{number})" unless number.between?(0, 64)
      name = signame(number)
      raise ArgumentError, "can't trap reserved signal: SIG#{name}" if %w[SEGV BUS ILL FPE VTALRM].include?(name)
      raise Errno::EINVAL, "SIG#{name}" if name == "KILL" || name == "STOP"
      number
    end

    def __install(number, command)
      command = command.name if Primitive.is_a(command, Symbol)
      action =
        case command
        when nil then :ignore
        when "", "SIG_IGN", "IGNORE" then command = "IGNORE"; :ignore
        when "SIG_DFL", "DEFAULT" then command = "DEFAULT"; :default
        when "SYSTEM_DEFAULT" then :system
        else :handle
        end
      initial = number == 0 ? "DEFAULT" : Primitive.signal_set_action(number, action)
      previous = (@handlers ||= {}).fetch(number, initial)
      @handlers[number] = action == :default && number != 0 ? __default_action(number) : command
      previous
    end

    # The default for SIGPIPE has no name, and that for most signals is the system's.
    def __default_action(number)
      return if signame(number) == "PIPE"
      %w[HUP INT QUIT ALRM TERM USR1 USR2 CHLD].include?(signame(number)) ? "DEFAULT" : "SYSTEM_DEFAULT"
    end

    # The VM calls this at its first poll after a signal, and with 0 at exit.
    def __deliver(number)
      case handler = @handlers ? @handlers.fetch(number, "DEFAULT") : "DEFAULT"
      when nil, "IGNORE", "SYSTEM_DEFAULT" then nil
      when "DEFAULT" then raise(number == 2 ? Interrupt.new("") : SignalException.new(number)) if number != 0
      when "EXIT" then exit
      when String then eval(handler, TOPLEVEL_BINDING)
      else handler.call(number)
      end
    end
  end
end

module Kernel
  def trap(...) = Signal.trap(...)
  module_function :trap
end

class SignalException
  def initialize(signal, name = (unnamed = true))
    if !signal.respond_to?(:to_int)
      raise ArgumentError, "wrong number of arguments (given 2, expected 1)" unless unnamed
      @signo = Signal.__send__(:__number, signal)
      super("SIG#{signal.to_s.delete_prefix("SIG")}")
    else
      @signo = Primitive.to_int(signal)
      raise ArgumentError, "invalid signal number (#{@signo})" unless @signo.between?(0, 64)
      super(unnamed ? "SIG#{Signal.signame(@signo) || @signo}" : name)
    end
  end

  def signo = @signo
  def signm = message
end

class Interrupt
  def initialize(message = "Interrupt") = super(2, message)
end
