# What a block may do to the collection that it is given by, and in which order things are called.
def attempt
  p yield
rescue RuntimeError, ArgumentError => e
  puts e.message
end

def store_in_block(hash)
  hash.each do |key, value|
    hash[key] = value + 1
    begin
      hash[:new] = 0
    rescue RuntimeError => e
      puts e.message
    end
  end
end

def first_key(hash) = hash.each_key { |key| return key }

def leave_each_way(hash)
  hash.each { break }
  hash[:after_break] = 1
  hash[:after_return] = first_key(hash)
  catch(:out) { hash.each_value { throw :out } }
  hash[:after_throw] = 1
  attempt { hash.each { hash.each { raise "inner" } } }
  hash[:after_raise] = hash.find { true }
  hash
end

2.times { p store_in_block({a: 1, b: 2}), leave_each_way({a: 1}) }

%i[each each_key each_value map any? count delete_if transform_values transform_values! transform_keys select reject].each do |name|
  hash = {a: 1, b: 2}
  attempt { hash.send(name) { hash[hash.size] = 1 } }
  p hash
end
hash = {a: 1, b: 2}
attempt { hash.each { hash.replace({c: 1}) } }
attempt { hash.each { hash.rehash } }
attempt { hash.each { hash.compare_by_identity } }
attempt { hash.each { break hash.dup.merge!(c: 3) } }
attempt { hash.each { hash.delete(:b) } }
p (1..100).to_h { [_1, _1] }.select { |key, _| key % 40 == 0 }.merge(1 => 1)

set = Set[1, 2]
attempt { set.each { set << 1 } }
attempt { set.each { set << 3 } }
attempt { set.each { set.merge([1]) } }
attempt { set.each { set.replace([1]) } }
attempt { set.each { break } || set << 4 }

class Traced < Array
  def each
    super do |item|
      print "<#{item}>"
      yield item
    end
  ensure
    print "."
  end
end
traced = Traced[3, 1, 2]
%i[inject each_with_index flat_map filter_map partition group_by sort_by min_by max_by].each do |name|
  p traced.send(name) { |item| print item; item }
end
p traced.inject(9) { |sum, item| sum + item }, traced.each_with_object([]) { |item, all| all << item }
p traced.min_by(2) { -_1 }, traced.each_with_index { |item, index| break item if index == 1 }

growing = [2, 1]
p growing.sort_by { |item| growing << 0 if item == 1; item }
