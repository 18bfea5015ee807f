# Hash's methods, with their argument forms and errors.
def failure
  yield
rescue => e
  "#{e.class}: #{e.message}"
end

hash = { a: 1, "b" => 2, 3 => nil, "c d": 4, "e=": 5, f?: 6 }
p hash, hash.compact.invert, hash.slice(:a, :z), hash.except(:a, 3).keys, hash.key(2), hash.assoc(3.0), hash.rassoc(1)
p hash.values_at(:a, :z), hash.fetch_values(:a, :z) { it }, hash.fetch(:z, 0), { a: [{ b: 7 }] }.dig(:a, 0, :b)
small = { a: 1, b: 2 }
p small.select { |_, value| value > 1 }, small.reject { |key| key == :a }, small.to_h { |key, value| [value, key] }
p small.transform_keys({ a: :b }, &:to_s), small.transform_values(&:-@), small.dup.transform_keys!({ a: :b, b: :a })
p small.merge({ a: 10 }, { c: 3 }) { |_, old, new| old + new }, small.dup.select! { true }, small.dup.shift
p small > { a: 1 }, small <= { a: 1 }, small == { b: 2.0, a: 1 }, small.eql?({ b: 2.0, a: 1 }), %i[b z].map(&small)
p small.hash == { b: 2, a: 1 }.hash, small.any? { |key, value| value == 2 }, small.flatten
p Hash[[[1, 2], [3]]], Hash[1, 2], Hash(nil), Hash.new(5)[0], Hash.new { |it, key| it[key] = key * 2 }[4]
p Class.new(Hash) { def default(key) = [key] }.new[1]

identity = {}.compare_by_identity
identity[+"a"] = identity[+"a"] = 1
p identity.size, identity.select { true }.compare_by_identity?
cyclic = {}
cyclic[:self] = cyclic
p cyclic, cyclic == { self: cyclic }, cyclic.hash == { self: cyclic }.hash

puts failure { small.fetch("x" * 80) }, failure { small.dig(:a, 0) }, failure { Hash[1] }, failure { Hash([1]) }
puts failure { Hash.new(1) {} }, failure { Hash.new(size: 1) }, failure { Hash.new(&->(one) {}) }
puts failure { small.each { small.rehash } }, failure { small.freeze.delete_if { false } }
