# Ordering in terms of <=>.
module Comparable
end
