require "bigdecimal"
require "bigdecimal/util"

def show
  p yield
rescue StandardError => error
  p error
end

p ["1_000.5", " -.5e1 ", "1.", "1d2", "1__0", "1e", "", "-Infinity", "1e#{"9" * 30}"].map { BigDecimal(it, exception: false) }
p "12.5abc".to_d, (0.1 + 0.2).to_d, BigDecimal(2.5, 1), BigDecimal(2r / 3, 5), BigDecimal(10**40)
show { BigDecimal("x") }
show { BigDecimal(1r / 3) }

numbers = %w[0 -0 7.25 -0.003 1e25 99999999999999999999.5 Infinity NaN].map { BigDecimal(it) }
numbers.product(numbers).each do |one, other|
  show { [one + other, one - other, one * other, one / other, one <=> other, one.div(other, 3)] }
  show { [one % other, one.remainder(other), one.divmod(other)] }
end

p %i[up down half_up half_down half_even ceiling floor].map { |mode| %w[2.5 -3.5 0.01].map { BigDecimal(it).round(0, mode).to_i } }
number = BigDecimal("-1234567.00891")
p %w[F 3F +4E].map { number.abs.to_s(it) }, number.split, number.precision_scale, number.frac, number.to_r, number.to_f
p number + 1r / 3, 0.5 + number, number.round, number.floor(-2), BigDecimal(2).sqrt(30), BigMath.log(2, 20), number**2
p Marshal.dump(number), Marshal.load(Marshal.dump(number)) == number, {number => 1}[BigDecimal("-1234567.008910")]

BigDecimal.save_limit { BigDecimal.limit(3); p number * 1, Fiber.new { BigDecimal.limit }.resume }
BigDecimal.save_exception_mode { BigDecimal.mode(BigDecimal::EXCEPTION_ALL, true); show { number / 0 } }
begin
  BigDecimal("1e1000000000000") + 1
rescue NoMemoryError => error
  p error.class
end
