class Base
  def name = [:base]
end

module First
  refine(Base) { def name = [:first, *super] }
end

module Second
  using First
  refine(Base) { def name = [:second, *super] }
end

module Apart
  refine(Base) { def name = [:apart, *super] }
end

using Second
p Array.new(30) { Base.new.name }.uniq
using Apart
p Base.new.name
