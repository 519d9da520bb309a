# Slots that always seem to hold one sort of value, changed behind the compiler's back.
class Machine
  attr_accessor :log

  def initialize
    reset
    @name = +"m"
  end

  def reset
    @count = 0
    @log = []
    @spare = nil
  end

  def step(by)
    @count += by
    @log << @count
    @spare = @log if @count == 3
    yield self if block_given?
    "#{@count + 1} #{@log.size} #{@name.size} #{@spare&.size}"
  end

  def poke(other, value)
    @count += 1
    other.log = value
    @log.size + @count
  end
end

def attempt
  yield
rescue NoMethodError, FrozenError, TypeError => e
  e.class
end

def exercise(title, machine = Machine.new)
  results = (1..6).map { |i| attempt { machine.step(1) { |m| yield m if i == 3 } } }
  puts "#{title}: #{results.inspect}"
end

names = %w[count log name].to_h { |name| [name, "@#{name}".to_sym] }
exercise("plain") {}
exercise("Float") { |m| m.instance_variable_set(names["count"], 0.5) }
exercise("bigint") { |m| m.instance_variable_set(names["count"], 2**62 - 2) }
exercise("nil") { |m| m.instance_variable_set(names["log"], nil) }
exercise("String for Array") { |m| m.instance_variable_set(names["log"], +"") }
exercise("Array for String") { |m| m.instance_variable_set(names["name"], [1, 2]) }
exercise("subclass") { |m| m.instance_variable_set(names["log"], Class.new(Array) { def size = -1 }.new) }
exercise("removed") { |m| m.send(:remove_instance_variable, names["count"]) }
exercise("frozen", &:freeze)
exercise("writer") { |m| m.send("log=".dup, 7) }
exercise("allocated", Machine.allocate) { |m| m.send(:initialize) }
exercise("copy", Machine.new.tap { |m| m.step(1) }.dup) { |m| m.instance_variable_set(names["count"], 1r) }
exercise("singleton") { |m| m.log.define_singleton_method(:size) { 99 } }

machine = Machine.new
p((0..3).map { |i| attempt { machine.poke(machine, [[1], "ab".to_sym, { a: 1 }, [1, 2]].fetch(i)) } })

grower = Machine.new
p(Array.new(5) { grower.step(2**61) }.last)

fiber = Fiber.new { 4.times { Fiber.yield(attempt { machine.step(1) { Fiber.yield } }) } }
p(Array.new(8) { |i| machine.instance_variable_set(names["count"], 1.5) if i == 3; fiber.resume })
