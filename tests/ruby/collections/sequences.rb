# Range, Comparable, Enumerable, Enumerator and Lazy.
def t(label)
  puts "#{label}: #{yield.inspect}"
rescue StandardError => e
  puts "#{label}: #{e.class}: #{e.message}"
end

class Rows
  include Enumerable

  def each
    yield 1, 2
    yield 3
    yield
  end
end

Grade = Struct.new(:level) do
  include Comparable
  def <=>(other) = other.is_a?(Grade) ? level <=> other.level : nil
  def succ = Grade.new(level + 1)
  def inspect = "G#{level}"
end

t("ranges") { [(1...4).to_a, ("x".."ab").to_a, (:a..:c).to_a, (Grade[1]..Grade[3]).to_a, (2**64..).first(2), (1..), (..1), (nil..nil)] }
t("bad range") { 1.."a" }
t("float range") { (0.5..2).each {} }
t("measures") { [(1..3.5).size, (1..).size, (1...10).max, (1..10).last(2), (3..1).min, (1..10**12).sum, (1..4).sum { |i| i / 10.0 }, ("a".."c").count] }
t("covers") { [(1..5).cover?(2...6), (1...5).cover?(2..5), ("a".."z").cover?("bb"), ("a".."z").include?("bb"), (1..) === 2.5, (1...3).overlap?(3..4)] }
t("steps") { [(1..10).step(4).to_a, (10..1).%(-4).to_a, (1.0..2.0).step(0.5).to_a, ("a".."e").step(2).to_a, (1..).step(5).first(2)] }
t("sequence") { s = (1..10).step(4); [s, s.size, s.last, s.step, s == (1..10) % 4, 1.step(7, 3)] }
t("bsearch") { [(1..).bsearch { |x| x * x >= 1000 }, (0.0..9.0).bsearch { |x| x >= 2.5 }, (1...5).bsearch { |x| x > 4 }] }
t("comparable") { [Grade[2].between?(Grade[1], Grade[2]), Grade[5].clamp(..Grade[3]), Grade[1] == 1, [Grade[2], Grade[1]].min] }
t("incomparable") { Grade[1] < 1 }

rows = Rows.new
t("several values") { [rows.to_a, rows.map { |a| a }, rows.select { true }, rows.first(2), rows.each_with_index.to_a, rows.zip(7..), rows.count(nil)] }
t("slices") { [(1..5).each_slice(2).to_a, (1..4).each_cons(3).to_a, (1..6).chunk { |x| x / 3 }.to_a, [1, 2, 4].slice_when { |a, b| b > a + 1 }.to_a] }
t("cuts") { [(1..5).slice_before(2..3).to_a, (1..5).slice_after(&:even?).to_a, [1, 2, 1].chunk_while { |a, b| a < b }.to_a] }
t("searches") { [(1..9).grep(3..4) { |x| -x }, (1..4).grep_v(2), (1..).find { |x| x > 3 }, (5..).find_index(7), %w[a b a].tally, (1..50).min_by(3) { |x| (x - 20.2).abs }] }
t("sizes") { [(1..9).each_slice(4), [1, 2].cycle, [1, 2, 3, 4].combination(2), [1].find, { a: 1 }.each, rows.map, (1..9).lazy.map {}.drop(2)].map(&:size) }
t("inspect") { [[1].each_slice(2), rows.to_a.to_enum(:go, 1, by: 2), (1..3).lazy.select {}.take(2), [1].each + [2], Enumerator.product([1], [2])] }
t("with_index") { [%w[a b].map.with_index(1) { |s, i| s * i }, [5, 6, 7].select.with_index { |_, i| i != 1 }, [1].each.with_object(:memo).to_a] }
t("external") { e = rows.to_enum; [e.peek, e.next_values, e.next, e.next_values, (e.next rescue $!.message), e.rewind.next] }
t("feed") { e = [1, 2].map; e.next; e.feed(:a); e.next; e.feed(:b); e.next rescue $!.result }
t("produce") { [Enumerator.produce(1) { |x| x > 3 ? raise(StopIteration) : x * 2 }.to_a, Enumerator.product(1..2, %i[a b]).to_a] }
t("lazy") { (1..).lazy.filter_map { |x| x * x if x.odd? }.flat_map { |x| [x, x] }.uniq.zip(0..).with_index.drop(1).first(2) }
t("lazy slices") { [(1..).lazy.each_slice(2).map(&:sum).first(2), (1..).lazy.chunk { |x| x / 2 }.map(&:last).first(2), (1..).lazy.take(2).eager.map { |x| -x }] }
t("lazy new") { Enumerator::Lazy.new(1..) { |out, x| out << x << -x }.first(3) }
