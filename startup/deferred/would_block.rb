class IO
  EAGAINWaitReadable = Class.new(Errno::EAGAIN).include(WaitReadable)
  EAGAINWaitWritable = Class.new(Errno::EAGAIN).include(WaitWritable)
  EWOULDBLOCKWaitReadable = EAGAINWaitReadable
  EWOULDBLOCKWaitWritable = EAGAINWaitWritable
end
