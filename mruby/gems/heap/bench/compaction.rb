# The share of a million Arrays and Strings, built by appending, that have no buffer after GC.compact.
COUNT = (ARGV[0] || 1_000_000).to_i

# They grow only when all have been made, so that no allocation site foresees their sizes.
objects = Array.new(COUNT) { |i| i.even? ? [] : +"" }
random = Random.new(1)
objects.each do |object|
  if object.is_a?(Array)
    random.rand(4..64).times { |n| object << n }
  else
    length = random.rand(28..600)
    object << "0123456789"[0, length - object.size] while object.size < length
  end
end

def report(objects, moment)
  slot_bytes = GC.stat[:slot_sizes].sum { |size, slots| size * slots[:heap_live_slots] }
  sizes = objects.map { |object| ObjectSpace.memsize_of(object) }
  content = ->(object) { object.is_a?(Array) ? object.size * 8 : object.size + 1 }
  slots = GC.stat[:slot_sizes].keys
  fitted = objects.zip(sizes).count { |object, size| size == slots.find { |slot| slot >= content.call(object) + 32 } }
  puts format("%s: %.2f%% fill the smallest slot that holds them; %d MiB, with %d MiB of slots in use",
              moment, fitted * 100.0 / COUNT, sizes.sum >> 20, slot_bytes >> 20)
end

report(objects, "before")
GC.compact
report(objects, "after")
