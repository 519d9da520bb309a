# Sorting numbers, Strings and records, with the library and by hand, and searching what is sorted.
Person = Struct.new(:name, :age, :score)

def merge_sort(list)
  return list if list.size < 2

  left = merge_sort(list[0...list.size / 2])
  right = merge_sort(list[list.size / 2..])
  merged = []
  merged << (left.first <= right.first ? left.shift : right.shift) until left.empty? || right.empty?
  merged + left + right
end

def quicksort!(list, low = 0, high = list.size - 1)
  return list if low >= high

  pivot = list[high]
  split = low
  (low...high).each do |i|
    next unless list[i] < pivot

    list[i], list[split] = list[split], list[i]
    split += 1
  end
  list[split], list[high] = list[high], list[split]
  quicksort!(list, low, split - 1)
  quicksort!(list, split + 1, high)
end

random = Random.new(7)
checksum = 0
(ARGV[0] || 35).to_i.times do
  numbers = Array.new(5000) { random.rand(1_000_000) }
  people = numbers.each_with_index.map { |n, i| Person.new("#{n.to_s(36)}-#{i}", n % 80, n / 7.0) }
  sorted = numbers.sort
  raise "the sorts disagree" unless merge_sort(numbers) == sorted && quicksort!(numbers.dup) == sorted

  checksum += numbers.sort { |a, b| b <=> a }[10] + people.map(&:name).sort[100].size
  checksum += people.sort_by { |person| [-person.age, person.name] }.first.score.to_i
  checksum += people.sort_by(&:score).last.age + people.max_by(5, &:score).sum(&:age)
  checksum += numbers.first(1000).sum { |n| sorted.bsearch { |x| x >= n / 2 } }
end
puts checksum
