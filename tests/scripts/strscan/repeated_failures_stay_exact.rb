# A hot regexp remembers the bytes that it cannot start at. That must not leak to other texts or kinds of attempt.
require "strscan"

PATTERNS = [/[a-c]+/, /k/i, /\bx/, /(?<=a)b/, /(?<word>z)/, /\d*/, /é|q/, /$/, /\p{Alpha}/].freeze
TEXTS = ["ab K x ax 12 z q\n", "ab \u212a x éx 12 z q\n", "ab \xff x k".b].freeze

def outcomes(pattern, text, fixed_anchor)
  scanner = StringScanner.new(text, fixed_anchor:)
  offsets = text.each_char.inject([0]) { |all, char| all << all.last + char.bytesize }
  offsets.map do |offset|
    scanner.pos = offset
    [scanner.match?(pattern) || "-", scanner.matched? ? "" : "!", scanner.exist?(pattern)].join
  end.join(" ")
rescue Encoding::CompatibilityError => error
  error.class
end

PATTERNS.each do |pattern|
  rounds = Array.new(40) { TEXTS.product([false, true]).map { |text, fixed| outcomes(pattern, text, fixed) } }
  p pattern, rounds.uniq.size
  puts rounds.last
end
