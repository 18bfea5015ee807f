# A call finds its method after its arguments have run, while a Method object keeps the body it was made from.
$VERBOSE = nil
class Meter
  def read(n) = n + 1
end

def argument(swap)
  Meter.class_eval { def read(n) = -n } if swap
  5
end

def both(meter, bound, swap) = [meter.read(argument(swap)), meter.send(:read, 5), bound.call(5)]

meter = Meter.new
bound = meter.method(:read)
5_000.times { both(meter, bound, false) }
p both(meter, bound, true), both(meter, meter.method(:read), false)
