# Integers change representation at 62 and at 128 bits, and their arithmetic changes at 64 and at 127.
EDGES = [0, 3, 62, 63, 64, 127, 128, 129].flat_map { |bits| [2**bits - 1, 2**bits] }.flat_map { [it, -it] }.uniq

def digest(values) = values.inject(0) { |sum, value| (sum * 31 + value.to_s.sum + value.to_s.size) % 1_000_003 }

pairs = EDGES.product(EDGES)
%i[+ - * & | ^ <=> == eql? gcd].each { |name| puts "#{name} #{digest(pairs.map { |a, b| a.send(name, b) })}" }
pairs.reject! { it[1] == 0 }
%i[/ % divmod remainder].each { |name| puts "#{name} #{digest(pairs.map { |a, b| a.send(name, b) })}" }
counts = EDGES.product([0, 1, 2, 63, 64, 65, 127, 128, 200])
%i[<< >> ** []].each { |name| puts "#{name} #{digest(counts.map { |a, b| a.send(name, b % (name == :** ? 5 : 999)) })}" }
%i[-@ ~ abs bit_length odd? to_f to_r].each { |name| puts "#{name} #{digest(EDGES.map(&name))}" }

# However a number was made, it is the same key.
table = EDGES.to_h { [it, true] }
p EDGES.all? { table[(it << 200) >> 200] && table[it + 1 - 1] && table[it.to_s.to_i] && table[Marshal.load(Marshal.dump(it))] }
p (2**64 - 2**64 + 5).equal?(5), (-2**62 - 1 + 1).equal?(-2**62)
