def attempt
  p yield
rescue Exception => e
  puts "#{e.class}: #{e.message}"
end

# A block starts on the stack, and moves to the heap while its method and others are using it.
def keep(&block) = $kept = block
def relay = yield(keep { yield :again })
def counter
  count = 0
  relay { count += 1 }
  count += 10
  [$kept.call, count]
end
p counter, $kept.call

def nest(depth, &block) = depth.zero? ? block : nest(depth - 1) { block.call + 1 }
def pass(depth) = depth.zero? ? keep { yield } : pass(depth - 1) { yield + 1 }
p nest(2000) { 0 }.call, pass(2000) { 0 }.call

def orphan = proc { return 1 }
attempt { orphan.call }
attempt { keep { break 1 }.call }
attempt { [1, 2].each { |x| x.instance_eval { break self * 7 }.then { |y| break y } } }
attempt { lambda { [1, 2].each { |x| return x }; :never }.call }
attempt { Class.new { define_method(:go) { [3].each { |x| return x } } }.new.go }
attempt { relay }

def unwind(log)
  catch(:out) do
    [1].each do
      throw :out, :thrown
    rescue Exception
      log << :rescued
    ensure
      log << :inner
    end
  ensure
    log << :outer
  end
end
p unwind(log = []), log
attempt { throw :nowhere }

def chained
  raise ArgumentError, "first"
rescue ArgumentError
  begin
    raise "passing"
  rescue RuntimeError
    nil
  end
  raise KeyError.new("second, after #{$!.message}", key: :k, receiver: 1)
end
begin
  chained
rescue KeyError => e
  p e, e.cause, e.cause.cause, e.key, e.cause.backtrace_locations.first.lineno
end
p $!
attempt { raise "x", cause: 1 }
attempt { raise 1 }
attempt { raise Class.new(StandardError) { def self.to_s = "Custom"; def message = "own" } }
def line_of_caller = caller_locations(1, 1).first.lineno
p line_of_caller

def down(n) = n.zero? ? 0 : [n].sum { down(n - 1) + 1 }
def forever(n) = forever(n + 1) + 1
p down(2000)
attempt { forever(0) }
attempt { Fiber.new { forever(0) }.resume }

fiber = Fiber.new do |first, scale:|
  sorted = [2, 1].sort { |a, b| Fiber.yield(first * scale) && a <=> b }
  Fiber.yield sorted
rescue IOError => e
  Fiber.yield e.message
ensure
  puts "ended"
end
p fiber.resume(3, scale: 2), fiber.resume(true), fiber.raise(IOError, "stop"), fiber.kill.alive?
attempt { fiber.resume }
attempt { Fiber.yield }
attempt { Fiber.new { Fiber.current.resume }.resume }
attempt { [1].each { Fiber.new { break }.resume } }
main = Fiber.current
other = Fiber.new { |x| main.transfer(x + 1) * 2 }
p other.transfer(1), other.transfer(5)
Fiber[:inherited] = 1
p Fiber.new { Fiber[:inherited] += 1 }.resume, Fiber[:inherited]
p 2000.times.sum { |i| Fiber.new { Fiber.yield "#{i}" }.resume.size }

# An ensure clause that a jump passes through no longer sees the error of the rescue clause that it left.
def leaves_rescue
  raise "outer"
rescue
  2.times do
    raise "inner"
  rescue
    next
  ensure
    p $!
  end
  begin
    raise "inner"
  rescue
    return
  ensure
    p $!
  end
end
leaves_rescue
p $!
