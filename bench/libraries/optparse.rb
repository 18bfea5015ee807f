# frozen_string_literal: true

# Builds a backup tool's parser, prints its help, and parses good and bad command lines.
require "optparse"
require "shellwords"
require_relative "support/job"

def parser
  OptionParser.new("Usage: backup [options] FOLDER...", 28) do |parser|
    parser.separator "Copying:"
    parser.on("-v", "--[no-]verbose", "Name each file")
    parser.on("-j", "--jobs COUNT", Integer, "Copy this many at once")
    parser.on("--ratio RATIO", Float, "Stop below this much free space")
    parser.on("-x", "--exclude A,B", Array, "Leave these out")
    parser.on("--compress [METHOD]", %i[gzip zstd none], "One of gzip, zstd and none")
    parser.on("--label TEXT", /\A[[:alpha:] ]+\z/, "Letters and spaces only", "(shown in listings)")
    parser.on("-n", "--dry-run", "Change nothing")
  end
end

sample = Sample.new
LINES = Array.new(1200) do
  Array.new(sample.number(1..6)) do
    sample.pick([
      "-vn", "--no-verb", "-j#{sample.number(1..16)}", "--jobs=0x#{sample.number(1..99)}", "--rat 0.#{sample.number(1..99)}",
      "-x #{sample.identifier},tmp", "--compress=z", "--label '#{sample.words(1..3)}'", sample.identifier,
      sample.pick(["--jobs many", "--compress=rar", "--dry", "-q"])
    ])
  end.join(" ")
end

Job.run do
  LINES.each_slice(20).flat_map do |lines|
    options = parser
    lines.map do |line|
      settings = {}
      [options.parse(line.shellsplit, into: settings), settings].inspect
    rescue OptionParser::ParseError => error
      "#{error.reason}: #{error.args.join(" ")}"
    end << options.help
  end.join("\n")
end
