class Counter
  include Enumerable

  def initialize(limit) = @limit = limit
  def each = @limit.times { |i| yield i }
end

[8, 10_000].each do |n|
  range = 1..n
  own = Counter.new(n)

  time("Range#each", n) { range.each { |x| x } }
  time("Range#map", n) { range.map { |x| x * 2 } }
  time("Range#to_a", n) { range.to_a }
  time("Range#step", n) { range.step(2).to_a }
  time("Range#sum", n) { range.sum }
  time("Range#include?", n) { range.include?(5) }
  time("Range#size", n) { range.size }
  time("Range#all?", n) { range.all? { |x| x > 0 } }
  time("Range#find", n) { range.find { |x| x < 0 } }
  time("Range#count", n) { range.count(&:even?) }
  time("Range#max_by", n) { range.max_by { |x| x % 7 } }
  time("Range#flat_map", n) { range.flat_map { |x| [x, x] } }
  time("Range#each_with_object", n) { range.each_with_object([]) { |x, all| all << x } }
  time("Range#reverse_each", n) { range.reverse_each { |x| x } }
  time("Range#each_slice", n) { range.each_slice(4).to_a }
  time("Integer#times.map", n) { n.times.map { |x| x * 2 } }
  time("Integer#step", n) { 1.step(n, 2) { |x| x } }
  time("Float#step", n) { 0.0.step(n, 0.5) { |x| x } }
  time("Enumerable#to_a", n) { own.to_a }
  time("Enumerable#map", n) { own.map { |x| x * 2 } }
  time("Enumerable#select", n) { own.select(&:even?) }
  time("Enumerable#inject", n) { own.inject { |sum, x| sum + x } }
  time("Enumerable#first", n) { own.first(3) }
  time("Enumerable#include?", n) { own.include?(-1) }
  time("Enumerable#min_by", n) { own.min_by { |x| -x } }
  time("Enumerable#each_with_index", n) { own.each_with_index { |x, i| x + i } }
  time("Enumerator#next", n) { own.to_enum.then { |items| n.times { items.next } } }
  time("Enumerator.new", n) { Enumerator.new { |out| n.times { |x| out << x } }.to_a }
  time("Lazy#first", n) { range.lazy.map { |x| x * 3 }.select(&:even?).first(n / 2) }
end
