[8, 10_000].each do |n|
  a = Array.new(n) { |i| i * 7919 % (n + 3) }
  same = a.map { |x| x }
  other = a.map { |x| x + n / 2 }
  sorted = a.sort
  floats = a.map { |x| x * 1.5 }
  words = a.map { |x| "word#{x}" }
  pairs = a.zip(other)
  queue = a.dup

  time("Array.new", n) { Array.new(n, 0) }
  time("Array.new {}", n) { Array.new(n) { |i| i } }
  time("Array#[] range", n) { a[1..-2] }
  time("Array#[]= span", n) { queue[1, 3] = [1, 2, 3] }
  time("Array#+", n) { a + other }
  time("Array#-", n) { a - other }
  time("Array#&", n) { a & other }
  time("Array#|", n) { a | other }
  time("Array#*", n) { a * 3 }
  time("Array#==", n) { a == same }
  time("Array#<=>", n) { a <=> same }
  time("Array#hash", n) { a.hash }
  time("Array#dup", n) { a.dup << 1 }
  time("Array#push pop", n) { queue.push(1, 2).pop(2) }
  time("Array#push shift", n) { queue.push(queue.shift) }
  time("Array#unshift pop", n) { queue.unshift(queue.pop) }
  time("Array#insert delete_at", n) { queue.insert(n / 2, 1).delete_at(n / 2) }
  time("Array#concat", n) { [1].concat(a) }
  time("Array#first", n) { a.first(3) }
  time("Array#last", n) { a.last(3) }
  time("Array#drop", n) { a.drop(2) }
  time("Array#fetch", n) { a.fetch(3) }
  time("Array#dig", n) { pairs.dig(3, 1) }
  time("Array#values_at", n) { a.values_at(1, 3, 5) }
  time("Array#include?", n) { a.include?(-1) }
  time("Array#include? String", n) { words.include?("none") }
  time("Array#index", n) { a.index(a.last) }
  time("Array#count", n) { a.count(3) }
  time("Array#delete", n) { queue.delete(-1) }
  time("Array#compact", n) { a.compact }
  time("Array#flatten", n) { pairs.flatten }
  time("Array#uniq", n) { a.uniq }
  time("Array#uniq {}", n) { a.uniq { |x| x / 2 } }
  time("Array#reverse", n) { a.reverse }
  time("Array#rotate", n) { a.rotate(3) }
  time("Array#fill", n) { queue.fill(0) }
  time("Array#shuffle", n) { a.shuffle }
  time("Array#sample", n) { a.sample }
  time("Array#join", n) { words.join(", ") }
  time("Array#join Integer", n) { a.join(",") }
  time("Array#inspect", n) { a.inspect }
  time("Array#pack", n) { a.pack("N*") }
  time("Array#zip", n) { a.zip(other) }
  time("Array#transpose", n) { pairs.transpose }
  time("Array#product", n) { a.product([1, 2]) }
  time("Array#combination", n) { a.first(40).combination(2).to_a }
  time("Array#to_h", n) { pairs.to_h }
  time("Array#to_h {}", n) { a.to_h { |x| [x, x] } }
  time("Array#sum", n) { a.sum }
  time("Array#sum Float", n) { floats.sum }
  time("Array#sum {} Float", n) { floats.sum { |x| x * x } }
  time("Array#max", n) { a.max }
  time("Array#min Float", n) { floats.min }
  time("Array#minmax", n) { a.minmax }
  time("Array#max(3)", n) { a.max(3) }
  time("Array#sort", n) { a.sort }
  time("Array#sort Float", n) { floats.sort }
  time("Array#sort String", n) { words.sort }
  time("Array#sort Array", n) { pairs.sort }
  time("Array#sort {}", n) { a.sort { |x, y| y <=> x } }
  time("Array#sort_by", n) { words.sort_by(&:size) }
  time("Array#bsearch", n) { sorted.bsearch { |x| x >= 5 } }
  time("Array#each", n) { a.each { |x| x } }
  time("Array#each_with_index", n) { a.each_with_index { |x, i| x + i } }
  time("Array#map", n) { a.map { |x| x + 1 } }
  time("Array#select", n) { a.select(&:even?) }
  time("Array#reject!", n) { queue.reject!(&:nil?) }
  time("Array#find", n) { a.find(&:negative?) }
  time("Array#all?", n) { a.all? { |x| x >= 0 } }
  time("Array#inject", n) { a.inject { |sum, x| sum + x } }
  time("Array#inject Symbol", n) { a.inject(:^) }
  time("Array#flat_map", n) { a.flat_map { |x| [x, x] } }
  time("Array#partition", n) { a.partition(&:even?) }
  time("Array#group_by", n) { a.group_by { |x| x % 7 } }
  time("Array#min_by", n) { words.min_by(&:size) }
  time("Array#tally", n) { words.tally }
  time("Array#grep", n) { a.grep(1..5) }
  time("Array#each_slice", n) { a.each_slice(2) { |x, y| x } }
  time("Array#each_cons", n) { a.each_cons(2) { |x, y| x + y } }
  time("Array#chunk_while", n) { a.chunk_while { |x, y| x < y }.to_a }
  time("Array#map.with_index", n) { a.map.with_index { |x, i| x + i } }
  time("Array#each_with_index.map", n) { a.each_with_index.map { |x, i| x + i } }
end
