# A list of pairs is the model, at sizes on both sides of where a table gets its index.
random = Random.new(5)
[[3, :itself], [12, :to_s], [60, :itself], [60, :to_f], [20, :digits]].each do |range, conversion|
  table, model = {1 => 0, "1" => 0}, [[1, 0], ["1", 0]]
  agrees = 400.times.all? do |round|
    key = random.rand(range).send(conversion)
    known = model.index { it[0].eql?(key) }
    case random.rand(8)
    when 0..3 then table[key] = known ? model[known][1] = round : (model << [key, round]; round)
    when 4, 5 then next false unless table.delete(key) == (known && model.delete_at(known)[1])
    when 6 then next false unless table.shift == model.shift
    else table = table.dup
    end
    table.to_a == model && model.all? { |name, value| table[name] == value }
  end
  p [agrees, table.size]
end

# A key's own `eql?` may empty or refill the table that is being searched.
Meddler = Struct.new(:table, :action) do
  def hash = 1
  def eql?(_other) = (action&.call(table); self.action = nil; false)
  def inspect = "meddler"
end
[:clear.to_proc, :shift.to_proc, ->(table) { 100.times { table[it] = it } }].each do |action|
  table = {Meddler.new => 1, Meddler.new => 2}
  table[Meddler.new(table, action)] = 3
  p [table.size, table.values.last]
end

# A table that has lost most of its keys moves the rest together.
table = (1..300).tally
(2..298).each { table.delete(it) }
p table, table[300], (1..300).tally.select { |key, _| key % 150 == 0 }.merge(1 => 2)
