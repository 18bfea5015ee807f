# The commands and flags of `IO#fcntl`, as Linux numbers them.
module Fcntl
  F_DUPFD = 0
  F_GETFD = 1
  F_SETFD = 2
  F_GETFL = 3
  F_SETFL = 4
  F_DUPFD_CLOEXEC = 1030
  F_SETPIPE_SZ = 1031
  F_GETPIPE_SZ = 1032
  FD_CLOEXEC = 1
  O_ACCMODE = 3
  %i[RDONLY WRONLY RDWR APPEND CREAT EXCL NOCTTY NONBLOCK TRUNC].each { const_set(:"O_#{it}", File.const_get(it)) }
end
