# `raise` gives the frames to a class that asks for them, unless the exception has some already.
class Trimmed < StandardError
  def set_backtrace(frames)
    puts "given #{frames.size}"
    super(frames.first(1))
  end
end

def fail_with(error) = raise(error)

error = (fail_with(Trimmed) rescue $!)
p error.backtrace, error.backtrace_locations.size
p((fail_with(error) rescue $!).backtrace)
