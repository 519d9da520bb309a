# Array's methods: answers, edge cases and errors.
def t(label)
  puts "#{label}: #{yield.inspect}"
rescue StandardError => e
  puts "#{label}: #{e.class}: #{e.message}"
end

def list = [3, 1, 4, 1, 5, 9, 2, 6]

t("new") { [Array.new, Array.new(2), Array.new(2, :x), Array.new(3) { |i| i * i }, Array.new([1, 2]), Array[1]] }
t("negative size") { Array.new(-1) }
t("slice") { [list[2, 3], list[8, 1], list[9, 1], list[-3..], list[..-7], list[5...2], list[(1..).step(3)], list[1.9]] }
t("bad index") { list["1"] }
t("store") { a = list; a[1, 3] = [:a]; a[-1..] = []; a[7] = 0; a[0...1] = 8, 9; a[2, 0] = a; a }
t("store too small") { list[-9] = 0 }
t("store range") { list[-9..1] = 0 }
t("fetch") { [list.fetch(-1), list.fetch(8, :none), list.fetch(8) { |i| -i }, list.values_at(0, 6..9), list.fetch_values(1, 2)] }
t("fetch outside") { list.fetch(8) }
t("ends") { a = list; [a.pop(2), a.shift(2), a.unshift(7, 8).push(0).first(3), a.last(9), a.take(1), a.drop(5)] }
t("remove") { a = list; [a.slice!(1, 2), a.slice!(-2..), a.delete_at(9), a.delete(1), a.delete(nil) { :none }, a] }
t("insert") { list.first(2).insert(-2, :a, :b).insert(6, :c).concat([1], [2]) }
t("fill") { [list.fill(0, 6), list.fill(7, 7, 3), list.fill(1..2) { |i| -i }, list.fill(-2) { :x }] }
t("rotate") { [list.rotate(-1), list.rotate!(11), (1..200).to_a.rotate!(100).values_at(0, 99, 100), [].rotate!] }
t("transpose") { [[1, 2], [3, 4], [5, 6]].transpose }
t("ragged") { [[1, 2], [3]].transpose }
t("flatten") { a = [1, [2, [3, [4]]], []]; [a.flatten, a.flatten(1), a.flatten(0), [1].flatten!] }
t("sets") { [list - [1], list & [9, 1], list | [0], list.uniq(&:odd?), (1..40).to_a - (3..38).to_a, [1] - [1.0]] }
t("join") { [[1, [2, [nil, :a]]].join(","), [1, 2] * "-", [1, 2] * 3, [] * 5] }
t("compare") { [[1, 2] <=> [1, 3], [1] <=> [1, 0], [1] <=> ["a"], [1] == [1.0], [1].eql?([1.0]), [[1]].hash == [[1]].hash] }
t("search") { [list.index(1), list.rindex(1), list.index(&:even?), list.rfind(&:odd?), [[1, 2]].rassoc(2), list.count(1)] }
t("bsearch") { a = list.sort; [a.bsearch { |x| x >= 4 }, a.bsearch_index { |x| 5 <=> x }, a.bsearch { false }] }
t("sort") { [list.sort { |a, b| b <=> a }, [2.5, -1, 2**70].sort, %w[b ab a].sort, list.sort_by { |x| [x % 3, -x] }] }
t("sort many") do
  numbers = Array.new(500) { |i| i * 7919 % 1009 - 500 }
  [numbers, numbers.map { |n| n / 8.0 }].map { |a| a.sort == a.sort { |x, y| x <=> y } }
end
t("inconsistent sort") { i = 0; (1..300).to_a.sort { (i += 7) % 3 - 1 }.sum }
t("incomparable") { [1, "a"].sort }
t("extremes") { [list.min, list.max(3), list.minmax, list.min_by { |x| (x - 6).abs }, list.max_by(2) { |x| x * x }, [].max] }
t("sum") { [list.sum, [0.1, 0.2, 0.3].sum, [1e100, 1.0, -1e100].sum { |x| x }, [[1]].sum([]), ([2**61] * 8).sum] }
t("inject") { [list.inject(:*), list.inject(1, :-), list.inject { |a, b| a * 10 + b }, [].inject { 1 }, list.inject(nil) { |a, _| a }] }
t("tests") { [list.all?(Integer), list.any?(7..8), [nil].none?, list.one? { |x| x > 8 }, [].all? { false }] }
t("group") { [list.partition(&:odd?), list.group_by { |x| x % 3 }, list.flat_map { |x| [x] * (x % 2) }, list.filter_map { |x| x if x > 4 }] }
t("zip") { [[1, 2].zip([3], 4..), [1, 2].product([3, 4], [5]), [[1, 2]].to_h { |a, b| [b, a] }] }
t("combinations") { %i[combination permutation repeated_combination repeated_permutation].map { |m| [1, 2, 3].send(m, 2).to_a } }
t("early exit from a filter") { a = list; a.reject! { |x| x == 5 ? break : x.odd? }; a }
t("changed meanwhile") { a = list; b = []; a.each { |x| b << x; a.pop }; a.reverse_each { |x| b << x; a.clear }; b }
t("frozen") { list.freeze.map! { 0 } }
t("overrides") { Class.new(Array) { def size = 0; def [](_) = 0 }.new([1, 2]).map { |x| x } }

cycle = [1]
cycle << cycle
t("cycle") { [cycle, cycle == [1, cycle], cycle <=> [1, cycle], cycle.hash == [1, cycle].hash] }
t("flatten cycle") { cycle.flatten }
t("join cycle") { cycle.join }
