# What every digest can do, given `update`, `finish`, `reset` and `block_length`.
module Digest
  def hexencode(bytes) = Primitive.digest_hex(bytes)
  module_function :hexencode

  module Instance
    def update(string) = __unimplemented("update")
    alias << update
    def reset = __unimplemented("reset")
    def block_length = __unimplemented("block_length")

    def new = dup.reset
    def digest_length = Primitive.to_str(digest).bytesize
    def length = digest_length
    alias size length

    def digest(string = (omitted = true))
      return clone.__send__(:finish) if omitted
      reset
      update(string)
      __finish_and_reset
    end

    def digest! = __finish_and_reset
    def hexdigest! = Primitive.digest_hex(__finish_and_reset)

    def hexdigest(string = (omitted = true))
      return Primitive.digest_hex(clone.__send__(:finish)) if omitted
      reset
      update(string)
      Primitive.digest_hex(__finish_and_reset)
    end

    def to_s = hexdigest
    def inspect = "#<#{Primitive.class_of(self)}: #{hexdigest}>"

    def ==(other)
      return digest.b == other.digest.b if Primitive.is_a(other, Instance)
      hexdigest == String.try_convert(other)
    end

    private

    def finish = __unimplemented("finish")
    def __unimplemented(name) = raise("#{Primitive.class_of(self)} does not implement #{name}()")

    def __finish_and_reset
      result = finish
      reset
      result
    end
  end

  class Class
    include Instance

    def self.digest(string = raise(ArgumentError, "no data given"), *arguments)
      string = Primitive.to_str(string)
      new(*arguments).digest(string)
    end

    def self.hexdigest(*arguments) = Primitive.digest_hex(digest(*arguments))

    def initialize = nil
  end
end
