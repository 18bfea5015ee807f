p %w[e f d r s z l].map { test(it, __FILE__) }.map { it.is_a?(Integer) || it }
p test(?d, __dir__), test("e".ord, "missing"), test(?M, __FILE__) == File.mtime(__FILE__)
p %w[- = < >].map { test(it, __FILE__, __FILE__) }, test(?=, __FILE__, "missing")
p (test(?q, __FILE__) rescue $!), (test(?e) rescue $!), (test(?-, __FILE__) rescue $!)
