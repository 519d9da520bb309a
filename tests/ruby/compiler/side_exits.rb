# Each loop runs typed until something that it was not built for turns up, and must carry on correctly.
def check(label)
  puts "#{label}: #{yield.inspect}"
rescue => e
  puts "#{label}: #{e.class}"
end

# Hides a value from the analysis, which would otherwise build for it.
def unseen(value) = Object.const_set("Unseen#{$unseen = ($unseen || 0) + 1}", value) && Object.const_get("Unseen#{$unseen}")

check("overflow and back") do
  x = 1
  log = []
  140.times { |i| x = i < 70 ? x * 2 : x / 2; log << x if i % 23 == 0 }
  log << x
end
check("edges of int64") do
  [2**62 - 1, -(2**62), 5].map { |n| t = 0; 4.times { t += n }; [t, -n, n << 1, n << 2, n.abs, n - 1, n / -1, n % -7] }
end
check("division") { (-3..3).map { |d| d == 0 ? nil : [7 / d, -7 / d, 7 % d, -7 % d, -7.divmod(d)[0]] } }
check("by zero") { 3.downto(0).map { |d| 6 / d } }
check("powers") { [-1, 0, 5, 39, 40, 63, 64].map { |n| [3**n, (-2)**n, 1**n, n.between?(0, 40), n.between?(5, 1), n.clamp(1, 9)] } }
check("shifts") { [-65, -1, 0, 62, 63, 64].map { |n| [1 << n, -5 >> n, 5[n], -5[n]] } }
check("a Float arrives") { values = [1, 2, unseen(2.5), 4]; sum = 0; values.each { |v| sum += v }; sum }
check("nil arrives") { values = [1, 2]; sum = 0; 3.times { |i| sum += values[i] }; sum }
check("floats outside flonums") { x = 1.0; log = []; 1100.times { |i| x /= 2; log << x if i % 270 == 0 }; log << -x << 1 / x }
check("exact comparison") { n = 2**53; (0..2).map { |i| [n + i == 9007199254740992.0, n + i > 9007199254740992.0] } }

class Counter
  attr_reader :count

  def initialize = @count = 0
  def step = 1
  def bump = @count += step

  def run(times)
    times.times { |i| bump; yield i }
    @count
  end
end
class Doubler < Counter; end

check("redefined in the loop") { Counter.new.run(6) { |i| Counter.send(:define_method, :step) { 10 } if i == 2 } }
check("singleton in the loop") { c = Doubler.new; c.run(6) { |i| c.define_singleton_method(:step) { 100 } if i == 3 } }
check("frozen in the loop") { c = Counter.new; c.run(6) { |i| c.freeze if i == 3 } }
check("ivar removed") { c = Counter.new; c.run(6) { |i| c.remove_instance_variable(:@count) if i == 3 } }

LIMIT = 3
def limited = (1..4).map { |i| yield i; i * LIMIT }
check("constant reassigned") do
  limited { |i| Object.send(:remove_const, :LIMIT) && Object.const_set(:LIMIT, 7) if i == 3 }
end

# The block escapes only through a receiver that the typed copy did not expect.
class Keeper
  attr_reader :block

  def each(&block) = @block = block
end
check("late escape") do
  keeper = Keeper.new
  total = 0
  [[1, 2], unseen(keeper), [3], [4]].each do |list|
    list.each { |n| total += n }
    keeper.block&.call(100)
  end
  total
end
check("fresh variables") { procs = []; 3.times { |i| j = i * 2; procs << -> { j += 1 } }; procs.map(&:call) + procs.map(&:call) }

class Pair
  attr_reader :left, :right

  def initialize(left, right)
    @left = left
    @right = right
  end

  def +(other) = Pair.new(left + other.left, right + other.right)
end
check("objects that need not exist") do
  sum = Pair.new(0, 0.0)
  70.times { |i| sum = sum + (Pair.new(1 << i, 0.5) + Pair.new(1, 0.25)) }
  [sum.left, sum.right, sum.instance_variables]
end

def first_square_over(limit)
  (1..limit).each { |n| [n].each { |m| return m if m * m > limit } }
  nil
end
check("return from inlined blocks") { [10, 1, unseen(2**64), 50].map { |n| n > 2**63 ? :big : first_square_over(n) } }
check("break from inlined blocks") { (1..3).map { |n| [1, 2, unseen(3.0)].each { |m| break m * 10 if m >= n } } }
check("break in a frame with handlers") { [(begin; 1; rescue; 2; end), [1].each { break 3 }] }
check("rescue in the loop") do
  log = []
  4.times do |i|
    log << 10 / (i % 2)
  rescue ZeroDivisionError
    log << $!.class
  ensure
    log << i
  end
  log << $!
end
check("growing while iterating") { a = [1, 2]; a.map { |n| a << n + 2 if n < 6; n * n } }
check("in a Fiber") { f = Fiber.new { x = 2**61; 4.times { Fiber.yield x += 2**61 } }; Array.new(4) { f.resume } }

class Integer
  def -(other) = :minus
end
check("operator redefined") { (1..2).map { |n| n - 1 } }

# The generic copy hands a loop back while it is catching a block's `return`.
def handed_back(shifts)
  results = []
  i = -1
  results << (64 >> shifts[i]) while (i += 1) < shifts.size
  results.each { |result| return results if result == 1 }
  :none
end

p handed_back([1, -1, -2, 6]), handed_back([-1, 2])
