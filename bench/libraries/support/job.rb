# frozen_string_literal: true

require "digest"
require_relative "sample"

# Runs a driver's job, which returns the text that the library produced.
#
#   ruby csv.rb            prints the text's size and digest
#   ruby csv.rb --print    prints the text itself, to find where two Rubies differ
#   ruby csv.rb --warm=3   repeats the job for three seconds, and adds the median time of the later half
module Job
  FEWEST_ROUNDS = 6
  # Some libraries read ARGV themselves.
  OPTION = ARGV.shift

  def self.run(&job)
    text = job.call
    return $stdout.write(text) if OPTION == "--print"
    puts "#{text.bytesize} bytes, SHA-256 #{Digest::SHA256.hexdigest(text)}"
    puts "warm: #{warm_seconds(job, text, Float(OPTION.delete_prefix("--warm=")))}" if OPTION
  end

  def self.warm_seconds(job, expected, budget)
    times = []
    until times.size >= FEWEST_ROUNDS && times.sum >= budget
      started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      text = job.call
      times << Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
      raise "round #{times.size + 1} gave a different result" unless text == expected
    end
    later = times.drop(times.size / 2).sort
    later[later.size / 2]
  end
end
