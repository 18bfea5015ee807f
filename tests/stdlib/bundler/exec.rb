require "tmpdir"

Dir.mktmpdir do |folder|
  File.write("#{folder}/Gemfile", 'gem "greeter", "~> 1.0"')
  File.write("#{folder}/main.rb", <<~RUBY)
    require "greeter"
    p Greeter::VERSION, Bundler.locked_gems.specs.map(&:full_name)
    begin; require "rexml"; rescue LoadError => error; p error.path; end
  RUBY
  environment = {
    "GEM_PATH" => "#{__dir__}/../rubygems/fixtures/home:#{ENV["GEM_PATH"]}", "HOME" => folder,
    "BUNDLE_SILENCE_ROOT_WARNING" => "1"
  }
  bundle = [environment, RbConfig.ruby, "-W0", Gem.bin_path("bundler", "bundle")]
  p system(*bundle, "install", "--local", "--quiet", chdir: folder)
  p system(*bundle, "exec", RbConfig.ruby, "-W0", "main.rb", chdir: folder)
end
