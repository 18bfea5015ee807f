require "io/console"
require "io/nonblock"
require "pty"

PTY.open do |master, slave|
  slave.winsize = [24, 80]
  p master.winsize, slave.tty?, slave.ttyname == slave.path, slave.echo?, slave.noecho(&:echo?), slave.echo?
  slave.raw do
    master.write("k\r")
    p slave.getch, slave.getc
    slave.goto(1, 2).cursor_left(3).erase_line(2)
    p master.read(14)
    master.write("\e[5;7R")
    p slave.cursor
  end
end

PTY.spawn("test -t 0 && test -t 1 && echo on a terminal > /dev/tty") do |reader, writer, child|
  p reader.gets, Process.wait2(child)[1].success?
end

IO.pipe { |reader, _| p reader.nonblock?, reader.nonblock(false, &:nonblock?), reader.nonblock?, (reader.winsize rescue $!.class) }
