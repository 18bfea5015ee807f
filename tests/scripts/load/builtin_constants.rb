# Some core constants are defined on first use. A program cannot tell.
def Object.inherited(subclass) = puts("inherited #{subclass}")
def Object.const_added(name) = puts("added #{name}")
def Object.method_added(name) = puts("added #{name}")

p %i[Time Dir ENV ARGF Errno].map { [Object.const_defined?(it), Object.autoload?(it), Object.constants.include?(it)] }
p defined?(Process::Status), File.mtime(__FILE__).class

class Dir
  def self.reopened = pwd.class
end
p Dir.reopened, Dir.include?(Enumerable), ENV.is_a?(Enumerable), ARGF.class, $<.equal?(ARGF)
p IO::EWOULDBLOCKWaitReadable.ancestors.first(3), Process.times.class
p((File.read("absent") rescue $!.class))
