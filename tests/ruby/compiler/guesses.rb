# What the compiler guesses of computed names, and of values out of tables, never changes an answer.
class Machine
  PROGRAM = [[:push, 2], [:push, 3], [:add], [:double], [:push, 1], [:add]].freeze

  def initialize = @stack = []
  def run(program = PROGRAM) = program.each { |step| send(*step) }.then { @stack.pop }
  def apply(name) = send(name)
  def method_missing(name, *args) = name == :other ? @stack << args.size : super

  private

  def push(n) = @stack << n
  def add = @stack << @stack.pop + @stack.pop
  def double = @stack << @stack.pop * 2
end

machine = Machine.new
3.times { p machine.run }
[[[:push]], [[:add, 1]], [[]], [["push", 4]], [[:other, 1, 2]], [[:absent]], [[5]]].each do |program|
  p machine.run(program)
rescue ArgumentError, NoMethodError, TypeError => e
  puts e.class
end
6.times do |i|
  machine.run([[:push, 1], [:push, 2], [:push, 3]])
  Machine.class_eval { def double = @stack << :redefined } if i == 2
  machine.define_singleton_method(:send) { |name, *| [name] } if i == 4
  p machine.apply(i.even? ? :double : :add).last
end

class Settings
  DEFAULTS = { width: 3, height: 4, depth: 5 }.freeze
  DEFAULTS.each_key { |name| attr_reader name unless name == :depth }

  def initialize(given) = DEFAULTS.merge(given).each { |name, value| instance_variable_set(:"@#{name}", value) }
end

def area(settings) = settings.width * settings.height
def depth(settings) = settings.depth

3.times do |i|
  settings = Settings.new(height: i == 2 ? 0.5 : i, extra: 1)
  p area(settings), settings.instance_variables
  depth(settings)
rescue NoMethodError => e
  puts e.name
end

class Cursor
  def initialize(table) = (@table, @value, @row = table, table[0][0], table[0])
  def seek(row, column) = (@row = @table[row]; @value = @table.flatten[column])
  def next_value = @value + 1
  def width = @row.size
end

cursor = Cursor.new([[1, 2], [3, 4]])
[[0, 1], [1, 9], [5, 2], [1, 3]].each do |row, column|
  cursor.seek(row, column)
  p((cursor.next_value rescue $!.class), (cursor.width rescue $!.class))
end

def shape(name)
  case name
  when :a, :to_s, :+ then 1
  when :size, :zz_top, :[] then 2
  when :each, :"with space" then 3
  else 4
  end
end

2.times { p [:a, :to_s, :+, :size, :zz_top, :[], :each, :"with space", :b, :map, nil, 1, "a"].map { shape(it) } }
p (1..500).sum { shape(:"fresh#{it}") }

class Greeter
  def greet(whom) = "hello #{whom}"
  def by_name(name) = send(name, "you")
end

["greet", :greet, "gr\u00e9et", "absent", Class.new(String).new("greet")].each do |name|
  p((Greeter.new.by_name(name) rescue $!.class))
end
