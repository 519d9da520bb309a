# What the collector does, seen through GC.stat and ObjectSpace.memsize_of.
#
# A stale word on a stack may pin any one object, so each check is of many.
COUNT = 400
GC.stress = false # The checks depend on when collections happen.

def check(what, passed) = passed || raise("failed: #{what}")
def sizes(objects) = objects.map { |object| ObjectSpace.memsize_of(object) }
def mostly(list, &test) = list.count(&test) >= list.size * 0.95
def array_of(length) = (1..length).each_with_object([]) { |n, array| array << n }
def string_of(length) = (1..length).each_with_object(+"") { |_, string| string << "x" }

def check_left_alone(what, objects)
  before = sizes(objects)
  GC.compact
  check("#{what} are left alone", sizes(objects) == before)
end

def shrunk_array = [0, 1].push(*2..99).tap { |array| array.pop(98) }
def shrunk_string = (+"ab").concat("x" * 2000).tap { |string| string[2..] = "" }

# Asking for an object's id pins it, which leaves re-embedding as the only way.
def reembedding
  objects = Array.new(COUNT) { |i| (i.even? ? shrunk_array : shrunk_string).tap(&:object_id) }
  check("buffers outlive shrinking", mostly(sizes(objects)) { |size| size > 640 })
  before = GC.stat(:total_reembedded_objects)
  GC.start
  check("re-embedded", mostly(sizes(objects)) { |size| size <= 128 })
  check("re-embedding is counted", GC.stat(:total_reembedded_objects) - before >= COUNT * 0.95)
  check("contents survive re-embedding", objects.uniq == [[0, 1], "ab"])
end

Holder = Struct.new(:item)

def moving
  # They grow only when all have been made, so that no allocation site foresees their sizes.
  rows = Array.new(COUNT) { [[], +""] }
  rows.each_with_index do |row, i|
    row[0].concat(array_of(4 + i % 61))
    row[1] << string_of(28 + i)
    row.push(*array_of(20))
  end
  by_index = rows.each_with_index.to_h { |row, i| [i, row[0]] }
  holders = rows.map { |row| Holder.new(row[1]) }
  check("moves are counted", GC.compact[:moved] >= COUNT * 2)
  slots = GC.stat[:slot_sizes].keys
  [rows, by_index.values, holders.map(&:item)].each do |objects|
    check("no buffer is left", mostly(sizes(objects)) { |size| size <= 640 && slots.include?(size) })
  end
  rows.each_with_index do |row, i|
    check("contents survive moving", row == [array_of(4 + i % 61), "x" * (28 + i), *1..20])
    check("references are forwarded", row[0].equal?(by_index[i]) && row[1].equal?(holders[i].item))
  end
  rows.each { |row| row.pop(20) }
  GC.compact
  check("moved to a smaller slot", mostly(sizes(rows)) { |size| size == 48 })
end

def exclusions
  check_left_alone("frozen Arrays", Array.new(COUNT) { shrunk_array.freeze })
  check_left_alone("frozen Strings", Array.new(COUNT) { shrunk_string.freeze })
  wholes = Array.new(COUNT) { array_of(100) }
  parts = wholes.map { |whole| whole[1, 90].tap { |part| part.size.-(2).times { part.pop } } }
  check_left_alone("shared Arrays", parts + wholes)
  check_left_alone("Arrays too long for a slot", Array.new(COUNT) { array_of(77) })
  observed = Array.new(COUNT) { [].push(*1..40).tap { |array| array.concat(array_of(30)) } }
  ids = observed.map(&:object_id)
  GC.compact
  check("ids are stable", observed.map(&:object_id) == ids)
  local = shrunk_array
  check_left_alone("Arrays in use by a running method", [local])
  check("the local is still in use", local == [0, 1])
end

def copies
  [method(:check), Array.instance_method(:size), proc {}, RuntimeError.new, 1..2].each do |object|
    sizes = sizes([object, object.dup, object.clone])
    check("a copy of a #{object.class} has room for its fields", sizes.min == sizes.first)
  end
end

def restless_objects
  arrays = Array.new(COUNT) { shrunk_array }
  before = GC.stat.values_at(:total_reembedded_objects, :total_moved_objects).sum
  8.times do
    arrays.each { |array| array.concat(array_of(98)).pop(98) }
    GC.start
  end
  copies = GC.stat.values_at(:total_reembedded_objects, :total_moved_objects).sum - before
  check("not copied at every collection", copies.between?(COUNT, COUNT * 5))
end

def pacing
  before = GC.count
  100.times { "x" * 1_000_000 }
  check("malloced bytes start collections", GC.count - before >= 10)
  garbage = Array.new(200_000) { [nil] }
  pages = GC.stat(:heap_allocated_pages)
  released = GC.stat(:total_freed_pages)
  garbage.clear
  GC.start
  check("empty pages are freed", GC.stat(:heap_allocated_pages) < pages / 2)
  check("and go back to the system", GC.stat(:total_freed_pages) > released + 100)
end

# Old containers, short and long, are given new objects while the collector works.
def barriers(steps)
  long = Array.new(500)
  short = Array.new(5)
  table = {}
  holder = Holder.new
  steps.times do |i|
    long[i % 500] = short[i % 5] = nil
    long[i % 500] = ["long", i]
    short[i % 5] = ["short", i]
    table[i % 200] = ["table", i]
    holder.item = ["holder", i]
  end
  last = steps - 1
  check("a long Array keeps its elements", long.compact.all? { |name, i| name == "long" && long[i % 500][1] == i })
  check("others keep theirs", [short[last % 5], table[last % 200], holder.item].map(&:last) == [last] * 3)
end

def modes
  [false, true].each do |generational|
    GC.generational_mode = generational
    before = GC.stat
    barriers(40_000)
    check("the mode decides the kind", (GC.stat(:minor_gc_count) > before[:minor_gc_count]) == generational)
    check("collections happen", GC.count > before[:count])
    GC.stress = true
    barriers(60)
    GC.stress = false
  end
end

reembedding
moving
exclusions
copies
restless_objects
pacing
modes
