# TLS, keys and certificates. Their names exist so that openssl.rb loads and `rescue` clauses work, and using one raises.
module OpenSSL
  module Unsupported
    def self.refuse(what) = raise(NotImplementedError, "monoruby's OpenSSL has no TLS, keys or certificates: #{what}")

    def self.classes(scope, *names, parent: Object)
      names.each { scope.const_set(it, Class.new(parent).extend(self)) }
    end

    def self.functions(owner, *names)
      names.each { |name| owner.define_method(name) { |*| Unsupported.refuse(name) } }
    end

    def self.errors(scope, *names) = names.each { scope.const_set(it, Class.new(OpenSSLError)) }

    def new(*) = Unsupported.refuse(self)
  end

  Unsupported.classes(self, :BN, :Config, :PKCS7, :PKCS12)
  Unsupported.errors(self, :BNError, :ConfigError)

  module ASN1
    UTF8STRING, PRINTABLESTRING, T61STRING, IA5STRING, BMPSTRING = 12, 19, 20, 22, 30
    Unsupported.errors(self, :ASN1Error)
    Unsupported.classes(self, :ASN1Data, :BitString, :Integer, :Null, :ObjectId, :OctetString, :Sequence)
    Unsupported.functions(singleton_class, :decode, :decode_all, :traverse)
  end

  module PKey
    Unsupported.errors(self, :PKeyError)
    Unsupported.classes(self, :PKey)
    Unsupported.classes(self, :DH, :DSA, :EC, :RSA, parent: PKey)
    Unsupported.classes(EC, :Group, :Point)
    Unsupported.functions(singleton_class, :read, :generate_key, :generate_parameters, :new_raw_private_key, :new_raw_public_key)
    Unsupported.functions(EC.singleton_class, :generate)
  end

  module X509
    Unsupported.errors(self, :AttributeError, :CertificateError, :CRLError, :ExtensionError, :NameError, :RequestError)
    Unsupported.errors(self, :RevokedError, :StoreError)
    Unsupported.classes(self, :Attribute, :Certificate, :CRL, :Extension, :ExtensionFactory, :Request, :Revoked, :StoreContext)
    Unsupported.functions(Certificate.singleton_class, :load)

    # openssl/ssl.rb makes one as it loads, and points it at the system's certificates, which nothing can then consult.
    class Store
      def set_default_paths = nil
      Unsupported.functions(self, :add_cert, :add_crl, :add_file, :add_path, :flags=, :purpose=, :verify)
    end
  end

  module SSL
    VERIFY_NONE, VERIFY_PEER, VERIFY_FAIL_IF_NO_PEER_CERT, VERIFY_CLIENT_ONCE = 0, 1, 2, 4
    SSL2_VERSION, SSL3_VERSION = 0x2, 0x300
    TLS1_VERSION, TLS1_1_VERSION, TLS1_2_VERSION, TLS1_3_VERSION = 0x301, 0x302, 0x303, 0x304
    OP_ALL, OP_DONT_INSERT_EMPTY_FRAGMENTS, OP_NO_TICKET, OP_NO_COMPRESSION = 0x80000850, 0x800, 0x4000, 0x20000
    OP_NO_SSLv2, OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_2, OP_NO_TLSv1_1, OP_NO_TLSv1_3 = 0, *(25..29).map { 1 << it }

    Unsupported.errors(self, :SSLError)
    Unsupported.classes(self, :Session, :SSLContext, :SSLSocket)
    class SSLErrorWaitReadable < SSLError; include IO::WaitReadable; end
    class SSLErrorWaitWritable < SSLError; include IO::WaitWritable; end
  end

  private_constant :Unsupported
end
