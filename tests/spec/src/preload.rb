# Loaded into MSpec. Logs a line for each example, and a last one if the file ran to its end.
require "mspec/runner/mspec"

class ExampleLog
  PATH = ENV.fetch("SPEC_EXAMPLE_LOG")

  # MSpec's own versions, which are loaded by now, raise for an engine that it does not know.
  def start
    Object.class_eval do
      def fixnum_max = 2**62 - 1
      def fixnum_min = -(2**62)
    end
    @lines = []
  end

  def before(_state) = @ran = @failed = false
  def example(_state, _block) = @ran = true
  def exception(_exception) = @failed = true
  def after(state) = @lines << "#{@ran && !@failed ? "pass" : "fail"}\t#{state.description.b.inspect}\n"
  def finish = File.binwrite(PATH, @lines.join + "finished\n")

  log = new
  %i[start before example exception after finish].each { |event| MSpec.register(event, log) }
end
