# Loops keep slots and the places of Arrays in registers. Each case changes one of those behind a loop's back.
class Filter
  attr_accessor :input, :output, :position

  def initialize(input, output)
    @input = input
    @output = output
    @position = 0
  end

  def assign(name, value) = instance_variable_set("@#{name}", value)

  def copy(count, at = -1)
    count.times do |i|
      yield self if i == at
      @output << @input[@position]
      @position += 1
    end
    @output
  end

  def smooth(count, at, change)
    i = 0
    while i < count
      change.call(self) if i == at
      @output[i] = @input[i] + @input[i - 1]
      i += 1
    end
    @output
  end

  def paced(count)
    count.times do |i|
      @output << @input[i % 4]
      Fiber.yield if (@position += 1) % 3 == 0
    end
  end

  def retarget(other, count)
    count.times do |i|
      @output << @input[0]
      other.input = [i] if i.odd?
      @output << @input[0]
    end
    @output
  end

  def swap_after_reading(count)
    count.times do |i|
      old = @input
      replace([i, i]) if i % 3 == 1
      @output << old[0] << @input[1]
    end
    @output
  end

  def replace(input)
    [input].each { @input = it }
  rescue ArgumentError
    nil
  end
end

def attempt
  p yield
rescue FrozenError, NoMethodError, TypeError => e
  puts e.class
end

CHANGES = [
  ->(f) { f.input = [7] * 12 },
  ->(f) { f.input.clear },
  ->(f) { f.input.shift(3) },
  ->(f) { f.input.unshift(*[5] * 300) },
  ->(f) { f.assign("input", "abcdefghijkl") },
  ->(f) { f.assign("input", nil) },
  ->(f) { f.output = f.input },
  ->(f) { f.output.freeze },
  ->(f) { f.output.clear },
  ->(f) { f.output.concat([0] * 40).slice!(3, 38) },
  ->(f) { f.position = 1 },
  ->(f) { f.assign("position", 2.5) },
  ->(f) { GC.start },
].freeze

CHANGES.each do |change|
  attempt { Filter.new((1..12).to_a, []).copy(8, 4, &change) }
  attempt { Filter.new((1..12).to_a, [0] * 6).smooth(8, 4, change) }
end

# A slice may share its source's buffer, and must not see later stores.
slice = nil
filter = Filter.new((1..200).to_a, [0] * 200)
filter.smooth(200, 100, ->(f) { slice = f.output[0, 200] })
p slice.sum, filter.output.sum

same = [1, 2]
p Filter.new(same, same).copy(100).sum

filter = Filter.new([1, 2, 3, 4], [])
fiber = Fiber.new { filter.paced(12) }
4.times do |turn|
  fiber.resume
  filter.input = filter.input.map { it * 10 }
  filter.output = filter.output.dup if turn.odd?
end
p filter.output

filter = Filter.new([9], [])
p filter.retarget(filter, 4), Filter.new([8, 9], []).swap_after_reading(6)

def grow(list, other, count)
  count.times { |i| list[i + 1] = other[i] + 1 }
  list
end

def slices(list, count)
  kept = []
  count.times do |i|
    _, *rest = list
    list[i + 1] = -i
    kept << rest
  end
  kept.map(&:sum)
end

def shrink(list)
  seen = []
  6.times { |i| seen << list[i] << list.pop }
  seen
end

def shuffle(list, part)
  4.times do |i|
    list.rotate!(3)
    list[i, 3] = part
    part[0] = list[7]
  end
  list
end

2.times do
  list = [0]
  p grow(list, list, 90).sum, slices((1..100).to_a, 4), shrink((1..7).to_a)
  p shuffle((1..6).to_a, [0, 0, 0]), shuffle((1..11).to_a, [0, 0, 0]), shuffle((1..80).to_a, [0, 0]).first(9)
end
