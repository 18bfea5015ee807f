# flags: --jit-threshold=2000
require_relative "fixtures/trial"

FLAGS = ["", "", "-", "0", "^", "#", "_", ":", "::", ":::", "E", "O", "1", "12", "9" * 20]
CONVERSIONS = [*"A".."Z", *"a".."z", "%", "+", "", "\0", "é", "\xFF"]
time = lambda do
  seconds = Trial::RANDOM.rand(-1.0..1.0) * 10**Trial::RANDOM.rand(18)
  Time.at(seconds, in: Trial.pick(["UTC", "-00:00", 1, -86_399, 19_800]))
end

Trial.check_kinds("strftime", 300, -> { [time.call, "%#{Trial.text(FLAGS, 3)}#{Trial.pick(CONVERSIONS)}"] }, String, ArgumentError, Errno::ERANGE) do |moment, form|
  moment.strftime(form)
end
Trial.check("the fields are the Time's", 60, time) do |moment|
  fields = %i[year month day hour min sec yday wday to_i nsec].map { moment.public_send(it) }
  moment.strftime("%Y %m %d %H %M %S %j %w %s %N").split.map(&:to_i) == fields
end
