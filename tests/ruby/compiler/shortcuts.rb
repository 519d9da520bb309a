# Built-in methods that have a shortcut, on receivers that the compiler cannot foresee. Each call is made
# twice, since the first only fills the cache.
require "set"

def outcome
  result = yield
  result.is_a?(String) ? "#{result.inspect} #{result.encoding} #{result.size}" : result.inspect
rescue => e
  "#{e.class} at #{e.backtrace.first[/:(\d+):/, 1]}"
end

def hidden(value) = Object.new.instance_exec { instance_variable_set(:"@#{"v"}", value) && instance_variable_get(:@v) }

def try(title, *rows, &block)
  results = rows.map do |row|
    first, second = Array.new(2) { outcome { block.call(*row.map { |x| x.frozen? || Module === x ? x : x.dup }) } }
    first == second ? first : "#{first} BUT THEN #{second}"
  end
  puts "#{title}: #{results.join(" | ")}"
end

Text = Class.new(String)
List = Class.new(Array)
Table = Class.new(Hash)
BIG = 2**64
EACH = [[+""], [+"é1"], [Text.new("12")], [[]], [List[1, 2]], [[3].freeze], [{}], [Table[a: 1]], [:sym], [0], [-7], [BIG], [nil]]

def round
  try("size", *EACH) { |x| x.size }
  try("length", *EACH) { |x| x.length }
  try("empty?", *EACH) { |x| x.empty? }
  try("first", *EACH) { |x| x.first }
  try("last", *EACH) { |x| x.last }
  try("pop", *EACH) { |x| [x.pop, x] }
  try("shift", *EACH) { |x| [x.shift, x] }
  try("push", *EACH) { |x| x.push(:new) }
  try("to_s", [+"a"], [Text.new("b")], [:sym], [:é], [:"#{"long" * 9}"], [:""], [-120], [BIG]) { |x| [x.to_s.class, x.to_s.encoding, x.to_s] }
  try("to_sym", [+"a"], [+""], [+"é"], ["long" * 9], [+"\xff"], [:b], [1]) { |x| x.to_sym }
  try("to_i", [+"042"], [+""], [+"-3"], [+"1_0"], [+"7up"], ["9" * 18], ["9" * 19], [5], [BIG], [nil]) { |x| x.to_i }
  try("ord", [+"a"], [+"é"], [+""], [5]) { |x| x.ord }
  try("chr", [65], [0], [200], [-1], [256], [+"abc"]) { |x| x.chr }
  try("parity", [0], [1], [-3], [-4], [BIG], [-2**62], [0.0]) { |x| [x.zero?, x.abs, x.even?, x.odd?] }
  try("class", *EACH, [Object.new.extend(Comparable).freeze]) { |x| [x.class, x.nil?, !x] }
  try("is_a?", [1, Comparable], [1, String], [List[], Array], [nil, 3]) { |x, y| [x.is_a?(y), x.kind_of?(y)] }
end

