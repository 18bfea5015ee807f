# What a failed conversion says about itself.
class Encoding
  class UndefinedConversionError
    def source_encoding = @source_encoding
    def source_encoding_name = @source_encoding&.name
    def destination_encoding = @destination_encoding
    def destination_encoding_name = @destination_encoding&.name
    def error_char = @bytes
  end

  class InvalidByteSequenceError
    def source_encoding = @source_encoding
    def source_encoding_name = @source_encoding&.name
    def destination_encoding = @destination_encoding
    def destination_encoding_name = @destination_encoding&.name
    def error_bytes = @bytes
    def readagain_bytes = @looked_ahead
    def incomplete_input? = @incomplete
  end
end
