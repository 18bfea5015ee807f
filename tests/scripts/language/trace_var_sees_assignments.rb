def assign(value) = $watched = value
alias $same $watched
40.times { assign(it) }

seen = []
note = ->(value) { seen << value }
trace_var(:$watched, note)
trace_var(:$watched) { |value| $watched = value * 2 }
trace_var(:$watched, "$count = ($count || 0) + 1")
assign(1)
$same = 5
p seen, $watched, $count
p untrace_var(:$watched, note).size, untrace_var(:$watched, note), untrace_var(:$watched).size
40.times { assign(it) }
p seen, $watched

trace_var(:$unset) { raise "refused #{it}" }
p defined?($unset)
begin
  $unset = 1
rescue => error
  p error, $unset, defined?($unset)
end
p((untrace_var(:$never) rescue $!))
