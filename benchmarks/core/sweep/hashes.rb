[8, 10_000].each do |n|
  numbers = Array.new(n) { |i| i * 7919 }
  words = numbers.map { |x| "word#{x}" }
  h = numbers.to_h { |x| [x, x + 1] }
  same = h.dup
  by_word = words.zip(numbers).to_h
  by_symbol = by_word.transform_keys(&:to_sym)
  by_pair = numbers.to_h { |x| [[x, 1], x] }
  nested = {a: by_symbol}
  word = words.last.dup
  set = numbers.to_set
  other = numbers.drop(n / 2).to_set

  time("Hash#[] Integer", n) { h[7919] }
  time("Hash#[] Symbol", n) { by_symbol[:word7919] }
  time("Hash#[] String", n) { by_word[word] }
  time("Hash#[] Array", n) { by_pair[[7919, 1]] }
  time("Hash#[]= Integer", n) { numbers.each_with_object({}) { |x, made| made[x] = x } }
  time("Hash#[]= String", n) { words.each_with_object({}) { |x, made| made[x] = x } }
  time("Hash.new {}", n) { Hash.new { |made, key| made[key] = [] }[1] }
  time("Hash#fetch", n) { h.fetch(-1, 0) }
  time("Hash#key?", n) { by_word.key?("none") }
  time("Hash#value?", n) { h.value?(-1) }
  time("Hash#dig", n) { nested.dig(:a, :word0) }
  time("Hash#delete", n) { same[0] = same.delete(0) }
  time("Hash#shift", n) { same.store(*same.shift) }
  time("Hash#keys", n) { h.keys }
  time("Hash#values", n) { h.values }
  time("Hash#values_at", n) { h.values_at(0, 7919) }
  time("Hash#to_a", n) { h.to_a }
  time("Hash#dup", n) { h.dup }
  time("Hash#merge", n) { h.merge(1 => 2) }
  time("Hash#merge {}", n) { h.merge(same) { |_key, x, y| x + y } }
  time("Hash#invert", n) { h.invert }
  time("Hash#slice", n) { h.slice(0, 7919) }
  time("Hash#except", n) { h.except(0) }
  time("Hash#==", n) { h == same }
  time("Hash#hash", n) { h.hash }
  time("Hash#inspect", n) { by_symbol.inspect }
  time("Hash#each", n) { h.each { |key, value| key + value } }
  time("Hash#each_value", n) { h.each_value { |value| value } }
  time("Hash#map", n) { h.map { |key, value| key + value } }
  time("Hash#select", n) { h.select { |key, _value| key.even? } }
  time("Hash#delete_if", n) { same.delete_if { |key, _value| key < 0 } }
  time("Hash#any?", n) { h.any? { |key, _value| key < 0 } }
  time("Hash#count", n) { h.count { |key, _value| key.even? } }
  time("Hash#sum", n) { h.sum { |_key, value| value } }
  time("Hash#max_by", n) { h.max_by { |_key, value| value } }
  time("Hash#sort_by", n) { h.sort_by { |_key, value| -value } }
  time("Hash#group_by", n) { h.group_by { |key, _value| key % 7 } }
  time("Hash#to_h {}", n) { h.to_h { |key, value| [value, key] } }
  time("Hash#transform_values", n) { h.transform_values { |value| value * 2 } }
  time("Hash#transform_keys", n) { by_word.transform_keys(&:to_sym) }
  time("Set.new", n) { Set.new(numbers) }
  time("Set#include?", n) { set.include?(7919) }
  time("Set#add delete", n) { set.add(1).delete(1) }
  time("Set#&", n) { set & other }
  time("Set#|", n) { set | other }
  time("Set#-", n) { set - other }
  time("Set#subset?", n) { other.subset?(set) }
  time("Set#map", n) { set.map { |x| x + 1 } }
end
