# Calls on a few classes, which then meet others.
class Square
  attr_reader :size

  def initialize(size) = @size = size
  def area = @size * @size
  def twice = area * 2
end

class Circle < Square
  def area = @size * @size * 3.0
end

class Dot
  def area = 0
  def size = 0
  def twice = :none
end

def measure(shapes) = shapes.map { |shape| [shape.area, shape.size, shape.twice] }

shapes = [Square.new(2), Circle.new(1), Dot.new]
p measure(shapes)
shapes.last.define_singleton_method(:area) { -1 }
p measure(shapes)
Circle.class_eval { define_method("ar" + "ea") { 7 } }
p measure(shapes << Struct.new(*%w[area size twice].map(&:to_sym)).new(1, 2, 3))
begin
  measure([Dot.new, [nil].sample])
rescue NoMethodError => e
  p e.name
end

p(["abc", [1], { a: 1, b: 2 }, 1..4, 5].map { |x| x.size })

numbers = [1, 2.5, 2**62 - 1, -0.0, 2**64, 3r].shuffle(random: Random.new(1)).sort
numbers.each { |x| p(numbers.map { |y| [x + y, x * y, x < y, x == y, x != y] }) }
[1, 2.5].each { |x| [2, 0.5, 2**53 + 1].each { |y| p [x - y, x / y, x >= y] } }

class Dispatcher
  def run(messages) = messages.map { |message| send(*message) }
  def each_name(names) = names.map { |name| send(name, 1) { 2 } }
  def method_missing(name, *args) = [:missing, name, args]

  private

  def none = 0
  def one(x) = block_given? ? x + yield : x
  def five(*all) = all.sum
end

dispatcher = Dispatcher.new
messages = [[:none], [:one, 1], ["one", 2], [:five, 1, 2, 3, 4, 5], [:other, 1], [:five]]
2.times { p dispatcher.run(messages), dispatcher.each_name(%i[one five other]) }
Dispatcher.class_eval { define_method("o" + "ne") { |x| -x } }
p dispatcher.run(messages)
[[], [:none, 1], [1]].each do |message|
  dispatcher.run([message])
rescue ArgumentError, TypeError => e
  p e.class
end

def first_over(range, limit) = range.each { |x| break x if x > limit }

p([[1..9, 4], [1...1, 0], ["a".."e", "c"], [(1..), 2], [2**64..2**64 + 3, 2**64]].map { |range, limit| first_over(range, limit) })

def shuffle(row, other)
  3.times do |i|
    row.rotate!(3)
    row[i * 4 - 1, 2] = other
  end
  row
end

[3, 4, 6, 9, 10, 70].each { |size| p shuffle((1..size).to_a, %w[a b]), shuffle((1..size).to_a.dup, [0]) }
row = [1, 2]
p shuffle(row, row)
p((shuffle([1, 2, 3, 4].freeze, [1, 2]) rescue $!.class))

def gathers(a, b = :b, *rest, k: 1, **others) = [a, b, rest, k, others]
def optional(a, options = {}) = [a, options]
def single(options) = options

2.times do |i|
  p gathers(i), gathers(i, z: 1, k: i, y: 2), gathers(1, 2, 3, k: 4), optional(i, x: i), optional(x: 1), single(a: 1, b: i)
  p({ a: 1, b: i, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10 }.then { |hash| [hash[:j], hash[:b], hash.merge!(k: 1).size] })
end

class Counted
  def self.bump = @@count += 1
  def self.start = @@count = 0
  def self.peek = @@count
end

Counted.start
p(Array.new(3) { Counted.bump })
Counted.class_variable_set(:@@count, 10)
p Counted.bump
Counted.remove_class_variable(:@@count)
p((Counted.peek rescue $!.class), Counted.start, Counted.freeze && (Counted.start rescue $!.class))

class Leaf; end
module Late; end

def sorts(values) = values.map { |value| [value.is_a?(Leaf), Late === value, value.is_a?(Square)] }

leaves = [Leaf.new, Dot.new, 1]
2.times { p sorts(leaves) }
leaves[0].extend(Late)
p sorts(leaves << Class.new(Leaf).new)
Object.send(:remove_const, :Leaf)
Object.const_set(:Leaf, 1)
p((sorts(leaves) rescue $!.class))

def tally(hash, keys) = keys.map { |key| [hash[key], hash.key?(key), hash.fetch(key, :no)].tap { hash[key] = 1 } }

keys = ["a", "é", "é".b, "a".b, 0.0, -0.0, :a, 2**64, Class.new(String).new("a")]
[{}, Hash.new(0), Hash.new { |_, key| [key] }, {}.compare_by_identity].each { |hash| p tally(hash, keys), hash.size }

def by_number(n)
  case n
  when 0 then :zero
  when 1, 2 then :few
  when -1 then :less
  when 2 then :never
  when 5, 6, 7, 2**40 then n * 2
  when 8 then 8
  end
end

def by_name(name)
  case name
  when :a then 1
  when :b, :c then 2
  when :d then 3
  when :e, :f, :g then name
  when :a then 0
  else :other
  end
end

p((-2..9).map { |n| by_number(n) }, [2**40, 2**64, 2.0].map { |n| by_number(n) })
2.times { p([*:a..:h, nil, true, *(1..300).map { |i| :"s#{i}" }].map { |name| by_name(name) }.tally) }
