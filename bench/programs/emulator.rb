# An 8-bit processor whose main loop is one generated method: a `case` with an arm for each of 256 opcodes.
# It runs pseudo-random bytes, so every arm is reached, and talks to three kinds of device.
class Timer
  def initialize = @count = 0
  def read(_port) = @count = (@count + 7) & 0xff
  def write(_port, value) = @count ^= value
end

class Noise
  def initialize = @state = 1
  def read(_port) = (@state = (@state >> 1) | ((@state[0] ^ @state[1]) << 14)) & 0xff
  def write(port, value) = @state = (@state ^ (value << (port & 7))) | 1
end

class Screen
  attr_reader :pixels

  def initialize = (@pixels = []; @palette = [3, 14, 15, 92, 65, 35, 89, 79])
  def read(port) = @palette[port & 7]

  def write(_port, value)
    @pixels << @palette[value & 7] << @palette[(value >> 3) & 7] << @palette[value >> 6]
    @palette.rotate!(1)
  end
end

class Processor
  FETCH = "byte = @rom[@pc]; @pc = (@pc + 1) & 0xfff"
  FLAGS = "@zero = result == 0; @negative = result[7] == 1"

  # Each mode leaves the operand's place in `address`, and costs some cycles.
  MODES = [
    ["#{FETCH}; address = byte", 2],
    ["#{FETCH}; address = (byte + @x) & 0xff", 3],
    ["#{FETCH}; address = 0x200 + byte + @y", 4],
    ["#{FETCH}; address = byte; #{FETCH}; address |= (byte & 7) << 8", 4],
    ["#{FETCH}; address = (@ram[byte] | @ram[(byte + 1) & 0xff] << 8) & 0x7ff", 5],
    ["#{FETCH}; address = ((@ram[byte] << 3) + @y) & 0x7ff", 6],
    ["address = 0x100 + @sp", 2],
    ["address = (@x << 3) ^ @y", 2]
  ]

  OPERATIONS = [
    *%w[a x y].map { |register| "result = @#{register} = @ram[address]; #{FLAGS}" },
    *%w[a x y].map { |register| "@ram[address] = @#{register}" },
    *%w[& | ^].map { |operator| "result = @a = @a #{operator} @ram[address]; #{FLAGS}" },
    *%w[a x].map { |register| "result = @#{register} - @ram[address]; @carry = 1 - result[8]; #{FLAGS}" },
    *%w[+ -].map { |sign| "result = @ram[address] = (@ram[address] #{sign} 1) & 0xff; #{FLAGS}" },
    *%w[+ -].map do |sign|
      "sum = @a #{sign} @ram[address] + @carry; @carry = sum[8]; result = @a = sum & 0xff; #{FLAGS}"
    end,
    *%w[x y].map { |register| "result = @#{register} = (@#{register} + address) & 0xff; #{FLAGS}" },
    *["@zero", "!@zero", "@negative", "@carry == 1"].map do |test|
      "(@pc = (@pc + address) & 0xfff; @clock += 1) if #{test}"
    end,
    "old = @ram[address]; result = @ram[address] = (old << 1 | @carry) & 0xff; @carry = old >> 7; #{FLAGS}",
    "old = @ram[address]; result = @ram[address] = old >> 1 | @carry << 7; @carry = old & 1; #{FLAGS}",
    "push(@ram[address])",
    "result = @ram[address] = pop; #{FLAGS}",
    "push(@pc & 0xff); push(@pc >> 8); @pc = (@pc + address + @clock) & 0xfff",
    "@pc = (pop << 8 | pop) + @clock & 0xfff",
    "result = @a = @devices[address % 3].read(address); #{FLAGS}",
    "@devices[address % 3].write(address, @a)",
    "@screen.write(address, @ram[address])",
    "product = @a * @ram[address]; @a = product & 0xff; @y = product >> 8",
    "@a, @ram[address] = @ram[address], @a"
  ]

  arms = OPERATIONS.product(MODES).each_with_index.map do |(operation, (mode, cycles)), opcode|
    "when #{opcode} then #{mode}; #{operation}; @clock += #{cycles}"
  end
  class_eval <<~RUBY
    def run(limit)
      while @clock < limit
        #{FETCH}
        case byte
        #{arms.join("\n")}
        end
      end
    end
  RUBY

  def initialize(rom, screen)
    @rom = rom
    @ram = Array.new(0x800) { |address| (address * 37) & 0xff }
    @screen = screen
    @devices = [Timer.new, Noise.new, screen]
    @a = @x = @y = @pc = @carry = @clock = 0
    @sp = 0xff
    @zero = @negative = false
  end

  def push(value) = @ram[0x100 + (@sp = (@sp - 1) & 0xff)] = value
  def pop = @ram[0x100 + ((@sp = (@sp + 1) & 0xff) - 1 & 0xff)]
  def state = [@a, @x, @y, @sp, @pc, @clock, @ram.sum]
end

seed = 1
rom = Array.new(0x1000) { (seed = (seed * 1_103_515_245 + 12_345) & 0x7fffffff) >> 16 & 0xff }
screen = Screen.new
processor = Processor.new(rom, screen)
checksum = 0
1.upto(1_200) do |frame|
  processor.run(frame * 30_000)
  checksum = (checksum * 31 + screen.pixels.sum) % 1_000_003
  screen.pixels.clear
end
puts "state: #{processor.state.join(" ")}", "checksum: #{checksum}"
