require "openssl"

def try
  p yield
rescue => error
  p error.class
end

%w[md5 RIPEMD160 sha1 SHA224 SHA-256 sha384 sha512 SHA512-224 SHA512-256 SHA3-224 SHA3-256 SHA3-384 sha3-512].each do |name|
  digest = OpenSSL::Digest.new(name, "a")
  p [digest.name, digest.block_length, digest.digest_length, digest.dup.update("b").base64digest, digest.hexdigest]
  p OpenSSL::HMAC.hexdigest(name, "key" * 60, "data")
  p OpenSSL::KDF.pbkdf2_hmac("secret", salt: "salt", iterations: 3, length: 9, hash: digest)
  p OpenSSL::KDF.hkdf("secret", salt: "", info: "info", length: 9, hash: name)
end
hmac = OpenSSL::HMAC.new("", OpenSSL::Digest::SHA1.new) << "a"
p hmac, hmac.dup << "b", hmac == hmac.dup, hmac.reset, hmac.hexdigest.encoding, OpenSSL::Digest::SHA1.hexdigest("").encoding
p OpenSSL::Digest::MD5.new.name.encoding, OpenSSL::PKCS5.pbkdf2_hmac_sha1("a", "b", 2, 4)
p OpenSSL::KDF.scrypt("secret", salt: "salt", N: 16, r: 2, p: 2, length: 70)
p OpenSSL.secure_compare("a", "a"), OpenSSL.secure_compare("a", "ab"), OpenSSL::Random.random_bytes(5).bytesize

try { OpenSSL::KDF.scrypt("secret", salt: "salt", N: 2**50, r: 8, p: 1, length: 1) }
try { OpenSSL::KDF.hkdf("secret", salt: "", info: "", length: 6000, hash: "sha1") }
try { OpenSSL::HMAC.new("key", "unknown") }
try { OpenSSL::HMAC.new(nil, "sha1") }
try { OpenSSL::Digest.allocate << "a" }

name = OpenSSL::X509::Name.new([%w[countryName NL], ["O", "é, a/b"], ["2.5.4.3", " x"]])
p name.to_a, name.to_s, name.to_s(OpenSSL::X509::Name::RFC2253), name.to_utf8
p OpenSSL::X509::Name.parse("/CN=a  b") == OpenSSL::X509::Name.parse_rfc2253("CN=A b")
