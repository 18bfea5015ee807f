Process::Tms = Struct.new(:utime, :stime, :cutime, :cstime)
