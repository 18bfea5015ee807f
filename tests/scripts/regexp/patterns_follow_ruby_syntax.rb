def show
  p yield
rescue StandardError, SyntaxError => e
  puts "#{e.class}: #{e.message}"
end

$VERBOSE = nil
text = "ab_1 é٣\u3000K\u212a-$€!\n"
['\w+', '\W+', '[\w-]+', '[^\w]+', '[\W\d]+', '\d', '\s', '\S+', '[\s\d]', '\b.', '(?a)\b.', '(?u)\w+', '(?u:[\d\s])',
 '(?a)[[:alpha:]]+', '[[:alpha:]]+', '[[:punct:]]', '[[:^punct:]]+', '(?i)\w+', '(?i)k', '\h+', '\p{L}+', '\u{e9 663}',
 '\u00e9', '\xC3\xA9', '\303\251', '[\x20-\x2f]', '\cJ', '\y', '[]a]', '(?x) a b # [ (', '(?x) a (?-x: )', 'a(?#[\))b',
 '(?x: [ ] )é', '(?x) b+ ?_', '^', '$', '\Z', 'a\Kb', '\G.', '\X', '\R', '(?~b)', '(?:^|_)+.', '\b?1'].each do |source|
  show { [source, text.scan(Regexp.new(source)), "ab_1 $k-\n".scan(Regexp.new(source))] }
end

['(', ')', '[a', '*', 'a\\', '\xff', '\xe3', '\x', '\u12', '\u{}', '\u{110000}', '\ud800', '\400', '[\w-a]', '[a-\w]',
 '[b-a]', '(?W)', '(?-a)', '(?#', '\1', '(?<a>.)\1', '\k<b>', '\p{Nothing}', "\xff"].each do |source|
  show { Regexp.new(source) }
end
