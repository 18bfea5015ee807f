puts
puts "a", "b\n", [1, [nil, [:c]]], 2.5
looped = [1]
puts looped << looped
print 1, nil, :a, "\n"
p p, p(1), p(1, "2")
printf("%03d|%s\n", 7, :x)
putc 65
putc "\nrest"
$stdout << 1 << "\n"
p $stdout.write("é", 2, "\n")

recorder = Object.new
def recorder.write(text) = STDOUT.print("<", text.inspect, ">")
$stdout = recorder
puts "x"
print "y"
p :z
$stdout = STDOUT
puts

begin
  $stdout = 1
rescue TypeError => error
  puts error.message
end
p DATA.readlines(chomp: true)
__END__
first
second
