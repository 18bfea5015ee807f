module OpenSSL
  class Digest < ::Digest::Class
    class DigestError < OpenSSLError; end

    def self.digests = Primitive.openssl_digest_names

    # An algorithm is given by its name or by a digest that uses it.
    def self.__name_of(algorithm)
      return algorithm if Primitive.is_a(algorithm, String)
      return algorithm.name if Primitive.is_a(algorithm, OpenSSL::Digest)
      raise TypeError, "wrong argument type #{Primitive.class_of(algorithm)} (expected OpenSSL/Digest)"
    end

    def initialize(algorithm, data = nil)
      @name, @block_length, @digest_length = Primitive.openssl_digest_facts(OpenSSL::Digest.__name_of(algorithm))
      @hasher = Primitive.openssl_digest(@name)
      update(data) unless data.nil?
    end

    def name = __hasher && @name.dup
    def block_length = __hasher && @block_length
    def digest_length = __hasher && @digest_length

    def update(data)
      Primitive.openssl_hasher_update(__hasher, data)
      self
    end
    alias << update

    def reset
      @hasher = __hasher && Primitive.openssl_digest(@name)
      self
    end

    private

    def __hasher = @hasher || raise("Digest CTX wasn't initialized!")
    def finish = Primitive.openssl_hasher_result(__hasher)
    def initialize_copy(_original) = @hasher = Primitive.openssl_hasher_copy(__hasher)
  end

  class HMACError < OpenSSLError; end

  class HMAC
    def initialize(key, algorithm)
      @key, @algorithm = Primitive.to_str(key).dup, Digest.__name_of(algorithm).dup
      reset
    end

    def update(data)
      Primitive.openssl_hasher_update(__hasher, data)
      self
    end
    alias << update

    def reset
      @hasher = Primitive.openssl_hmac(@key, @algorithm)
      self
    end

    def digest = Primitive.openssl_hasher_result(__hasher)
    def hexdigest = Primitive.digest_hex(digest).force_encoding(Encoding::BINARY)
    alias inspect hexdigest
    alias to_s hexdigest

    private

    def __hasher = @hasher || raise("HMAC wasn't initialized")
    def initialize_copy(_original) = @hasher = Primitive.openssl_hasher_copy(__hasher)
  end

  module KDF
    class KDFError < OpenSSLError; end

    module_function

    def pbkdf2_hmac(password, salt:, iterations:, length:, hash:)
      Primitive.openssl_pbkdf2(password, salt, iterations, length, Digest.__name_of(hash)) or
        raise KDFError, "PKCS5_PBKDF2_HMAC: invalid iteration count"
    end

    def hkdf(secret, salt:, info:, length:, hash:)
      Primitive.openssl_hkdf(secret, salt, info, length, Digest.__name_of(hash)) or
        raise KDFError, "EVP_PKEY_derive: the key is too long for this hash"
    end

    # `N` cannot be a parameter's name.
    def scrypt(password, **options)
      names = %i[salt N r p length]
      {missing: names - options.keys, unknown: options.keys - names}.each do |problem, keys|
        raise ArgumentError, "#{problem} keyword#{"s" if keys.size > 1}: #{keys.map(&:inspect).join(", ")}" if keys.any?
      end
      Primitive.openssl_scrypt(password, *options.values_at(*names)) or
        raise KDFError, "EVP_PBE_scrypt: the parameters are invalid, or need too much memory"
    end
  end
end
