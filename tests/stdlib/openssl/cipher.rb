require "openssl"

def try
  p yield
rescue => error
  puts "#{error.class}: #{error.message[/[^:]*/]}"
end

def cipher(name, direction)
  OpenSSL::Cipher.new(name).public_send(direction).tap do |cipher|
    yield cipher if block_given?
    cipher.key = Random.new(1).bytes(cipher.key_len)
    cipher.iv = Random.new(2).bytes(cipher.iv_len)
  end
end

def in_pieces(cipher, text) = text.b.unpack("a0a5a11a1a40a*").map { cipher.update(it) } << cipher.final

text = "é" * 32
names = %w[128 192 256].product(%w[ecb cbc ctr cfb ofb gcm]).map { "aes-#{it.join("-")}" }
(names + %w[AES256 des3 des-ede3 des-ede3-cfb des-ede3-ofb chacha20-poly1305]).each do |name|
  sealer, opener = cipher(name, :encrypt), cipher(name, :decrypt)
  [sealer, opener].product(%w[head er]) { |side, header| side.auth_data = header } if sealer.authenticated?
  pieces = in_pieces(sealer, text)
  p [sealer.name, sealer.key_len, sealer.iv_len, sealer.block_size, pieces.map(&:size), OpenSSL::Digest::MD5.hexdigest(pieces.join)]
  p opener.auth_tag = sealer.auth_tag if sealer.authenticated?
  p in_pieces(opener, pieces.join).then { [it.map(&:size), it.join == text.b] }
end

sealer = cipher("aes-128-gcm", :encrypt) { it.iv_len = 7 }
p sealer.update("abc", +"old"), sealer.final, sealer.auth_tag(12)
sealer = cipher("aes-128-cbc", :encrypt)
p sealer.dup.final, sealer.update("a") + sealer.final, sealer.reset.update("a") + sealer.final
sealer.pkcs5_keyivgen("secret", "8 bytes!", 3)
p sealer.final
try { cipher("aes-128-cbc", :encrypt) { it.padding = 0 }.then { it.update("a" * 16) + it.final } }
try { cipher("aes-128-cbc", :encrypt) { it.padding = 0 }.then { it.update("a") + it.final } }
try { cipher("aes-128-cbc", :decrypt).then { it.update("a" * 16) + it.final } }
try { cipher("aes-128-cbc", :decrypt).final }
try { cipher("aes-128-gcm", :decrypt).final }
try { cipher("aes-128-gcm", :decrypt).tap { it.auth_tag = "a" * 16 }.final }
try { cipher("aes-128-gcm", :decrypt).auth_tag = "" }
try { cipher("aes-128-gcm", :encrypt).auth_tag }
try { cipher("aes-128-gcm", :encrypt).tap(&:final).update("again") }
try { cipher("aes-128-cbc", :encrypt).auth_data = "" }
try { cipher("aes-128-cbc", :encrypt).decrypt.update("a") }
try { OpenSSL::Cipher.new("aes-128-cbc").encrypt.update("a") }
try { OpenSSL::Cipher::AES.new(256, :CBC).key = "short" }
try { OpenSSL::Cipher.new("rot13") }
