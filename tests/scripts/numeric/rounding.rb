require_relative "fixtures/show"

show <<~'RUBY'
  [2.5, -2.5, 3.5].map { [it.round, it.round(half: :even), it.round(half: "down"), it.floor, it.ceil, it.truncate] }
  [0.285, 2.675, -291.4, 0.125].map { [it.round(2), it.round(2, half: :even), it.floor(2), it.ceil(1), it.truncate(1)] }
  [0.1.round(20), 0.1.floor(15), 1e-20.round(3), -1e-20.floor(3), 12345.678.round(-2), 12345.678.ceil(-2)]
  [25, -25, 10**25 + 5].map { [it.round(-1), it.round(-1, half: :even), it.floor(-1), it.ceil(-1), it.round(-40), it.round(2)] }
  [22/7r, -5/2r].map { [it.round, it.round(half: :even), it.floor(2), it.ceil(-1), it.truncate(1)] }
  1.5.round(half: :sideways)
  1.5.round(nil)
  1.round(2**40)
  1r.round(1.0)
  Float::INFINITY.round
RUBY
