['/[b-a]/', '/\p{Unknown}/', '/(?<a>.)\k<b>/', 'def unused = /x{100001}/'].each do |source|
  eval("puts :ran\n#{source}", nil, "given.rb")
rescue SyntaxError => error
  puts error.message
end
p((eval("# encoding: unheard-of\n1") rescue $!.class))
