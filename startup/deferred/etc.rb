# The system's users, groups and configuration.
module Etc
  VERSION = "1.4.6"

  Passwd = Struct.new(:name, :passwd, :uid, :gid, :gecos, :dir, :shell)
  Group = Struct.new(:name, :passwd, :gid, :mem)

  {Passwd => :passwd, Group => :group}.each do |record, database|
    record.extend(Enumerable)
    record.define_singleton_method(:each) do |&block|
      next to_enum(:each) unless block
      Etc.__send__(database, &block)
      self
    end
  end

  class << self
    def getlogin = Primitive.etc_login || ENV["USER"]
    def getpwnam(name) = __user(name = Primitive.to_str(name)) || __missing("user", name)
    def getpwuid(id = Process.uid) = __user(id = Primitive.to_long(id)) || __missing("user", id)
    def getgrnam(name) = __group(name = Primitive.to_str(name)) || __missing("group", name)
    def getgrgid(id = Process.gid) = __group(id = Primitive.to_long(id)) || __missing("group", id)

    def getpwent = __user(nil)
    def setpwent = Primitive.etc_restart(true, false)
    def endpwent = Primitive.etc_restart(true, true)
    def getgrent = __group(nil)
    def setgrent = Primitive.etc_restart(false, false)
    def endgrent = Primitive.etc_restart(false, true)

    def passwd(&block) = block ? __walk(:passwd, :getpwent, &block) : getpwent
    def group(&block) = block ? __walk(:group, :getgrent, &block) : getgrent

    def sysconfdir = RbConfig::CONFIG.fetch("sysconfdir", "/etc").dup
    def systmpdir = +"/tmp"
    def uname = %i[sysname nodename release version machine].zip(Primitive.etc_uname).to_h
    def nprocessors = Primitive.etc_processors
    def sysconf(name) = Primitive.etc_limit(name, nil)
    def confstr(name) = Primitive.etc_text(name)

    private

    def __user(key) = Primitive.etc_user(key)&.then { Passwd.new(*it) }
    def __group(key) = Primitive.etc_group(key)&.then { Group.new(*it) }
    def __missing(kind, key) = raise(ArgumentError, "can't find #{kind} for #{key}")

    # The C library has one cursor for each database.
    def __walk(database, reader)
      raise "parallel #{database} iteration" if (@walking ||= {})[database]
      begin
        @walking[database] = true
        Primitive.etc_restart(database == :passwd, false)
        while (entry = __send__(reader))
          yield entry
        end
      ensure
        @walking.delete(database)
        Primitive.etc_restart(database == :passwd, true)
      end
    end
  end
end

class IO
  def pathconf(name) = Primitive.etc_limit(name, fileno)
end
