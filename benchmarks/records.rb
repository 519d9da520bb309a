# Struct and Data: making, copying, comparing, converting and taking them apart.
Point = Data.define(:x, :y) do
  def +(other) = Point.new(x + other.x, y + other.y)
  def distance = x.abs + y.abs
end
Move = Data.define(:direction, :steps)
Robot = Struct.new(:name, :position, :fuel, :trips, keyword_init: true)

HEADINGS = {north: Point.new(0, 1), south: Point.new(0, -1), east: Point.new(1, 0), west: Point.new(-1, 0)}.freeze
ORIGIN = Point.new(x: 0, y: 0)

def cost(move)
  direction, steps = move.deconstruct
  HEADINGS[direction].x.zero? ? steps * 2 : steps
end

moves = Array.new(97) { |i| Move.new(HEADINGS.keys[i * i % 7 % 4], i % 4) }
homecomings = 0
total = 0
(ARGV[0] || 6000).to_i.times do |round|
  robot = Robot.new(name: "r#{round}", position: ORIGIN, fuel: 500, trips: 0)
  moves.rotate(round).each do |move|
    move = move.with(steps: 1) if robot.fuel < 320
    move.steps.times { robot.position += HEADINGS[move.direction] }
    robot.fuel -= cost(move)
    robot.trips += 1
    homecomings += 1 if robot.position == ORIGIN
  end
  _name, position, fuel = *robot
  total += position.distance + fuel + robot.to_h.size + robot.dup[:trips]
end
puts homecomings, total
