def frozen = "text".freeze
p Array.new(40) { frozen }.uniq(&:object_id)

class String
  def freeze = self << " (redefined)"
end
p frozen, frozen
