# An object that freezes between two writes keeps the first and refuses the second, in initialize too.
class Account
  attr_reader :debit, :credit

  def initialize(seal = false)
    @debit = 0
    freeze if seal
    @credit = 0
  end

  def move(amount)
    @debit += amount
    yield self
    @credit -= amount
  end

  def cached = @cached ||= :filled
end

def attempt
  yield
rescue FrozenError
  :refused
end

account = Account.new
results = (1..6_000).map { |turn| attempt { account.move(1) { it.freeze if turn == 5_000 } && :moved } }
p results.tally, account.debit, account.credit
5_000.times { Account.new.cached }
p attempt { Account.new(true) }, attempt { Account.new.freeze.cached },
  attempt { Account.new.tap(&:cached).freeze.cached }
