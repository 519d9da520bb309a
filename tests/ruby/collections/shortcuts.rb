# Cases that the library answers by a way of their own.
random = Random.new(5)
words = Array.new(400) { "key/#{Array.new(random.rand(14)) { ["a", "b", "\0", "é"].sample(random: random) }.join}" }
[words, words.first(20), words + [""]].each { |list| p list.sort == list.sort { |a, b| a <=> b } }
p words.uniq.each_with_index.sort_by { |word, _| word }.map(&:last).first(12)
p((["b", "a", 1].sort rescue $!.class))

p [3, 5, 2**40, 2**40, 1.5].inject(:*), [3, 5, -9].inject(:^), [1, 2**70, 4].inject(:|)
p ([0.1] * 10).sum, [1, 0.1, 2, Rational(1, 3), 0.2].sum, [1e308, 1e308].sum, [3.0, 1e100, -1e100, 0.0].sum
p Array.new(5000, 7).fill(1, 3, 4000).tally

list = %w[a b c]
p list.each_with_index.to_a, list.each_index.map { _1 * 2 }, 3.times.to_a, -2.times.to_a, list.each.first(2)
p list.map.with_index(1) { |item, i| item * i }, list.select.with_index { |_, i| i.odd? }, list.each.with_index { |item, i| break item if i == 1 }
p list.each_with_index.map { |item, i| list.pop if i == 0; item }, "ab".each_char.with_object([]) { |char, all| all << char }
p({a: 1}.each.with_index { |(key, value), i| p [key, value, i] }, [[1, 2]].to_h { |a, b| [b, a] })

class Word < String; end
table = words.to_h { [_1, 1] }
p table[Word.new(words[7])], {Word.new("a") => 1}["a"]

"z" =~ /z/
p ["abc"].grep(/b/), ["abc", :b, 1].grep_v(/b/), $&, ["abc"].grep(/b/) { $& }
