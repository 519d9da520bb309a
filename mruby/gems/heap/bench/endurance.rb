# Resident memory, in each tenth of a long run, under churn with Fibers, exceptions and regexps.
#
#   endurance.rb [SECONDS [BUSY_SHARE]]
SECONDS = (ARGV[0] || 600).to_i
BUSY_SHARE = (ARGV[1] || 1).to_f

class Refusal < StandardError; end

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def resident_kib = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i

def churn(pool, step)
  text = "id=#{step} " + "word " * (step % 150)
  fiber = Fiber.new { text.scan(/\w+/) { |word| Fiber.yield [word, step] } }
  words = Array.new(2) { fiber.resume } # It is left suspended.
  pattern = step % 16 == 0 ? Regexp.new("(?<key>id)=#{step}|x{#{step % 50}}") : /(?<key>\w+)=\d+/
  begin
    raise Refusal, text.sub(pattern) { $~[:key].to_s.upcase }
  rescue Refusal => e
    pool[step * 7919 % pool.size] = [words, e, pattern, Array.new(step % 120, text), (fiber if step % 64 == 0)]
  end
end

pool = Array.new(5000)
start = now
step = 0
1.upto(10) do |tenth|
  samples = []
  while now - start < SECONDS * tenth / 10.0
    burst = now
    2000.times { churn(pool, step += 1) }
    samples << resident_kib
    sleep((now - burst) * (1 / BUSY_SHARE - 1))
  end
  puts "#{SECONDS * tenth / 10} s: #{step} steps, #{samples.min} to #{samples.max} KiB"
  $stdout.flush
end
