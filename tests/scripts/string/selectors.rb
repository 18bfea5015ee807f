require_relative "fixtures/show"

[["l"], ["a-y"], ["^l"], ["a-z", "^l-o"], ["\\-é"], ["o-"], ["^"], ["z-a"], [], [1]].product(%i[count delete squeeze!]) do |selectors, method|
  try("hello--wöörld^éé", method, *selectors)
  try("hello--world^", method, *selectors)
end
[%w[el ip], %w[a-y b-z], %w[^l *], %w[lo *], %w[ll xy], ["l", ""], %w[lö éo], %w[a-z A-C], %w[x y], %w[α-ω a-z]].product(%i[tr tr_s!]) do |sets, method|
  try("hello", method, *sets)
  try("öllo", method, *sets)
end
try("\xFFa", :tr, "a", "b")
try("\xFFa".b, :tr, "\x80-\xFF".b, "?")
try("αβγ", :tr, "α-ω", "a-z")
['\\z', 'z\\', '\\\\', '\\a-c', '\\^a'].each { |from| try('a\\zb-^', :tr, from, "1-9") }
