# full_message shows the class, every frame and each cause, in either order.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

def inner = raise(ArgumentError, "first line\nsecond line")

def outer
  inner
rescue ArgumentError
  raise "wrapped"
end

begin
  outer
rescue => error
  [false, true].product(%i[top bottom]) { |highlight, order| p error.full_message(highlight:, order:) }
  p error.cause.detailed_message, error.backtrace_locations.map { [it.lineno, it.label, it.base_label] }
  show { error.full_message(order: :sideways) }
  show { error.full_message(highlight: 1) }
  show { error.set_backtrace([1]) }
end
