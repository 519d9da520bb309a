# Times the most used methods of the core library, each on a small and a large receiver. Prints calls a
# millisecond for the cases whose names match ARGV[0], each timed for ARGV[1] milliseconds.
WANTED = Regexp.new(ARGV[0] || "")
SECONDS = (ARGV[1] || 10).to_f / 1000

def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

def time(name, size = nil, &call)
  name = [name, size].compact.join(" ")
  return unless name.match?(WANTED)

  count = 1
  loop do
    started = now
    i = 0
    $result = call.call while (i += 1) <= count
    seconds = now - started
    return puts "#{name}: #{(count / seconds / 1000).round(4)}" if seconds > SECONDS

    count *= 2
  end
end

%w[arrays hashes enumerables strings numbers].each { |part| require_relative "sweep/#{part}" }
