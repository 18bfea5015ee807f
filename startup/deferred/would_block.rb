class IO
  EAGAINWaitReadable = Class.new(Errno::EAGAIN).include(WaitReadable)
  EAGAINWaitWritable = Class.new(Errno::EAGAIN).include(WaitWritable)
  EINPROGRESSWaitReadable = Class.new(Errno::EINPROGRESS).include(WaitReadable)
  EINPROGRESSWaitWritable = Class.new(Errno::EINPROGRESS).include(WaitWritable)
  EWOULDBLOCKWaitReadable = EAGAINWaitReadable
  EWOULDBLOCKWaitWritable = EAGAINWaitWritable
end
