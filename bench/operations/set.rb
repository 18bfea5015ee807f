operation "new" do |size|
  list = integers(size)
  measure { Set.new(list) }
end

operation "<<" do |size|
  list = words(size)
  measure do
    set = Set.new
    list.each { set << it }
    set
  end
end

operation "include?" do |size|
  list = integers(size)
  set = list.to_set
  measure { list.count { set.include?(it + 1) } }
end

operation "each" do |size|
  set = integers(size).to_set
  measure do
    total = 0
    set.each { total += it }
    total
  end
end

operation "|" do |size|
  set, other = (0...size).to_set, (size / 2...size * 2).to_set
  measure { set | other }
end

operation "&" do |size|
  set, other = (0...size).to_set, (size / 2...size * 2).to_set
  measure { set & other }
end

operation "-" do |size|
  set, other = (0...size).to_set, (size / 2...size * 2).to_set
  measure { set - other }
end

operation "subset?" do |size|
  set, other = (0...size).to_set, (0...size * 2).to_set
  measure { set <= other }
end
