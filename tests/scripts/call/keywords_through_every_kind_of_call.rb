# Keywords keep their order of evaluation and their defaults through new, send, blocks and forwarding.
class Span
  attr_reader :parts
  def initialize(from: (LOG << :from; 0), to: (LOG << :to; from + 1), **rest) = @parts = [from, to, rest]
end

LOG = []
def noted(value) = (LOG << value; value)
def forward(...) = Span.new(...)
def anonymous(**) = Span.send(:new, **)
def yielding(options) = yield(1, **options)
def positional(table) = table

def all(options)
  LOG.clear
  [Span.new(to: noted(2), from: noted(1)).parts, forward(**options).parts, anonymous(from: 9, **options).parts,
   yielding(options) { |n, to: :unset, **| [n, to] }, positional(k: 1, **options), LOG.dup]
end

5_000.times { |i| all({ to: i }) }
p all({}), all({ from: 0.5 }), all({ to: nil, extra: 1 }), all({ "from" => 3 })
begin
  forward({ from: 1 })
rescue ArgumentError => e
  puts e.message
end
