# Kernel#warn joins its lines, adds a place on request, and obeys $VERBOSE and the categories.
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message.gsub(/0x\h+/, "0x")}"
end

def Warning.warn(message, category: nil) = p([message, category])
def complain = warn("placed", uplevel: 1)

warn "one", ["two", ["three\n"]]
warn
complain
warn "hidden", category: :deprecated
Warning[:deprecated] = true
warn "shown", category: :deprecated
show { warn "x", category: :unknown }
show { warn "x", uplevel: -1 }
$VERBOSE = nil
warn "silenced"
