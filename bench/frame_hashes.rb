# Runs optcarrot from the current folder with the given options, and prints a hash of every frame's pixels.
require "./lib/optcarrot"

class HashingNES < Optcarrot::NES
  def step
    super
    hash = 0x811c9dc5
    ppu.output_pixels.each { |pixel| hash = ((hash ^ pixel) * 0x01000193) & 0xffffffff }
    puts "frame #{@frame}: #{ppu.output_pixels.size} pixels, hash #{hash}"
  end
end

HashingNES.new.run
