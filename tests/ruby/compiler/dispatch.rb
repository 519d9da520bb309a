# Calls that reach method_missing, define_method, `new` and blocks indirectly, as their targets change.
def twice
  p Array.new(2) { yield }
rescue => e
  puts "#{e.class}: #{e.message.lines.first.chomp} #{e.backtrace.map { |line| line[/:(\d+):/, 1] }.uniq.first(2)}"
end

class Ghost
  def method_missing(name, *values, &block) = name == :boo ? [name, values, block&.call] : super
  def bare = unknown
  def inspect = "ghost"
end

def haunt(x) = [x.boo, x.boo(1, 2) { :block }]
twice { haunt(Ghost.new) }
2.times { twice { Ghost.new.bare } }
2.times { twice { Ghost.new.other } }
Ghost.class_eval { def method_missing(name, first = :none, *) = [:second, name, first] }
twice { haunt(Ghost.new) }
Ghost.prepend(Module.new { def method_missing(...) = [:prepended, super] })
twice { haunt(Ghost.new) }
Ghost.define_method("b" + "oo") { |*| :defined }
twice { haunt(Ghost.new) }
Ghost.send(:undef_method, :boo)
twice { haunt(Ghost.new) }

class Base
  def greet(name) = "hello #{name}"
end

class Made < Base
  %w[one two].each_with_index { |name, i| define_method(name) { |x| (@seen ||= []) << x + i } }
  define_method(:greet) { |name| "#{super(name)} from #{__method__}" }
  define_method(:early) { |x| [1, 2].each { |i| return i if i == x } && :late }
  define_method(:kept) { -> { @seen } }
  define_method(:fails) { raise "inside" }
  define_method(:spreads) { |a, b| [a, b] }
end
made = Made.new
twice { [made.one(1).dup, made.two(1).dup, made.greet("you"), made.early(1), made.early(3), made.kept.call.size] }
2.times { twice { made.fails } }
2.times { twice { made.spreads([1, 2]) } }

Pair = Struct.new(:left, :right)
Named = Struct.new(:left, :right, keyword_init: true)
Point = Data.define(:x, :y)
Plain = Class.new { def initialize(a, b) = @sum = block_given? ? yield : a + b }
Heir = Class.new(Pair)
def make(kind) = kind.new(1, 2)
def show(x) = [x.respond_to?(:to_h) ? x.to_h : x.instance_variable_get(:@sum), x.frozen?]
[Pair, Heir, Point, Plain].each { |kind| twice { show(make(kind)) } }
2.times { twice { make(Named) rescue $!.class } }
twice { [Pair.new(1), Plain.new(1, 2) { :block }.instance_variable_get(:@sum)] }
Pair.class_eval { def initialize(a, b) = super(b, a) }
Point.class_eval { def initialize(x:, y:) = super(x: x * 10, y:) }
Plain.prepend(Module.new { def initialize(a, b) = super(a, b * 100) })
[Pair, Heir, Point, Plain].each { |kind| twice { show(make(kind)) } }

Size = Data.define(:width, :height)
twice { [Size.new(height: 1, width: 2), Size.new(1, 2).with(height: 5), Size.new("width" => 1, "height" => 2), Named.new(right: 1, left: 2)] }
twice { Size.new(1, 2).with(height: 5).frozen? }
[-> { Size.new(width: 1) }, -> { Size.new(width: 1, height: 2, depth: 3) }, -> { Size.new(1, 2).with(depth: 3) }].each do |attempt|
  attempt.call
rescue ArgumentError => e
  puts e.message
end

def gathers(a, b = :b, *rest) = [a, b, rest]
def keyed(a:, b: 2, **rest) = [a, b, rest]
def relay(name, *values, **options) = send(name, *values, **options)
twice { [[1], [1, 2], [1, 2, 3], [*1..9]].map { |values| relay(:gathers, *values) } }
twice { relay(:gathers, 1, key: 2) }
twice { [relay(:keyed, a: 1), relay(:keyed, z: 0, a: 1, "s" => 3, b: 4), keyed(**{a: 1, c: 1}, **{c: 2, **(1..9).to_h { |i| [:"k#{i}", i] }})] }
twice { relay(:keyed, b: 1) rescue $!.message }

# Blocks that C calls.
rows = {1 => 2, 3 => 4}
twice { [rows.map { 0 }, rows.map { |a| a }, rows.map { |a, | a }, rows.map { |a, b| b }, rows.map { |a, b, c| c }, rows.map { |*a| a }] }
twice { [[[1, 2, 3], [4]].each_entry.map { |a, b| [a, b] }, rows.each_entry.map(&:first), "ab".gsub(/./) { "x" }] }
twice { "ab".gsub(/./, &-> { "x" }) rescue $!.class }
twice { [Ghost.new].each_entry.map(&:boo) }
twice { [1].each_entry.map(&:puts) rescue $!.class }

counts = Hash.new(0)
%w[a b a é].each { |word| counts[word] += 1 }
counts["é".b] = counts["é"] + 1
counts["b"] = counts.delete("b") + counts["a"]
other = {"x" => 1}
other[+"a"] = counts["a"]
p counts, other, other.keys.map(&:frozen?)
twice { counts.freeze["a"] += 1 rescue $!.class }

# A number is found by identity however often it was boxed. CRuby can tell such boxes apart.
numbers = {}.compare_by_identity
keys = Array.new(12) { |i| i.even? ? 1e300 * (i % 3 + 1) : 2**62 + i % 3 }
keys.each { |key| numbers[key] = true }
p keys.all? { |key| numbers.key?(key) }, numbers.size == keys.uniq(&:object_id).size, keys.all? { |key| numbers.key?(key * 1) == key.equal?(key * 1) }

# Arrays as keys, of which those of immediate values are looked for without a call.
Row = Class.new(Array)
keys = [[], [1, 2], [2, 1], [1, 2, nil], [:a, true], [1.0, 2], [1, "b"], [[1], 2], Row[7, 8], [2**64]]
[keys, keys + Array.new(20) { |i| [i, -i, i] }].each do |all|
  grid = Hash.new(:none)
  all.each_with_index { |key, i| grid[key.dup] = i }
  probes = keys + [[7, 8], Row[1, 2], [1], [1, 2.0]]
  p probes.map { |key| [grid[key], grid.fetch(key, 0), grid.key?(key)].uniq }, (all + probes).uniq.size
  grid.keys[1] << 3
  p [grid[[1, 2]], grid.rehash[[1, 2, 3]], grid.delete([2, 1]), grid[[2, 1]], grid.compare_by_identity[[]]]
end
