# Calls that typed code makes without calling: Float functions, Array.new, splats and literal tables.
def attempt
  yield
rescue ArgumentError, TypeError, FrozenError, NoMethodError, Math::DomainError => e
  e.class
end

FLOATS = [0.0, -0.0, 0.5, -8.0, 1e300, Float::INFINITY, Float::NAN].freeze

def powers(x, y) = [x**y, x**3, x**-1, 2**y]
def functions(x, y) = [Math.atan2(x, y), Math.hypot(x, y), attempt { Math.log2(x) }, attempt { Math.log10(y) }]
def extremes(x, y) = attempt { [[x, y].min, [x, y, -1.0].max] }
def shown(values) = Array(values).map { it.is_a?(Complex) ? :complex : it }

FLOATS.each do |x|
  p FLOATS.first(6).map { |y| shown(powers(x, y)) }, FLOATS.map { |y| functions(x, y) } unless x.nan?
  p FLOATS.first(6).map { |y| extremes(x, y) } unless x.nan? || x.zero?
end

def filled(size, value) = Array.new(size, value)
def blank(size) = Array.new(size)
def counted(size) = Array.new(size) { |i| i * i }

[0, 3, 100, -1, 2**61].each do |size|
  p [attempt { filled(size, "a").uniq(&:object_id) }, attempt { blank(size).size }, attempt { counted(size).last }]
end

def pair(a, b) = a * 10 + b
def spread(list) = pair(*list)
def forward(*args) = spread(args)
def relay(*args) = pair(*(args << 9))

[[1, 2], [1], [1, 2, 3], [], nil, 1..2].each { |list| p attempt { spread(list) } }
2.times { |i| p forward(i, 2), relay(i), attempt { relay(i, 2) } }

def table = [1, :two, 3.5, nil, true, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]
def nested = [[1], "two", 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]

3.times do
  p table.rotate!.first(5), nested.first(2)
  nested[0] << nested[1].upcase!
end

class Bare < BasicObject
  def method_missing(name) = name
end

def absent?(object) = object.nil?

2.times { p [[], "", nil, 1, Object.new].map { absent?(it) } << absent?(ObjectSpace.const_get(:Bare).new) }

3.times do |i|
  Array.prepend(Module.new { def initialize(*) = super(1, :replaced) }) if i == 1
  p filled(2, 0)
end
