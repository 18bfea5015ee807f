# Each program runs in a process of its own, so that each is the first to need RubyGems.
def run(program, *flags)
  environment = {"GEM_PATH" => "#{__dir__}/fixtures/home:#{ENV["GEM_PATH"]}"}
  puts IO.popen([environment, RbConfig.ruby, "-w", *flags, "-e", program], err: %i[child out], &:read)
end

run 'p require("greeter"), require("greeter"), Greeter::VERSION'
run 'p Greeter::VERSION', "-rgreeter"
run 'p gem("greeter", "< 2"); require "greeter"; p Greeter::VERSION'
run 'require "shellwords"; p Shellwords::VERSION'
run 'require "ostruct"; p OpenStruct.new(bundled: true), Gem.loaded_specs.key?("ostruct")'
run 'require "rubygems/version"; p Gem::Version.new("1.10") > Gem::Version.new("1.9")'
run 'p Monitor.new.synchronize { Gem::Specification.find_all_by_name("greeter").map(&:full_name) }'
run 'begin; require "absent"; rescue LoadError => error; p error.message, error.path; end'
run 'begin; require "greeter"; rescue LoadError => error; p error.path; end', "--disable-gems"
run 'p %w[greeter ostruct base64].map { |name| Thread.new { require name } }.map(&:value)'
