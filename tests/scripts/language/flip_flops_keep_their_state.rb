p (1..40).select { true if (it % 10 == 0)..(it % 2 == 0) }
p (1..40).select { true if (it % 10 == 0)...(it % 2 == 0) }

def switch = proc { |step| :on if (step == 1)..(step == 3) }
one, other = switch, switch
p [one[0], one[1], other[2], one[2], one[3], one[4]]

def nested(depth) = (1..4).map { |step| ((step == 2)..(step == 3)) ? depth.zero? || nested(0) : false }
p nested(1)
