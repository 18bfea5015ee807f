# CRuby 4.0 wrote each of these strings for the value below it.
Point = Struct.new(:x, :y)
Size = Data.define(:width)
module Tagged; end
class Name < String; end
class List < Array; end
class Table < Hash; end

class Plain
  def initialize = (@a, @b = 1, "two")
  def inspect = "Plain(#{@a}, #{@b})"
end

class Packed
  def initialize(text) = @text = text
  def _dump(_limit) = @text
  def self._load(text) = new(text)
  def inspect = "Packed(#{@text}, #{@text.encoding})"
end

class Custom
  def marshal_dump = [1, :a]
  def marshal_load(parts) = @parts = parts
  def inspect = "Custom(#{@parts})"
end

def check(dump, value)
  loaded = Marshal.load(dump)
  p loaded, Marshal.dump(value) == dump.b
  p Marshal.dump(loaded) == dump.b unless loaded in [Exception, *]
end

check "\x04\b[\x110TFi\x00i\x7Fi\x01{i\x80i\xFF\x84i\x02\x00\x01i\xFF\x00i\xFE\xFF\xFEi\x03\x00\x00\x01",
      [nil, true, false, 0, 122, 123, -123, -124, 256, -256, -257, 65_536]
check "\x04\b[\ri\x04\xFF\xFF\xFF?l+\a\x00\x00\x00@i\xFC\x00\x00\x00\xC0l-\a\x01\x00\x00@l+\b\x00\x00\x00\x00\x00\x01l+\b\x00\x00\x00\x00\x00\x01l-\n\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00[\a\"\x06a@\f",
      [2**30 - 1, 2**30, -2**30, -2**30 - 1, 2**40, 2**40, -2**64, "a".b.then { [it, it] }]
check "\x04\b[\x0Ff\x060f\a-0f\b1.5@\bf\b1e2f\v0.0001f\t1e-5f\r1.25e300f\t-inff\bnan",
      [0.0, -0.0, 1.5, 1.5, 100.0, 1e-4, 1e-5, 1.25e300, -1 / 0.0, Float::NAN]
check "\x04\b[\n:\x06a;\x00I:\a\xC3\xA9\x06:\x06ET;\x06:\x06\xFF",
      [:a, :a, :é, :é, "\xff".b.to_sym]
check "\x04\b[\nI\"\a\xC3\xA9\x06:\x06ET\"\x06aI\"\x06a\x06;\x00FI\"\aa\x00\x06:\rencoding\"\rUTF-16LEI\"\ab\x00\x06;\x06@\n",
      ["é", "a".b, "a".encode("US-ASCII"), "a".encode("UTF-16LE"), "b".encode("UTF-16LE")]
check "\x04\b[\nI/\x06a\x01\x06:\x06EFI/\a\xC3\xA9\x16\x06;\x00To:\nRange\b:\texclF:\nbegini\x06:\bendi\ao;\x06\b;\aT;\bi\x06;\t0Iu:\rEncoding\nUTF-8\x06;\x00F",
      [/a/i, /é/mx, 1..2, (1...), Encoding::UTF_8]
check "\x04\b[\t{\x06:\x06ai\x06}\x00i\bC:\tHash{\x06i\x06i\aI{\x06:\x06ki\x06\x06:\x06KT",
      [{a: 1}, Hash.new(3), {1 => 2}.compare_by_identity, Hash.ruby2_keywords_hash({k: 1})]
check "\x04\b[\tIC:\tName\"\x06n\x06:\x06ETC:\tList[\x06i\x06C:\nTable{\x06i\x06i\ae:\vTagged[\x00",
      [Name.new("n"), List[1], Table[1, 2], [].extend(Tagged)]
check "\x04\b[\tS:\nPoint\a:\x06xi\x06:\x06yi\aS:\tSize\x06:\nwidthi\bo:\nPlain\a:\a@ai\x06:\a@bI\"\btwo\x06:\x06ETe:\vTaggedo;\n\a;\vi\x06;\fI\"\btwo\x06;\rT",
      [Point.new(1, 2), Size.new(3), Plain.new, Plain.new.extend(Tagged)]
check "\x04\b[\a[\aIu:\vPacked\a\xC3\xA9\x06:\x06ET@\a[\aU:\vCustom[\ai\x06:\x06a@\t",
      [Packed.new("é").then { [it, it] }, Custom.new.then { [it, it] }]
check "\x04\b[\vc\vStringm\vTaggedc\x0FFile::StatU:\rRational[\ai\x06i\bU:\fComplex[\ai\x06f\b2.5o:\bSet\x06:\n@hash}\ai\x06T:\x06bTF",
      [String, Tagged, File::Stat, Rational(1, 3), Complex(1, 2.5), Set[1, :b]]
check "\x04\b[\a@\x00{\x06:\tlist@\x00",
      [].tap { it << it << {list: it} }
check "\x04\bI\"\ttext\a:\x06ET:\n@notei\x06",
      "text".dup.tap { it.instance_variable_set(:@note, 1) }
check "\x04\b[\bo:\x11RuntimeError\a:\tmesg\"\x06m:\abt0o:\rKeyError\b;\x06\"\x06k;\a0:\bkeyi\x06o:\x0FSystemExit\b;\x06\"\x06e;\a0:\vstatusi\a",
      [RuntimeError.new("m".b), KeyError.new("k".b, key: 1), SystemExit.new(2, "e".b)]
check "\x04\bIu:\tTime\r \x80\x11\x80@\xE2\x11\x00\n:\rnano_numi\x02+\x06:\rnano_deni\a:\rsubmicro\"\ax\x90:\voffseti\x02\x90~:\tzone0",
      Time.at(1, 123_456_789.5r, :nsec, in: "+09:00")
check "\x04\bIu:\tTime\r\xA1\a\x19\xC0\x00\x000\b\x06:\tzoneI\"\bUTC\x06:\x06EF",
      Time.utc(2000, 2, 29, 1, 2, 3)
check "\x04\bIu:\tTime\x10 \x00\x00\xC0\x00\x00\x00\x00\a\x84\x03\x06:\tzoneI\"\bUTC\x06:\x06EF",
      Time.utc(1000)
check "\x04\bIu:\tTime\x10 \xC0\xFF\xFF\x00\x00\x00\x00\a\x05\n\x06:\tzoneI\"\bUTC\x06:\x06EF",
      Time.utc(70_000)

# CRuby's own dump of a Random takes 2.5 kB, so this builds one from its three parts.
state = (1..624).sum { it * 2_654_435_761 % 2**32 << 32 * (it - 1) }
random = Marshal.load("\x04\bU:\vRandom".b + Marshal.dump([state, 1, 7])[2..])
p random.seed, random.rand(1000)
copy = Marshal.load(Marshal.dump(random))
p copy == random, Array.new(700) { copy.rand(1000) } == Array.new(700) { random.rand(1000) }
