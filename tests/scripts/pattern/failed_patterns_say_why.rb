[
  -> { { a: 1 } => { a: String } },
  -> { { a: 1 } => { b: } },
  -> { { a: 1, b: 2 } => { a:, **nil } },
  -> { { a: 1 } => {} },
  -> { [1, 2] => [a] },
  -> { [1, 2] => [a, b, c, *] },
  -> { [1, 2] => [*, 3, *] },
  -> { 5 => [] },
  -> { 5 => ..3 | 7.. },
  -> { case 5; in n if n > 7 then n end },
  -> { case 5; in 1 then 1; in 2 then 2 end }
].each do
  it.call
rescue NoMatchingPatternError => error
  puts "#{error.class}: #{error.message}"
end
