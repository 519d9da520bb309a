# The longest pause of the incremental mode with about 100 MB live, in CPU time. It runs on stock mruby too, whose
# host must define `cpu_time`, in seconds.
def cpu_time = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) unless respond_to?(:cpu_time, true)

GC.generational_mode = false
rows = Array.new(1000) { |i| Array.new(1000) { |j| [i, j, 1, 2, 3, 4] } }
longest = 0.0
last = cpu_time
(ARGV[0] || 300_000).to_i.times do |step|
  row = rows[step % 1000]
  20.times { |i| row[(step * 7 + i) % 1000] = [step, i, 1, 2, 3, 4] }
  now = cpu_time
  longest = now - last if now - last > longest
  last = now
end
puts "longest pause: #{(longest * 1000).round(2)} ms"
