# An Array frozen by a callee, through another name, refuses the very next write of a running loop.
def seal(list, now) = now && list.freeze

def fill(list, same, freeze_at)
  turn = 0
  while turn < 6_000
    seal(same, turn == freeze_at)
    yield list, turn
    turn += 1
  end
rescue FrozenError => e
  [turn, e.receiver.equal?(list), list.size, list.last(3)]
end

[
  ->(a, i) { a[i & 3] = i }, ->(a, i) { a << i << -i }, ->(a, _) { a[3] += 1 }, ->(a, _) { a[2], a[3] = a[3], a[2] },
  ->(a, i) { a.push(i).shift }, ->(a, _) { a.rotate! }, ->(a, i) { a[2, 2] = [i, i] }, ->(a, _) { a.clear }
].each do |write|
  list = [1, 2, 3, 4]
  p fill(list, list, 5_001, &write)
end
