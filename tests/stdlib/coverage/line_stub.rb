require "coverage"

p Coverage.line_stub("../../scripts/coverage/fixtures/sample.rb")
