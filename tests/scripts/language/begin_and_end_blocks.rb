END { puts "registered first, run last" }
puts "body sees #{early}" if defined?(early)
BEGIN { early = 1; puts "before all" }
2.times { END { puts "once, with #{early}" } }
at_exit { puts "at_exit" }
early = 2
return
puts "not reached"
