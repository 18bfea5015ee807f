require "coverage.so"

def counted(lines) = lines.each.with_index(1).filter_map { |count, line| [line, count] if count&.positive? }.to_h

PATH = File.expand_path("fixtures/sample.rb")
Coverage.setup
require PATH
Coverage.resume
Sample.new.classify(20)
Coverage.suspend
Sample.new.classify(7)
p Coverage.running?, counted(Coverage.result(stop: false, clear: true)[PATH])
Coverage.resume
Sample.new.classify(nil)
p counted(Coverage.result[PATH])

Coverage.start(oneshot_lines: true)
load PATH
Sample.new.classify(20)
p Coverage.result(stop: false, clear: true)[PATH]
2.times { Sample.new.classify(7) }
p Coverage.result[PATH]

%i[resume suspend peek_result].each do
  Coverage.send(it)
rescue RuntimeError => error
  p error
end
