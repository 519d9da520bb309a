# Thirteen ways to call gsub, sub!, scan and split. ARGV[0] scales the work. With a second argument, prints the
# nanoseconds a call of each case whose name starts with it ("" for all), in place of the results.
SCALE = (ARGV[0] || 100).to_i
TEXT = "hello world foo bar " * 24

def gsub480 = TEXT.gsub(/o/) {}
def gsub4800 = (TEXT * 10).gsub(/o/) {}
def scan480 = TEXT.scan(/o/) {}
def gsub_abc = "abc".gsub(/b/) {}
def scan_abc = "abc".scan(/b/) {}
def sub_bang_abc = "abc".sub!(/b/) {}
def gsub_str = "abc".gsub(/b/, "0")
def gsub_none = "abc".gsub(/z/) {}
def read1 = "abc".gsub(/(b)/) { $1 }
def read4 = "abc".gsub(/(b)/) { $& + $` + $' + $1 }
def read480 = TEXT.gsub(/(o)/) { $1 }
def split480 = TEXT.split(/o/)
def scan480_arr = TEXT.scan(/o/)

def measure(name, count)
  return if ARGV[1] && !name.start_with?(ARGV[1])

  count *= SCALE
  total = 0
  started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  count.times { total += yield.size }
  seconds = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started
  puts "#{name} #{ARGV[1] ? (seconds * 1e9 / count).round : total}"
end

measure("gsub480", 100) { gsub480 }
measure("gsub4800", 10) { gsub4800 }
measure("scan480", 100) { scan480 }
measure("gsub_abc", 1000) { gsub_abc }
measure("scan_abc", 1000) { scan_abc }
measure("sub_bang_abc", 1000) { sub_bang_abc }
measure("gsub_str", 1000) { gsub_str }
measure("gsub_none", 1000) { gsub_none }
measure("read1", 1000) { read1 }
measure("read4", 1000) { read4 }
measure("read480", 100) { read480 }
measure("split480", 100) { split480 }
measure("scan480_arr", 100) { scan480_arr }
