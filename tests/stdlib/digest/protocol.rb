require "digest"
require "digest/bubblebabble"

def try
  p yield
rescue StandardError, NotImplementedError => error
  puts "#{error.class}: #{error.message}"
end

[Digest::MD5, Digest::RMD160, Digest::SHA1, Digest::SHA256, Digest::SHA384, Digest::SHA512, Digest::SHA2].each do |kind|
  digest = kind.new << "a" * 200
  copy = digest.dup << "é"
  p digest, copy.base64digest, digest.block_length, digest.size, digest == copy, digest == digest.hexdigest
  p digest.hexdigest!, digest.hexdigest.encoding, digest.digest.encoding, kind.bubblebabble("x"), kind.digest("")
end
p Digest::VERSION.class, Digest.hexencode("\0\xff"), Digest.bubblebabble("odd"), Digest.bubblebabble("").encoding
p Class.new(Digest::MD5).hexdigest("a"), Digest::MD5.new == nil, Digest::SHA1.file(__FILE__).size

class Reverse < Digest::Class
  def initialize = reset
  def reset = tap { @text = +"" }
  def update(text) = tap { @text += text }
  def finish = @text.reverse
end
p Reverse.hexdigest("abc"), Reverse.new.update("ab").size

try { Reverse.new.block_length }
try { Digest::Base.new }
try { Class.new(Digest::Base).new }
try { Digest::MD5.digest }
try { Digest::MD5.hexdigest(nil) }
try { Digest::MD5.new << 1 }
try { Digest::MD5.new.send(:initialize_copy, Digest::SHA1.new) }
