# frozen_string_literal: true

# Resolves a Gemfile against the installed gems, writes its lockfile and reads it back. Nothing is fetched.
require "bundler"
require "tmpdir"
require_relative "support/job"

GEMFILE = <<~RUBY
  gem "rake", ">= 13"
  gem "csv", "~> 3.3"
  gem "rss"
  gem "irb", require: false
  gem "net-imap"

  group :test do
    gem "minitest"
    gem "test-unit"
  end
RUBY

Bundler.ui.level = "silent"

Dir.mktmpdir do |folder|
  ENV["BUNDLE_GEMFILE"] = gemfile = File.join(folder, "Gemfile")
  File.write(gemfile, GEMFILE)
  Job.run do
    definition = Bundler::Definition.build(gemfile, nil, true)
    lockfile = definition.to_lock
    locked = Bundler::LockfileParser.new(lockfile).specs.map { "#{it.full_name}: #{it.dependencies.join(", ")}" }
    [lockfile, *locked, *definition.specs_for([:test]).map(&:full_name).sort].join("\n")
  end
end
