def target(*values, **keywords, &block) = [values, keywords, block&.call]
def all(...) = target(0, ...)
def anonymous(*, **, &) = target(*, **, &)
def nested(*, **) = [1].map { target(it, *, **) }
ruby2_keywords def flagged(*values) = target(*values)
def refuses(*values, **nil) = values

20.times { [all(1, a: 2), anonymous({ a: 1 }), flagged(a: 1)] }
p all(1, { a: 1 }, b: 2) { 3 }
p anonymous({ a: 1 }), anonymous(a: 1) { 2 }, anonymous(**{}), anonymous(**nil)
p nested(2, c: 3)
p flagged(a: 1), flagged({ a: 1 })
p refuses({ a: 1 }), (refuses(a: 1) rescue $!)
p method(:all).parameters, method(:anonymous).parameters
p proc { |a, k: 1| [a, k] }.call([1, 2]), proc { |a, | a }.call([1, 2]), proc { it }.call([1, 2])
x, y = 1, 2
p target(x:, y:)
