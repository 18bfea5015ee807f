require "coverage.so"

def exercise
  sample = Sample.new
  [nil, 1, 7, 7].each { sample.classify(it); sample.name(it) }
  sample.shape([1])
  300.times { sample.count(3) }
  sample.made
end

PATH = File.expand_path("fixtures/sample.rb")
Coverage.start(:all)
require PATH
exercise
result = Coverage.result.fetch(PATH)
p result[:lines]
result[:branches].each { p it }
result[:methods].sort_by { |key, _| key[2] }.each { p it }

# Code from an earlier measurement does not disturb the next.
Coverage.start(lines: true, eval: true)
eval("exercise\nif rand > 2\n  exercise\nend", binding, "snippet.rb", 3)
p Coverage.result
