# Whatever is done to a dump, loading it gives a value or an ordinary error, and the value can be used.
require "stringio"

Point = Struct.new(:x, :y)
Size = Data.define(:width)
module Tagged; end
class List < Array; end

class Custom
  def marshal_dump = [1, :a]
  def marshal_load(parts) = @parts = parts
end

shared = +"é"
DUMPS = [
  [1, -300, 2**40, -2**70, 1.5, nil, true, :a, :a, :é, shared, shared, "a".encode("UTF-16LE")],
  [{a: 1}, Hash.new(3), {1 => 2}.compare_by_identity, List[1].extend(Tagged), Set[1], [].tap { it << it }],
  [Point.new(1, 2), Size.new(3), Custom.new, Object.new.tap { it.instance_variable_set(:@a, 1) }, String, Tagged],
  [/a+/i, 1..2, 1/3r, 2i, Time.at(1, 5.5r, :nsec, in: "+09:00"), Time.utc(70_000), KeyError.new("k", key: 1)]
].map { Marshal.dump(it) }

def damage(dump, random)
  at = random.rand(2...dump.size)
  case random.rand(4)
  when 0 then dump.dup.tap { it.setbyte(at, random.rand(256)) }
  when 1 then dump.dup.tap { it[at] = dump[random.rand(dump.size)] }
  when 2 then dump[0, at] + dump[random.rand(2...dump.size)..]
  else dump[0, at] + DUMPS.sample(random:)[random.rand(2..40), 8] + dump[at..]
  end
end

random = Random.new(2)
outcomes = Array.new(600) do |round|
  data = damage(DUMPS[round % DUMPS.size], random)
  value = Marshal.load(round % 3 == 0 ? StringIO.new(data) : data, freeze: round % 5 == 0)
  value.inspect
  Marshal.dump(value)
  :loaded
rescue StandardError
  :refused
end
p outcomes.uniq.sort

# An exception that is its own cause would make raising it loop.
error = (Marshal.load("\x04\bo:\x11RuntimeError\a:\tmesg0:\ncause@\x00") rescue $!)
p((raise error rescue $!.is_a?(StandardError)))
