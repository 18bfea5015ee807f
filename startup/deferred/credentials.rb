# Changing a process's user and group. Each has a real, an effective and a saved id, and -1 leaves one as it is.
module Process
  module Sys
    def getuid = Process.uid
    def geteuid = Process.euid
    def getgid = Process.gid
    def getegid = Process.egid
    def setuid(id) = Primitive.process_set_ids(false, id)
    def setgid(id) = Primitive.process_set_ids(true, id)
    def seteuid(id) = Primitive.process_set_ids(false, -1, id, -1)
    def setegid(id) = Primitive.process_set_ids(true, -1, id, -1)
    def setreuid(real, effective) = Primitive.process_set_ids(false, real, effective)
    def setregid(real, effective) = Primitive.process_set_ids(true, real, effective)
    def setresuid(real, effective, saved) = Primitive.process_set_ids(false, real, effective, saved)
    def setresgid(real, effective, saved) = Primitive.process_set_ids(true, real, effective, saved)

    %i[setruid setrgid issetugid].each do |name|
      define_method(name) { |*| raise NotImplementedError, "#{name}() function is unimplemented on this machine" }
    end

    module_function(*instance_methods(false))
  end

  module UID; end
  module GID; end

  {UID => false, GID => true}.each do |owner, is_group|
    owner.module_eval do
      define_method(:rid) { Primitive.process_ids(is_group)[0] }
      define_method(:eid) { Primitive.process_ids(is_group)[1] }
      define_method(:from_name) { |name| Primitive.process_id_of(name, is_group) }
      define_method(:re_exchangeable?) { true }
      define_method(:sid_available?) { true }

      define_method(:change_privilege) do |id|
        Primitive.process_set_ids(is_group, id, id, id)
        id
      end

      define_method(:grant_privilege) do |id|
        Primitive.process_set_ids(is_group, -1, id, owner.from_name(id) == owner.rid ? -1 : id)
        id
      end
      alias_method :eid=, :grant_privilege

      define_method(:re_exchange) do
        real, effective = Primitive.process_ids(is_group)
        Primitive.process_set_ids(is_group, effective, real, real)
        real
      end

      define_method(:switch) do |&block|
        real, effective, saved = Primitive.process_ids(is_group)
        raise Errno::EPERM if real == effective && real == saved
        Primitive.process_set_ids(is_group, -1, real == effective ? saved : real, -1)
        next effective unless block
        begin
          block.call
        ensure
          Primitive.process_set_ids(is_group, -1, effective, -1)
        end
      end

      module_function(*instance_methods(false))
    end
  end
end
