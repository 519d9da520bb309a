# Seeded changes to Arrays that cross between slots, buffers and shared buffers.
seed = 1
random = ->(limit) { (seed = seed * 48_271 % 2_147_483_647) % limit }
arrays = Array.new(6) { [] }
digest = 0
6000.times do |step|
  a = arrays[random[6]]
  other = arrays[random[6]]
  item = step.even? ? step : "s#{step}"
  case random[14]
  when 0 then random[90].times { a << item }
  when 1 then random[60].times { a.unshift(item) }
  when 2 then random[50].times { a.shift }
  when 3 then random[50].times { a.pop }
  when 4 then a[random[a.size + 20]] = item
  when 5 then a[random[a.size + 3], random[30]] = other.first(random[40])
  when 6 then a[random[a.size + 1], random[9]] = a if a.size < 400
  when 7 then arrays[random[6]] = other[random[other.size + 1], random[300]]
  when 8 then a.replace(other)
  when 9 then a.concat(other) if a.size + other.size < 900
  when 10 then a[0, random[20]] = []
  when 11 then a.clear if random[4].zero?
  when 12 then arrays[random[6]] = other.dup
  when 13 then GC.compact if random[20].zero?
  end
  arrays.each { |each| digest = (digest * 31 + each.size + each[random[each.size + 1]].to_s.sum) % 1_000_003 }
  puts "#{digest} #{arrays.map(&:size)}" if step % 1000 == 999
end

# A write to any sharer of a buffer is seen by no other.
whole = (0...200).to_a
part = whole[50, 120]
copy = whole.dup
whole[60] = :whole
part.unshift(:part)
copy.pop
copy << :copy
p [whole[49], whole[60], whole[199]], [part[0], part[11]], [copy[49], copy[60], copy[199]]

# Freezing stops every path that writes in place.
[[1, 2].freeze, (0...200).to_a.freeze, [1, 2].freeze.clone].each do |frozen|
  changes = [-> { frozen << 0 }, -> { frozen[0] = 0 }, -> { frozen.shift }, -> { frozen.pop }, -> { frozen.clear }]
  p(changes.count do |change|
    change.call
    false
  rescue FrozenError
    true
  end)
end

long = Array.new(300_000, 1)
long.unshift(2)
p long.size, long.shift, long.sum

# Floats at the edges of what fits in a word.
[0.0, -0.0, 2.0**-255, 2.0**-256, (2.0**-255).next_float, 2.0**257, (2.0**257).prev_float, 5e-324].each do |float|
  kept = [float, -float]
  GC.start
  p kept, kept[0].eql?(-kept[1]), { float => 1 }[float * 1]
end
