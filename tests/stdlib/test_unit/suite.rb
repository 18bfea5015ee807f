require "stringio"
require "test/unit"
require "test/unit/ui/console/testrunner"

Test::Unit::AutoRunner.need_auto_run = false

class Arithmetic < Test::Unit::TestCase
  def test_passes = assert_equal(4, 2 + 2)
  def test_block = assert { [1, 2].sum == 3 }
  def test_fails = assert_equal([1, 2], [1, 3])
end

result = Test::Unit::UI::Console::TestRunner.run(Arithmetic.suite, output: StringIO.new)
puts result.summary, result.faults.map(&:message)
p RubyVM::InstructionSequence.compile("6 * 7").eval
begin
  RubyVM::InstructionSequence.compile("6 *")
rescue SyntaxError => error
  p error.class
end
