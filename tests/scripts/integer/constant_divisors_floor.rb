# Division by a constant is exact for every dividend, whatever it is turned into.
def quotients(n) = [n / 1, n / -1, n / 2, n / 3, n / -3, n / 10, n / 641, n / 4_294_967_296,
  n / 4_611_686_018_427_387_903]
def remainders(n) = [n % 1, n % -1, n % 2, n % 3, n % -3, n % 10, n % 641, n % 4_294_967_296,
  n % -4_611_686_018_427_387_904]
def named(a, b) = [a.divmod(b), a.div(b), a.modulo(b), a.remainder(b), a.fdiv(b)]
def indexed(n) = [10, 20, 30][(n & 0xff) - 128 < 0 ? n % -3 : n % 3]
def by_zero(n, really) = really ? n % 0 : n

5_000.times { |i| quotients(i); remainders(i); named(i, 7); indexed(i); by_zero(i, false) }
[-1, -9, -10, -641, 2**32, -(2**32) - 1, 2**62 - 1, -(2**62), 2**62].each { p quotients(it), remainders(it) }
p named(-7, 2), named(7, -2), named(-(2**62), -1), named(7, 2.5), (-3..3).map { indexed(it) }
begin
  by_zero(1, true)
rescue ZeroDivisionError => e
  puts e.message
end
