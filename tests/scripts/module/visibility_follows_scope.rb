# A bare private applies to the rest of its body, attributes and define_method too, and ends with an eval.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

class Account
  def open = nil
  eval "private"
  def still_open = nil

  protected

  attr_reader :balance

  private

  define_method(:secret) { nil }
  def self.add_later = attr_writer(:later)
  p public(:secret), private(:secret, :open), public([:open])
end
Account.add_later
p %i[public protected private].map { Account.send("#{it}_instance_methods", false).sort }
show { Account.new.balance }
show { Account.new.public_send(:secret) }
show { Account.send(:private, :absent) }
show { Account.attr_reader("a?") }

module Tools
  module_function

  def tool = :tool
end
p Tools.tool, Tools.private_instance_methods, Tools.singleton_methods
p Object.new.private_methods.grep(/\A__.*[^_]\z/)
