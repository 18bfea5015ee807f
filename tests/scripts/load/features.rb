# flags: -I fixtures/lib
def show
  p yield
rescue Exception => error
  puts "#{error.class}: #{error.message}"
end

show { [require("counted"), require("counted.rb"), require("./fixtures/lib/counted"), require_relative("fixtures/lib/counted")] }
show { load "counted.rb" }
show { $".delete_if { it.end_with?("counted.rb") } && require("counted") }
show { require "circular" }
$attempts = 0
2.times { show { require "failing" } }
show { require "./absent" }
show { require 1 }
show { Module.new.tap { load "wrapped.rb", it }.const_get(:WRAPPED) }
show { WRAPPED }
show { Dir.chdir("/") { __dir__ } == Dir.pwd }

module Outer
  autoload :Lazy, "lazy"
  autoload :Failing, "failing"
  autoload :Never, "counted"
end
show { [Outer.autoload?(:Lazy), Outer::Lazy, Outer.autoload?(:Lazy)] }
show { Outer::Failing }
show { Outer.autoload?(:Failing) }
show { Outer::Never }
show { Outer.autoload(:lower, "lazy") }
