require "strscan"

def show
  p yield
rescue StandardError => error
  p error
end

scanner = StringScanner.new("test string é")
show { [scanner.scan(/(?<a>te)(?<b>x)?/), scanner, scanner.named_captures, scanner.captures, scanner[-3], scanner[:a]] }
show { scanner["missing"] }
show { [scanner.scan(/(?<q>zz)/), scanner.named_captures, scanner[0], scanner.matched?] }
show { [scanner.skip("st"), scanner.pre_match, scanner.post_match, scanner.check_until(/r/), scanner.exist?("g")] }
show { [scanner.scan_until("ri"), scanner.matched, scanner.unscan.pos, scanner.peek(3), scanner.rest_size] }
show { scanner.unscan }
show { scanner.pos = -2; [scanner.getch, scanner.charpos, scanner.pos, scanner.eos?, scanner.getch, scanner] }
show { scanner.pos = 100 }

# Only a fixed anchor lets a pattern see what has been passed.
[false, true].each do |fixed_anchor|
  scanner = StringScanner.new("ab\nc", fixed_anchor:)
  scanner.get_byte
  p [/\Ab/, /^b/, /(?<=a)b/, /\bb/, /\Gb/].map { scanner.match?(it) }
end

p(%w[0x 0x1f -0xg +1f - 123456789012345678901234567890].map { StringScanner.new(it).scan_integer(base: 16) })
show { StringScanner.new("a\xffb").scan(/a/) }
show { StringScanner.new("é".b).scan("é") }
show { StringScanner.allocate.scan(/a/) }

scanner = StringScanner.new(+"abc")
scanner.scan(/a(bc)/)
scanner.string.clear
p [scanner[1], scanner.post_match, scanner.scan(//), scanner.rest, scanner.bol?, scanner.getch]
