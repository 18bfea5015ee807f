# Redefining a method at the bottom of a recursion changes what every waiting activation does next.
$VERBOSE = nil
def weight = 1

def descend(depth, swap)
  before = weight
  real = depth * 0.5
  if depth == 0
    Object.class_eval { def weight = 100 } if swap
    return 0
  end
  below = depth.even? ? descend(depth - 1, swap) : [depth].sum { descend(it - 1, swap) }
  below + before + weight + real
end

500.times { descend(10, false) }
p descend(50, false), descend(50, true), descend(50, false)
