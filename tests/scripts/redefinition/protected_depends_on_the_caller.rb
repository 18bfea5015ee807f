# protected, private_class_method and a subclass's visibility apply at warm sites, public_send and &:name included.
class Coin
  def value = 5
  def self.mint = new
end
class Token < Coin; end

module Asking
  def ask(coin) = coin.value
end
Coin.include(Asking)
OUTSIDER = Object.new.extend(Asking)

def attempt
  yield
rescue NoMethodError
  :refused
end

def survey(coin)
  [attempt { Coin.allocate.ask(coin) }, attempt { OUTSIDER.ask(coin) }, attempt { coin.public_send(:value) },
   attempt { [coin].map(&:value) }, attempt { Coin.new.class }, Coin.mint.class, coin.send(:value),
     defined?(coin.value)]
end

coins = [Coin.new, Token.new]
[
  -> { Token.send(:private, :value) }, -> { Coin.send(:protected, :value) }, -> { Coin.private_class_method :new },
  -> { Token.send(:public, :value) }
].each do |change|
  2_000.times { |i| survey(coins[i & 1]) }
  change.call
  coins.each { p survey(it) }
end
