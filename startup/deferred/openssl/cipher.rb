module OpenSSL
  # Holds the settings, the bytes short of a block, and the padding. The native engine starts with the first data.
  class Cipher
    class CipherError < OpenSSLError; end
    class AuthTagError < CipherError; end

    Kind = Struct.new(:name, :family, :mode, :key_length, :iv_length, :block_size)
    KINDS = {"chacha20-poly1305" => Kind.new("ChaCha20-Poly1305", :chacha20, :poly1305, 32, 12, 1)}
    {"aes-128" => [16, 16], "aes-192" => [24, 16], "aes-256" => [32, 16], "des-ede3" => [24, 8]}.each do |prefix, (key, block)|
      family = prefix[0, 3].to_sym
      modes = {ecb: [0, block], cbc: [block, block], cfb: [block, 1], ofb: [block, 1]}
      modes.update(ctr: [block, 1], gcm: [12, 1]) if family == :aes
      modes.each do |mode, sizes|
        name = "#{prefix}-#{mode}"
        KINDS[name] = Kind.new(name.upcase, family, mode, key, *sizes)
      end
      next KINDS.update("des3" => KINDS["des-ede3-cbc"], prefix => KINDS["des-ede3-ecb"]) if family == :des
      KINDS.update(prefix.delete("-") => KINDS["#{prefix}-cbc"], "id-#{prefix.delete("-")}-gcm" => KINDS["#{prefix}-gcm"])
    end
    TAG_LENGTH = 16
    private_constant :Kind, :KINDS, :TAG_LENGTH

    def self.ciphers = KINDS.keys.sort.map(&:dup)

    def initialize(name)
      name = Primitive.to_str(name)
      @kind = KINDS[name.downcase] or raise CipherError, "unsupported cipher algorithm: #{name}"
      @iv_length, @padded, @encrypts = @kind.iv_length, true, false
      reset
    end

    def name = __kind.name.b
    def key_len = __kind.key_length
    def iv_len = __kind && @iv_length
    def block_size = __kind.block_size
    def authenticated? = __kind.mode == :gcm || @kind.mode == :poly1305

    def encrypt = __turn(true)
    def decrypt = __turn(false)

    def reset
      @engine, @pending, @final_tag = nil, "".b, nil
      self
    end

    def key=(key)
      @key = __sized(key, key_len, "key")
      reset
    end

    def iv=(iv)
      @iv = __sized(iv, iv_len, "iv")
      reset
    end

    def key_len=(length)
      raise CipherError, "invalid key length" unless Primitive.to_long(length) == key_len
    end

    def iv_len=(length)
      length = Primitive.to_long(length)
      raise CipherError, "cipher does not support AEAD" unless authenticated?
      raise CipherError, "unable to set IV length" unless @kind.mode == :gcm ? length.between?(1, 128) : length == 12
      @iv_length, @iv = length, nil
    end

    def padding=(padding)
      @padded = Primitive.to_long(padding) != 0
    end

    def auth_data=(header)
      header = Primitive.to_str(header)
      raise CipherError, "AEAD not supported by this cipher" unless authenticated?
      Primitive.openssl_cipher_authenticate(__engine, header) or
        raise CipherError, "couldn't set additional authenticated data"
    end

    def auth_tag(length = nil)
      length = length.nil? ? TAG_LENGTH : Primitive.to_long(length)
      raise CipherError, "authentication tag not supported by this cipher" unless authenticated?
      raise CipherError, "retrieving the authentication tag failed" unless @final_tag && length.between?(1, TAG_LENGTH)
      @final_tag.byteslice(0, length)
    end

    def auth_tag=(tag)
      tag = Primitive.to_str(tag)
      raise CipherError, "authentication tag not supported by this cipher" unless authenticated?
      raise CipherError, "unable to set AEAD tag" if @encrypts || !tag.bytesize.between?(1, TAG_LENGTH)
      @expected_tag = tag.b
    end

    # OpenSSL's EVP_BytesToKey.
    def pkcs5_keyivgen(password, salt = nil, iterations = nil, algorithm = nil)
      raise CipherError, "salt must be an 8-octet string" if salt && Primitive.to_str(salt).bytesize != 8
      iterations = Primitive.to_long(iterations || 2048)
      raise ArgumentError, "iterations must be a positive integer" if iterations < 1
      digest, material, block = Digest.new(algorithm || "MD5"), "".b, "".b
      while material.bytesize < key_len + iv_len
        block.append_as_bytes(Primitive.to_str(password), Primitive.to_str(salt || ""))
        iterations.times { block = digest.digest(block) }
        material << block
      end
      self.key, self.iv = material[0, key_len], material[key_len, iv_len]
      nil
    end

    def update(data, buffer = nil)
      raise CipherError, "key not set" unless @key
      data = Primitive.to_str(data)
      output = __apply(block_size == 1 ? data : __whole_blocks(data))
      buffer.nil? ? output : Primitive.to_str(buffer).replace(output)
    end

    def final
      return __conclude_authenticated if authenticated?
      __engine
      last, @pending = @pending, "".b
      if block_size > 1 && @padded
        return @encrypts ? __apply(last.ljust(block_size, (block_size - last.bytesize).chr)) : __unpadded(last)
      end
      last.empty? ? last : __failed("wrong final block length")
    end

    private

    def initialize_copy(_original)
      raise NotImplementedError, "monoruby cannot copy a cipher in the middle of a message" if @engine
      reset
    end

    def __kind = @kind || raise("Cipher not initialized!")
    def __failed(reason) = raise(CipherError, "cipher final failed: #{reason}")

    def __turn(encrypts)
      @encrypts, @key = __kind && encrypts, nil
      reset
    end

    def __sized(bytes, length, what)
      bytes = Primitive.to_str(bytes)
      bytes.bytesize == length ? bytes.b : raise(ArgumentError, "#{what} must be #{length} bytes")
    end

    def __engine
      @engine ||= begin
        raise CipherError, "key not set" unless @key
        raise CipherError, "EVP_CipherUpdate: iv not set" if !@iv && authenticated?
        Primitive.openssl_cipher(@kind.family, @kind.mode, @key, @iv || "\0" * @iv_length, @encrypts)
      end
    end

    def __apply(bytes) = Primitive.openssl_cipher_apply(__engine, bytes) || raise(CipherError, "message is too long")

    # Decryption keeps back what may be the last block, for its padding.
    def __whole_blocks(data)
      bytes = @pending.empty? ? data : @pending.append_as_bytes(data)
      kept = bytes.bytesize % block_size
      kept = block_size if kept == 0 && @padded && !@encrypts && !bytes.empty?
      @pending = bytes.byteslice(bytes.bytesize - kept, kept).b
      bytes.byteslice(0, bytes.bytesize - kept)
    end

    def __unpadded(last)
      __failed("wrong final block length") unless last.bytesize == block_size
      count = (last = __apply(last)).getbyte(-1)
      __failed("bad decrypt") unless count.between?(1, block_size) && last.end_with?(count.chr * count)
      last.byteslice(0, block_size - count)
    end

    # The nonce is forgotten, since a second message under it would give away the key to the tags.
    def __conclude_authenticated
      tag, expected = Primitive.openssl_cipher_tag(__engine), @expected_tag
      @engine = @expected_tag = @iv = nil
      if @encrypts
        @final_tag = tag
      elsif !expected || !Primitive.openssl_equal(tag.byteslice(0, expected.bytesize), expected)
        raise AuthTagError, "AEAD authentication tag verification failed"
      end
      "".b
    end
  end
end
