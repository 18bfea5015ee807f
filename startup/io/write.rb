class IO
  def printf(*arguments)
    write(Kernel.format(*arguments)) unless arguments.empty?
    nil
  end

  def putc(character)
    write(Primitive.is_a(character, String) ? character[0] : (Primitive.to_long(character) & 0xff).chr)
    character
  end

  def write_nonblock(object, exception: true) = __write_now(object, exception)

  private

  def __write_now(object, exception)
    Primitive.check_boolean(:exception, exception)
    count = Primitive.io_write_now(self, object)
    count || (exception ? raise(EAGAINWaitWritable, "write would block") : :wait_writable)
  end
end

module Kernel
  def printf(*arguments)
    output = arguments.empty? || Primitive.is_a(arguments[0], String) ? $stdout : arguments.shift
    output.write(Kernel.format(*arguments)) unless arguments.empty?
    nil
  end

  def putc(character) = $stdout.putc(character)

  # The standard library's `pp` replaces this method.
  def pp(*objects)
    require "pp"
    objects.each { PP.pp(it) }
    objects.size <= 1 ? objects.first : objects
  end

  module_function :printf, :putc, :pp
  # So that replacing it draws no warning.
  alias pp pp

  def display(output = $stdout)
    output.write(self)
    nil
  end
end
