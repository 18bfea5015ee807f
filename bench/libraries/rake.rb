# frozen_string_literal: true

# Plans and runs a build of a few hundred tasks, with namespaces, arguments, rules and file lists.
require "rake"
require "tmpdir"
require_relative "support/job"

include Rake::DSL

def define_modules(sample, log)
  Array.new(60) do |index|
    namespace "module#{index}" do
      needs = Array.new([index, 3].min) { "module#{sample.number(0...index)}:link" }
      units = Array.new(8) { |unit| task("compile#{unit}" => needs) { log << "#{it.name} #{it.prerequisites}" } }
      desc sample.sentence
      task(:link, [:mode] => units) { |task, arguments| log << "#{task.name} #{arguments.with_defaults(mode: "debug")[:mode]}" }
    end
    "module#{index}:link"
  end
end

Job.run do
  sample, log = Sample.new, []
  Rake.application = Rake::Application.new
  Rake::TaskManager.record_task_metadata = true
  Dir.mktmpdir do |folder|
    Dir.chdir(folder) do
      40.times { File.write("page#{it}.txt", sample.paragraph) }
      pages = FileList["*.txt"].exclude(/7/).ext(".html")
      rule(".html" => ".txt") { File.write(it.name, "<p>#{File.read(it.source)}</p>") }
      task(:default, [:mode] => define_modules(sample, log) + pages) { log.concat(pages.map { File.read(it) }) }
      Rake.application.invoke_task("default[release]")
      log << pages.pathmap("site/%n/index%x").to_s
    end
  end
  (log + Rake::Task.tasks.filter_map { "#{it.name_with_args} # #{it.comment}" if it.comment }).join("\n")
end
