require_relative "fixtures/show"

show <<~'RUBY'
  [-1 & 2**64, -2**64 | 5, 2**64 ^ -1, ~2**64]
  [1 << 64, -5 >> 2**64, 0 << 2**64, 8 << -2, 8 >> -2, 1 << 2.9]
  [5[0], 5[-1], -1[2**64], (-2**64)[64], 0xabc[4, 4], 0xabc[4..7], 0xabc[4...4], 0xabc[4..], 0xabc[4..1], 4[..1]]
  [255.bit_length, -256.bit_length, (2**64).bit_length, 1.size, (2**64).size]
  [6.allbits?(2), 6.anybits?(1), (2**64).nobits?(1), (2**65 + 2**64).allbits?(2**64)]
  1 << 2**70
  5[..2]
  1 & 1.5
  1 << nil
RUBY
