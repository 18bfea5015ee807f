# frozen_string_literal: true

# Writes an archive of text files, changes it in place, and reads everything back.
# gem: rubyzip
require "tmpdir"
require "zip"
require_relative "support/job"

sample = Sample.new
FILES = Array.new(200) { ["#{sample.identifier}/#{it}.txt", Array.new(12) { sample.paragraph }.join("\n")] }

# Compressors may differ in their bytes, so the result holds the entries and not the archive.
Job.run do
  Dir.mktmpdir do |folder|
    path = "#{folder}/texts.zip"
    Zip::OutputStream.open(path) do |archive|
      FILES.each do |name, text|
        archive.put_next_entry(name)
        archive.write(text)
      end
    end
    Zip::File.open(path) do |archive|
      archive.rename(FILES[0][0], "first.txt")
      archive.remove(FILES[1][0])
      archive.get_output_stream("index.txt") { it.puts FILES.map(&:first) }
    end
    Zip::File.open(path) do |archive|
      archive.map { |entry| [entry.name, entry.size, entry.crc, entry.get_input_stream(&:readlines)].inspect }.join("\n")
    end
  end
end
