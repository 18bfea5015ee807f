class Account
  def initialize(id) = (@id, @name, @balance = id, "user #{id}", id / 8.0)
  def inspect = "#{@id} #{@name} #{@balance}"
end

operation "dump of integers" do |size|
  list = integers(size)
  measure { Marshal.dump(list) }
end

operation "load of integers" do |size|
  data = Marshal.dump(integers(size))
  measure { Marshal.load(data) }
end

operation "dump of hashes" do |size|
  rows = words(size).map { {name: it, tags: [:a, :b]} }
  measure { Marshal.dump(rows) }
end

operation "load of hashes" do |size|
  data = Marshal.dump(words(size).map { {name: it, tags: [:a, :b]} })
  measure { Marshal.load(data) }
end

operation "deep copy of objects" do |size|
  accounts = Array.new(size) { Account.new(it) }
  measure { Marshal.load(Marshal.dump(accounts)) }
end
