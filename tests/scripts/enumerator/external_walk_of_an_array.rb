list = [1, [2, 3]]
items = list.each
p items.next, items.peek, items.next_values
list << 4
items.feed(:ignored)
p items.next
items.feed(:again)
p((items.dup rescue $!.class))
2.times { p((items.next rescue $!.result)) }
list << 5
p((items.next rescue $!.class), items.rewind.next)

def list.each = yield(:own)
p list.to_enum.next
