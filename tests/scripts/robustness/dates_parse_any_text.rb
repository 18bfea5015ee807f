# flags: --jit-threshold=2000
require_relative "fixtures/trial"
require "date_core"

WORDS = ["2001", "02", "3", "31", "0", "366", "9" * 22, "-", "-", "/", ".", ":", " ", " ", "T", "W", "Z", "+", "'", ",", "Feb", "sat", "pm", "BC", "H", "th", "JST", "GMT", "é", "\0"]
DIRECTIVES = "CDFGHIJLMNQSTUVWYZabcdejmpsuwyz%".chars.map { "%#{it}" } + [" ", "-", "%", "%E", "%:z", "%10N"]
REFUSALS = [ArgumentError, RangeError]
words = -> { Trial.text(WORDS, 7) }

Trial.check_kinds("parse", 25, words, DateTime, *REFUSALS) { DateTime.parse(it) }
Trial.check_kinds("standard forms", 25, -> { [Trial.pick(%i[iso8601 rfc3339 xmlschema rfc2822 httpdate jisx0301]), words.call] }, DateTime, *REFUSALS) do |form, text|
  DateTime.public_send(form, text)
end
Trial.check_kinds("strptime", 80, -> { [Trial.text(WORDS, 3), Trial.text(DIRECTIVES, 3)] }, DateTime, *REFUSALS) { DateTime.strptime(*it) }
Trial.check_kinds("Time.new", 40, -> { "2001-02-#{words.call}" }, Time, *REFUSALS) { Time.new(it) }
Trial.check("a Date comes back", 25, -> { [Date.jd(Trial::RANDOM.rand(2_400_000..2_500_000)), Trial.pick(["%F", "%G-W%V-%u", "%Y-%j", "%d %b %Y"])] }) do |date, form|
  Date.strptime(date.strftime(form), form) == date && Date.parse(date.strftime(form)) == date
end
