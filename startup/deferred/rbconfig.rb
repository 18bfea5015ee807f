# The installed CRuby's rbconfig.rb has run, if there is one. Whatever names the executable must name this one.
module RbConfig
  executable = File.readlink("/proc/self/exe")

  unless const_defined?(:CONFIG, false)
    cpu = RUBY_PLATFORM[/\A[^-]+/]
    major, minor, teeny = RUBY_VERSION.split(".")
    version = "#{major}.#{minor}.0"
    prefix = File.dirname(executable, 2)
    library = Primitive.load_standard_library_folder || "#{prefix}/lib/ruby/#{version}"
    libraries = File.dirname(library)

    TOPDIR = nil
    CONFIG = {
      "MAJOR" => major,
      "MINOR" => minor,
      "TEENY" => teeny,
      "PATCHLEVEL" => RUBY_PATCHLEVEL.to_s,
      "ruby_version" => version,
      "RUBY_PROGRAM_VERSION" => RUBY_VERSION,
      "RUBY_API_VERSION" => "#{major}.#{minor}",
      "RUBY_BASE_NAME" => RUBY_ENGINE,
      "prefix" => prefix,
      "libdir" => File.dirname(libraries),
      "rubylibprefix" => libraries,
      "rubylibdir" => library,
      "sitelibdir" => "#{libraries}/site_ruby/#{version}",
      "vendorlibdir" => "#{libraries}/vendor_ruby/#{version}",
      "arch" => RUBY_PLATFORM,
      "host" => "#{cpu}-unknown-linux-gnu",
      "host_cpu" => cpu,
      "host_os" => "linux-gnu",
      "target_cpu" => cpu,
      "target_os" => "linux",
      "EXEEXT" => "",
      "DLEXT" => "so",
      "SOEXT" => "so",
      "PATH_SEPARATOR" => ":",
      "ENABLE_SHARED" => "no",
      "CROSS_COMPILING" => "no",
    }.transform_values(&:dup)
    MAKEFILE_CONFIG = CONFIG.transform_values(&:dup)

    def self.ruby = File.join(CONFIG["bindir"], CONFIG["ruby_install_name"])
  end

  [CONFIG, MAKEFILE_CONFIG].each do |config|
    config["bindir"], config["ruby_install_name"] = File.split(executable)
    config["RUBY_INSTALL_NAME"] = File.basename(executable)
  end
end
