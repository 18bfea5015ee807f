def Warning.warn(message, category: nil) = puts("#{category.inspect} #{message}")
Warning[:deprecated] = Warning[:performance] = true

$; = ","
p $-F
$; = nil
p((eval("$; = 1") rescue $!))
p $=
OLD = 1
Object.deprecate_constant(:OLD)
OLD
iterator?
p ObjectSpace._id2ref(42.object_id), ObjectSpace._id2ref(Kernel.object_id)
p [$-a, $-l, $-p], (eval("$-a = true") rescue $!)

class Integer
  def %(other) = 0
end
