# Float arithmetic on fields: a star and its planets, moved by the leapfrog method.
class Body
  attr_reader :mass, :x, :y, :z

  def initialize(mass, position, velocity)
    @mass = mass
    @x, @y, @z = position
    @vx, @vy, @vz = velocity
  end

  def attract(other, time)
    dx = other.x - @x
    dy = other.y - @y
    dz = other.z - @z
    squared = dx * dx + dy * dy + dz * dz
    pull = time / (squared * Math.sqrt(squared))
    accelerate(dx, dy, dz, pull * other.mass)
    other.accelerate(dx, dy, dz, -pull * @mass)
  end

  def accelerate(dx, dy, dz, scale)
    @vx += dx * scale
    @vy += dy * scale
    @vz += dz * scale
  end

  def drift(time)
    @x += @vx * time
    @y += @vy * time
    @z += @vz * time
  end

  def kinetic_energy = 0.5 * @mass * (@vx * @vx + @vy * @vy + @vz * @vz)
end

def step(bodies, time)
  bodies.each_with_index do |body, index|
    (index + 1).upto(bodies.size - 1) { |other| body.attract(bodies[other], time) }
  end
  bodies.each { |body| body.drift(time) }
end

bodies = [Body.new(1.0, [0.0, 0.0, 0.0], [0.0, 0.0, 0.0])]
1.upto(5) do |n|
  radius = n * n * 0.5 + 0.5
  bodies << Body.new(0.0001 * n, [radius, 0.0, 0.01 * n], [0.0, Math.sqrt(1.0 / radius), 0.0])
end
400_000.times { step(bodies, 0.01) }
puts "kinetic energy: #{bodies.sum(&:kinetic_energy)}", "innermost planet: #{bodies[1].x} #{bodies[1].y}"
