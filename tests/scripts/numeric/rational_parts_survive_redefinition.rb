# Whether or not Rational consults this method, no denominator may become zero.
class Integer
  def gcd(_other) = 2**200
end

begin
  (Rational(1, 2**70) * Rational(1, 3)).then { it.denominator.zero? ? abort("zero denominator") : it.round(2) }
rescue ZeroDivisionError
end
puts "no zero denominator"
