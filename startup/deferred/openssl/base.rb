module OpenSSL
  # Programs read these to tell whether they have OpenSSL's behaviour or LibreSSL's, and of which release.
  OPENSSL_VERSION = OPENSSL_LIBRARY_VERSION = "OpenSSL 3.0.0 compatible (monoruby, on RustCrypto)".freeze
  OPENSSL_VERSION_NUMBER = 0x30000000
  OPENSSL_FIPS = false

  class OpenSSLError < StandardError; end

  def self.fips_mode = OPENSSL_FIPS

  def self.fixed_length_secure_compare(one, other)
    one, other = Primitive.to_str(one), Primitive.to_str(other)
    raise ArgumentError, "inputs must be of equal length" unless one.bytesize == other.bytesize
    Primitive.openssl_equal(one, other)
  end

  # Every byte comes from the kernel's generator, which needs no seed from the program.
  module Random
    class RandomError < OpenSSLError; end

    def random_bytes(count) = ::Random.urandom(Primitive.to_long(count))
    module_function :random_bytes
    singleton_class.alias_method :pseudo_bytes, :random_bytes
  end
end
