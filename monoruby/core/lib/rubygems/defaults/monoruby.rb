# frozen_string_literal: true

# RubyGems loads this file, named for the engine, to let an implementation choose its defaults.
module Gem
  class << self
    remove_method :ruby_engine

    # The user's and Bundler's gem folders are named after it, and they are shared with CRuby.
    def ruby_engine = "ruby"
  end
end

# RubyGems is about to define the real one.
Kernel.remove_method(:gem) if Kernel.private_method_defined?(:gem)
