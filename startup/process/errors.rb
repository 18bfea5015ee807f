class SystemCallError
  class << self
    # `SystemCallError.new(message, errno)` makes an instance of the class for that number.
    def new(*arguments, **)
      return super unless Primitive.identical(self, SystemCallError)
      Primitive.check_argument_count(arguments.size, 1, 3)
      detail, number, site = arguments
      detail, number = nil, detail if arguments.size == 1 && Primitive.is_a(detail, Integer)
      number = Primitive.to_long(number) unless number.nil?
      error = ((number && Primitive.errno_class(number)) || self).allocate
      error.__send__(:__describe, detail, number, site)
      error
    end

    def ===(other)
      return true if Primitive.is_a(other, self)
      !Primitive.identical(self, SystemCallError) && other.respond_to?(:errno) && other.errno == self::Errno
    end

    def exception(...) = new(...)
  end

  def initialize(detail = nil, site = nil) = __describe(detail, Primitive.class_of(self)::Errno, site)
  def errno = @errno

  private

  def __describe(detail, number, site)
    @errno = number
    @message = Primitive.is_a(number, Integer) ? Primitive.errno_description(number) : +"unknown error"
    return if detail.nil?
    @message += " @ #{site}" unless site.nil?
    @message += " - " + Primitive.to_str(detail)
  end
end
