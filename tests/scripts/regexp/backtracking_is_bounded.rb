many = "a" * 5000
p(/^(a*)*$/.match?("#{many}b"), /(\w+\s?)+$/.match("#{many}! é b"))
p(/(a*)*b|a/.match(many), /^(?:a|a?)+$/i.match?("#{many}é"), /(\p{L}+)+\d/.match?("é" * 5000))
p(/^(?=a)(a*)*$/.match?("#{many}b"), /(?:(?=a*)a)*b/.match?(many), /(x+x+)+y/.match("#{"x" * 500} xxy"))
p [/(a|b)+c/, /^(a*)*$/, /\bstraße\b/, /class/i, /a(?=b*)/, /(a)\1/].map { Regexp.linear_time?(it) }

endless = '^(a*)*\1b$'
begin
  Regexp.new(endless, timeout: 0.05).match?("#{many}bc")
rescue Regexp::TimeoutError => error
  p error
end

searching = Thread.new { Regexp.new(endless).match?("#{many}bc") }
Thread.pass
p searching.kill.join.status
