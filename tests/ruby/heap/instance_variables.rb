# Order of assignment is kept per object, in slots and beyond them.
class Point
  def across = (@x = 1; @y = 2; @z = 3; self)
  def back = (@z = 3; @y = 2; @x = 1; self)
  def part = (@y = 2; self)
end

p Point.new.across.instance_variables, Point.new.back.instance_variables, Point.new.part.across.instance_variables
point = Point.new.across
p point.remove_instance_variable(:@x), point.instance_variable_defined?(:@x), point.back.instance_variables
p point.dup.instance_variables, Point.new.back.clone.instance_variables

class Bag; end
names = Array.new(300) { |i| :"@v#{i}" }
[names, names.reverse, names.rotate(70)].each do |order|
  bag = Bag.new
  order.each { |name| bag.instance_variable_set(name, name.to_s) }
  GC.compact
  [bag, bag.dup].each do |each|
    p each.instance_variables == order && order.all? { |name| each.instance_variable_get(name) == name.to_s }
  end
end

# More orders than the state's trie has nodes for.
class Shuffled; end
seed = 1
p((0...3000).all? do
  order = names.first(28)
  order.each_index do |i|
    j = (seed = seed * 48_271 % 2_147_483_647) % order.size
    order[i], order[j] = order[j], order[i]
  end
  object = Shuffled.new
  order.each { |name| object.instance_variable_set(name, 0) }
  object.instance_variables == order
end)

# Types with no room for variables hold them too.
holders = [[1], +"text", {}, proc {}, RuntimeError.new, Class.new(Array).new]
GC.start
holders.each_with_index { |holder, i| holder.instance_variable_set(:@note, ["note #{i}"]) }
50_000.times { |i| [i, i] }
GC.compact
p holders.map { |holder| holder.instance_variable_get(:@note) }
p holders[0].dup.instance_variables, holders[1].clone.instance_variables, [1].instance_variables

[1, :name, nil, 1e300, [].freeze].each do |value|
  value.instance_variable_set(:@note, 1)
rescue FrozenError => e
  puts e.message
end