def pairs
  try("<<", [+"a", "b"], [+"a", "é"], [+"é", "b"], [+"a", 98], [+"a", 233], ["a".b, 233], [+"a", -1], ["a".freeze, "b"],
    ["a".freeze, ""], ["a".freeze, 98], [+"a", :b], ["\xff".b, "é"], ["a" * 15, "b" * 32], ["".b, "é"], [+"\xc3", "\xa9"], [+"\xc3", "é"]) { |x, y| x.size && y.size && x << y }
  try("<< self", [+"ab"], [+"é"]) { |x| 4.times { x << x } && x }
  try("+", [+"a", "é"], [Text.new("a"), "b"], [+"a", 1]) { |x, y| x + y }
  try("==", [+"a", "a"], [+"é", "é".b], [+"a", :a], [Object.new, 1], [Object.new.freeze] * 2) { |x, y| x == y }
  try("<=>", [1, 2], [2, 2], [1, 0.5], [+"b", "a"], [+"a", 1], [[1, 2], [1, 3]], [[1], [1, 0]], [[1, "a"], [1, 2]], [[], 1],
    [0.5, 1.5], [-0.0, 0.0], [0.5, Float::NAN], [0.5, 1], [[:a, 0.5], [:a, 1.5]], [[:ab], [:b]], [[:a], [:"a\0"]], [[:é], [:e]], [[Float::NAN], [0.5]],
    [["a", 2], ["a", 1]]) { |x, y| x <=> y }
  try("===", [Comparable, 1], [List, []], [+"a", "a"], [1..3, 3], [1...3, 3], [1.., 9], [1..3, 2.5]) { |x, y| x === y }
  try("cover?", [1..3, 0], [1..3, 1], [-3...-1, -2], [-3...-1, -1], [3..1, 2], [1..3, 1..2]) { |x, y| x.cover?(y) }
  try("include?", [%i[a b], :b], [%i[a b], "b"], [[1, 2], 2.0], [[1.0], 1], [[1, 2], 3], [{"a" => nil}, "a"], [{[1] => 1}, [1]],
    [Set[], 1], [Set["a"], "a"], [1..2, 2], [+"abc", "b"]) { |x, y| x.include?(y) }
  try("key?", [{a: nil}, :a], [{0.0 => 1}, 1.0], [{"a" => 1}.compare_by_identity, +"a"]) { |x, y| [x.key?(y), x.has_key?(y)] }
  try("fetch", [{a: nil}, :a], [{"a" => 1}, "a"], [{[1] => 2}, [1]], [{}, :a], [[1], 0]) { |x, y| x.fetch(y) { |key| [:no, key] } }
  try("[]", [+"abc", -1], [+"éb", 0], [+"abc", 3], [+"abc", "b"], *[0, 1, 2, 3, -1, 65_537].map { |i| ["éb".match(/é(x)?(b)/).freeze, i] }) { |x, i| x[i] }
  slices = [[+"abc", 1, 5], [+"abc", 3, 0], [+"abc", 4, 0], [+"abc", -2, 1], [+"abc", 1, -1], [+"éé", 1, 1], ["abc".dup, 0, 2]]
  try("[,]", *slices) { |x, i, n| x.size && x[i, n] }
  try("byteslice", *slices) { |x, i, n| x.byteslice(i, n) }
  affixes = [[+"abc", "a"], [+"abc", "c"], [+"a", "ab"], [+"a", ""], [+"é", "\xc3"], [+"é", "\xa9"], [+"éé", "é"], [+"é", "é".b], [:ab, "a"], [+"a", 1]]
  try("start_with?", *affixes) { |x, y| x.start_with?(y) }
  try("end_with?", *affixes) { |x, y| x.end_with?(y) }
  named = "ab".match(/(?<x>a)(?<none>z)?(?:(?<y>b)|(?<y>c))/).freeze
  try("[name]", [named, :x], [named, :y], [named, :none], [named, :absent], ["a".match(/a/).freeze, :x]) { |x, name| x[name] }
  try("$1", [+"ab"], [+"b"], [+"x"]) { |x| x =~ /(a)?(b)/ && [$1, $2, $3] }
  try("written range", [0], [1], [3], [4], [2.5]) { |x| Array.new(2) { |i| [(1..3) === i * 3, (i...3).cover?(i + 2), (1..3).include?(x)] } }
end

class Thing
  def open(a = 0, b = 0) = [a, b, block_given?]
  def respond_to_missing?(name, _) = name == :ghost
  def method_missing(name, *) = name == :ghost ? :boo : super

  protected def guarded = 1
  private def secret = 2
end

def reflection
  names = [[:open], [+"open"], [:guarded], [:secret], [:ghost], [:absent], [1]]
  try("respond_to?", *names) { |name| hidden(Thing.new).respond_to?(name) }
  try("public_send", *names) { |name| hidden(Thing.new).public_send(name) }
  try("public_send more", [:open]) { |name| [Thing.new.public_send(name, 1) {}, Thing.new.public_send(name, 1, 2)] }
  variables = [[Thing.new, :@a], [Thing.new, +"@a"], [Thing.new, :@é], [Thing.new, :a], [Thing.new, +"@1"], [Thing.new, :@@a], [Thing.new.freeze, :@a], [1, :@a], [+"", :@a]]
  try("ivars", *variables) { |x, name| [x.instance_variable_get(name), x.instance_variable_set(name, 1), x.instance_variable_get(name)] }
end

def fibers
  try("fibers", [1], [nil], [[1, 2]]) do |x|
    fiber = Fiber.new { |*first| [first, Fiber.yield, Fiber.yield(x), Fiber.yield(x)] }
    [fiber.resume, fiber.resume(x), fiber.resume, fiber.resume(:last)]
  end
  try("first resume", [1]) { |x| Fiber.new { |*first| first }.resume(x) }
  try("dead", [1]) { |x| Fiber.new {}.tap(&:resume).resume(x) }
  try("root", [1]) { |x| Fiber.yield(x) }
  try("raises", [1]) { |x| Fiber.new { Fiber.yield || raise("inside") }.then { |fiber| Array.new(2) { fiber.resume } } }
end

round
pairs
reflection
fibers

def sizes(all) = all.map { |x| x.size }
one = +"one"
p sizes([one, one, [], :a])
one.define_singleton_method(:size) { :own }
p sizes([one, one, +"two"])
Text.class_eval { def size = :subclass }
Array.class_eval { alias_method :size, :first }
p sizes([Text.new, Text.new, +"two", [7], [7]])
Symbol.send(:remove_method, :to_s)
p Array.new(2) { hidden(:a).to_s.start_with?("#<Symbol") }
