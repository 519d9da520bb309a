# Chains of iterators that become one loop, and Strings that need no object of their own.
def chains(n, list, other, first)
  p n.times.map { |i| i * 2 }, n.times.select { |i| i.odd? }, n.times.flat_map { |i| [i, [i]] }
  p n.times.sum { |i| i }, n.times.sum(0.5) { |i| i }, 1.upto(n).map { |i| -i }, n.downto(1).map { |i| next 0 if i == 2; i }
  p list.each_with_index.map { |x, i| [i, x] }, list.each_with_index.map { |pair| pair }, list.each_with_index.map { |(a, b), i| [a, b, i] }
  p list.each_with_index.sum { |_, i| i }, list.each_with_index.sum([]) { |pair| pair }, list.each_index.map { |i| i }, list.each_index.select { |i| list[i] }, list.each_index.sum { |i| i * 0.1 }
  p list.map.with_index { |x, i| [x, i] }, list.map.with_index(first) { |x| x }, list.each.with_index(first) { |x, i| p [x, i] }
  p list.zip(other).map { |a, b| [b, a] }, list.zip(other).map { |pair| pair }, list.zip(other).sum(1) { |_, b| b || 0 }
  p "aé".each_char.with_index(first) { |char, i| p [char, i] }
end

2.times { chains(3, [1, [2, 3], nil], [4, 5], 1) }
chains(0, [], 1..2, nil)
chains(-1, [7], 8.., 2**62 - 1)

def growing(list) = list.each_index.map { |i| list << i if i < 2; i }
def zipped(list) = list.zip(list).map { |a, b| list[-1] = 0; a + b }
def first_even(list) = list.each_with_index.map { |x, i| return i if x.even? }

2.times { p growing([1, 2]), zipped([1, 2, 3]), first_even([1, 2]) }
Enumerator.class_eval { define_method("m" + "ap") { :mine } }
2.times { p growing([1, 2]) }

[[1, 2], [0.1, 0.2, 0.3], [1, 0.1, 2, 1r / 3], [1.0, Float::INFINITY, -1.0], [2**64, 0.5], [-0.0], [], [0.5, 1i], [3.0, 1e100, -1e100]].each do |terms|
  p [terms.sum { |x| x }, terms.sum(0.0) { |x| x }, terms.sum(1r) { |x| x }, (0...terms.size).sum { |i| terms[i] }]
end
p [[1], [2]].sum([]) { |x| x }

def classify(text)
  (-1..text.size).map do |i|
    char = text[i]
    case char
    when "a", "b" then char << "!"
    when "é" then char.ord
    when "\0" then :nul
    else [char == "c", "c" != char, char == "cc", char&.encoding]
    end
  end
end

["abc\0", "éc", "c\xff".b, ""].each { |text| p classify(text) }

def changed(suffix)
  text = "a".to_s
  text << suffix
  [text == "ab", "a" == text, (+"a" << suffix) + "c", "x" + "y" << suffix]
end

2.times { p changed("b") }
p(["a", :a, nil, 1, Class.new(String).new("a")].map { |x| [x == "a", "a" == x, "a" === x] })

def poke(text, byte)
  [0, -1].each { |i| text.setbyte(i, byte) }
  [text, text.size, text.valid_encoding?]
rescue FrozenError, IndexError => e
  e.class
end

shared = "x" * 700
p [poke(+"abc", 65), poke(+"abc", 200), poke(+"é", 65), poke(+"ab", -1), poke("a".freeze, 1), poke(+"", 1), poke(shared[1..], 66)[1], shared[1]]

def searches(range, limit)
  p [range.any? { |x| x > limit }, range.all? { |x| x < limit }, range.none? { |x| x == limit }, range.find { |x| x >= limit }]
  p [range.any?, range.all?(Integer), range.none?(limit), range.find(-> { :none }) { |x| x > limit }, range.find.size, range.reject.size]
  p range.reject { |x| x == limit }, range.filter_map { |x| [x] if x != limit }, range.flat_map { |x| [x, [x]] }
  p range.each_with_object([]) { |x, all| all.unshift(x) }, range.any? { |x| break :early if x == limit }
end

[[1..4, 3], [1..4, 9], [1...1, 0], ["a".."c", "b"]].each { |range, limit| searches(range, limit) }

def table(type, size) = type.new(size) { |i| next :two if i == 2; Array.new(i) { |j| i * j } }

p [table(Array, 4), table(Array, 0), table(Class.new(Array), 2).class == Array, table(Array, [7]), (table(Array, -1) rescue $!.class)]
