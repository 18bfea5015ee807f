# A fiber that was resumed transfers back to the root, while its resumers go on waiting for it.
root = Fiber.current
inner = Fiber.new { p root.transfer(:away); Fiber.yield(:yielded); root.transfer }
middle = Fiber.new { p inner.resume; :middle_done }
outer = Fiber.new { p middle.resume; :outer_done }
p outer.transfer
%i[resume transfer].each { outer.send(it) rescue p $!.class }
p inner.transfer(:back)
p [outer, middle, inner].map(&:alive?)

inner = Fiber.new { root.transfer }
outer = Fiber.new { inner.resume rescue "rescued #{$!.message}" }
outer.transfer
p outer.raise("in the innermost")
