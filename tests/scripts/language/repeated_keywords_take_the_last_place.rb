$VERBOSE = nil
def keywords(**given) = given
extra = { b: 5 }
p eval("keywords(a: p(1), b: p(2), a: p(3))")
p eval("keywords(a: 1, **extra, a: 3)")
p eval("{ a: 1, b: 2, a: 3 }")

def needs(value, key:) = nil
[-> { needs(key: 1) }, -> { needs(1, 2, key: 1) }, -> { needs(1) }, -> { needs(1, key: 1, other: 2) }].each do
  it.call
rescue ArgumentError => error
  puts error.message
end
