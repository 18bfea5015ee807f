# frozen_string_literal: true

# Describes this Ruby to the libraries that ask where it is and what it runs on.
module RbConfig
  executable = File.readlink("/proc/self/exe")
  cpu = RUBY_PLATFORM[/\A[^-]+/]
  major, minor, teeny = RUBY_VERSION.split(".")
  TOPDIR = File.dirname(executable, 2)

  CONFIG = {
    "MAJOR" => major,
    "MINOR" => minor,
    "TEENY" => teeny,
    "PATCHLEVEL" => RUBY_PATCHLEVEL.to_s,
    "ruby_version" => "#{major}.#{minor}.0",
    "RUBY_PROGRAM_VERSION" => RUBY_VERSION,
    "RUBY_API_VERSION" => "#{major}.#{minor}",
    "RUBY_BASE_NAME" => RUBY_ENGINE,
    "RUBY_INSTALL_NAME" => File.basename(executable),
    "ruby_install_name" => File.basename(executable),
    "prefix" => TOPDIR,
    "bindir" => File.dirname(executable),
    "libdir" => "#{TOPDIR}/lib",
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

  def self.ruby = File.join(CONFIG["bindir"], CONFIG["ruby_install_name"])
end
