# More live Integers and Floats than there are registers, permuted each turn, all survive an exit and a call.
def shuffle(turns, twist_at, twist)
  a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, q, r, s = (1..18).to_a
  t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, u0, u1, u2, u3, u4, u5, u6, u7 = (1..18).map { it * 0.25 }
  steps = [1, twist]
  turn = 0
  while turn < turns
    a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, q, r, s = b, c, d, e, f, g, h, i, j, k, l, m, n, o, q, r, s, a
    t0, t1, t2, t3, t4, t5, t6, t7, t8, t9 = t1, t0, t3, t4, t2, t6, t7, t8, t9, t5 + 0.5
    u0, u1, u2, u3, u4, u5, u6, u7 = u7 + t0, u0, u1, u2, u3, u4, u5, u6
    turn.to_s if turn & 63 == 0
    a += steps[turn == twist_at ? 1 : 0]
    turn += 1
  end
  [[a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, q, r, s],
    [t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, u0, u1, u2, u3, u4, u5, u6, u7]]
end

p shuffle(5_000, -1, 0), shuffle(5_000, 4_990, 2**62 - 1), shuffle(5_000, 4_321, 0.5)
