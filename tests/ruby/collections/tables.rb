# Hash, Set, Struct and Data.
def t(label)
  puts "#{label}: #{yield.inspect}"
rescue StandardError => e
  puts "#{label}: #{e.class}: #{e.message}"
end

def table = { a: 1, b: nil, c: 3 }

t("inspect") { { a?: 1, "a b": 2, "+": 3, "s" => 4, 1.5 => { nil => [] } } }
t("keys") do
  keys = [1, 1.0, 2**62, 2**70, 1e300, "a", :a, [1, ["a"]], 1..2, { a: 1 }, nil]
  copies = [1, 1.0, 2**62, 2**70, 1e300, "a", :a, [1, ["a"]], 1..2, { a: 1 }, nil]
  keys.each_with_index.to_h.values_at(*copies)
end
t("zeros") { h = { -0.0 => 1 }; h[0.0] += 1; [h, { 0.0 => 1 }[-0.0], [0.0, -0.0].uniq] }
t("string keys") { key = +"a"; h = { key => 1 }; key << "b"; [h, h.keys[0].frozen?] }
t("identity") { key = +"a"; h = {}.compare_by_identity; h[key] = 1; h[+"a"] = 2; [h.size, h[key], h.select { true }.compare_by_identity?] }
t("rehash") { key = [1]; h = { key => 1 }; key << 2; h.rehash[[1, 2]] }
t("defaults") { [Hash.new(0).merge(a: 1)[:z], Hash.new { |h, k| h[k] = [k] }[2], Hash.new(5).fetch(1, 6), Hash.new(capacity: 9)[1]] }
t("missing") { table.fetch("a") }
t("key error") { table.fetch(:z) rescue [$!.key, $!.receiver] }
t("filters") { [table.compact, table.slice(:c, :z), table.except(:a), table.reject { |_, v| v }, table.select! { true }, table.invert] }
t("transforms") { [table.transform_values(&:to_s), table.transform_keys({ a: :x }, &:to_s), table.transform_keys!(&:succ), table.to_h { |k, v| [v, k] }] }
t("merge") { table.merge({ a: 5 }, { d: 0 }) { |_, old, new| old + new } }
t("compare") { [table == { c: 3, b: nil, a: 1.0 }, table.eql?({ c: 3, b: nil, a: 1.0 }), { a: 1 } < table, table.hash == table.to_a.reverse.to_h.hash] }
t("enumerable") { [table.map { |k, v| [v, k] }, table.min_by { |k, _| k }, table.count { |_, v| v }, table.each_with_index.to_a, table.flatten] }
t("delete while iterating") { h = table; seen = []; h.each { |k, _| seen << k; h.delete(:b); h[k] = 0 }; [seen, h] }
t("clear while iterating") { h = (1..40).to_h { |i| [i, i] }; n = 0; h.each_key { n += 1; h.clear }; n }
t("add while iterating") { h = table; h.each { h[:y] = h[:z] = 1 } rescue [$!.message, h] }
t("cycle") { h = {}; h[:self] = h; [h, h == { self: h }, h.hash == { self: h }.hash] }

# Few distinct hashes make long probe runs, which deletions must keep whole.
Clash = Struct.new(:id) { def hash = id % 5 }
t("against a list") do
  [->(n) { n << 40 }, ->(n) { "key #{n}" }, ->(n) { Clash.new(n) }].map do |key_for|
    hash = {}
    list = []
    seed = 1
    600.times do |step|
      seed = seed * 48_271 % 2_147_483_647
      key = key_for.call(seed % 61)
      entry = list.assoc(key)
      case seed / 64 % 8
      when 0 then raise "wrong shift" unless hash.shift == list.shift
      when 1, 2 then raise "wrong delete" unless hash.delete(key) == list.delete(entry)&.last
      else entry ? entry[1] = hash[key] = step : list << [key, hash[key] = step]
      end
    end
    [hash.to_a == list, list.all? { |key, value| hash[key] == value }, hash.size]
  end
end

t("set") { s = Set[1, 2, 3]; [s | [4], s & [2, 9], s - [1], s ^ Set[3], s.add?(1), s.delete(2), s.map { |x| -x }, Set[1] < s, s <=> Set[7]] }
t("sets of sets") { [Set[Set[1, 2]].include?(Set[2, 1]), Set[1, Set[2, Set[3]]].flatten, (1..5).to_set.classify(&:odd?), Set[1, 2, 4].divide { |a, b| (a - b).abs == 1 }] }
t("not enumerable") { Set.new(1) }

Point = Struct.new(:x, :y)
Named = Struct.new(:x, keyword_init: true)
t("struct") { q = Point.new(1); q[:y] = [2]; [q, q.to_a, q.to_h, q.dig(:y, 0), q.each_pair.to_a, Point.new(y: 1), Named, Named.new(x: 1)] }
t("struct as key") { { Point.new(1, "a") => 1 }.values_at(Point.new(1, "a"), Point.new(1.0, "a")) }
t("struct cycle") { q = Point.new; q.x = q }
t("struct offset") { Point.new[2] }
t("struct variables") { q = Point.new; q.instance_variable_set(:@z, 1); q.dup.instance_variables }

Size = Data.define(:width, :height) { def initialize(width:, height: 1) = super }
Pair = Data.define(:left, :right)
t("data") { s = Size.new(2); [s, s.with(height: 3), s.frozen?, s == Size[width: 2], s.to_h, Pair.new(1, 2).deconstruct_keys([:left])] }
t("data missing") { Pair.new(1) }
t("data unknown") { Pair.new(left: 1, right: 2, up: 3) }
