# Short-lived Arrays and Strings that grow, are sliced and are joined, around a pool of longer-lived ones.
pool = Array.new(20_000) { |i| ["item #{i}", [i]] }
seed = 1
checksum = 0

(ARGV[0] || 400_000).to_i.times do |i|
  seed = seed * 48_271 % 2_147_483_647
  numbers = []
  (seed % 14).times { |n| numbers << n + i }
  label = +"entry-"
  (seed % 5).times { label << "segment/" }
  label << i.to_s

  old_label, old_numbers = pool[seed % pool.size]
  merged = old_numbers.last(3) + numbers
  pool[seed % pool.size] = [label, merged] if i % 4 == 0
  checksum += merged.size + (old_label + ":" + label[2, 9]).size
end

puts checksum, pool.sum { |label, numbers| label.size + numbers.size }
