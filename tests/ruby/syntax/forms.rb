def attempt
  p yield
rescue StandardError => e
  p e.class
end

def log(value) = ($log << value; value)

def logged
  $log = []
  yield
  p $log
end

# Block parameters
p [1].map { it + 1 }, [[1, 2]].map { it }, [[1]].map { it.map { it * 2 } }, -> { it }.(3), -> { _1 + _2 }.(1, 2)
p [[1, 2]].map { |a,| a }, [[1, 2]].each_with_index.map { |a,| a }, proc { |a,| }.arity
p [[1, [2, 3, 4], 5]].map { |a, (b, *c), *d| [a, b, c, d] }, [[[1, 2, 3], [4, 5]]].map { |(*, a), (b, *)| [a, b] }
[5].each { for i in 1..2 do p it + i end }
for a, b in [[1, 2], [3]] do p [a, b] end
for a, *b in [[1, 2]] do p [a, b] end

# Keywords and forwarding
def yields = yield(1, k: 2)
def chained(a:, b: a + 1, c: b * 2) = [a, b, c]
def all(*a, **k, &b) = [a, k.to_a, b&.call]
def anonymous(*, **, &) = [1].map { all(0, *, **, &) }
def dots(first, ...) = all(first, ...)
def pair = (return 1, k: 2)
yields { |a, k: 0| p [a, k] }
p chained(a: 1), chained(b: 5, a: 1), anonymous(1, k: 2) { 3 }, dots(1, 2, k: 3), pair.last[:k]

class Base
  def m(*a, **k) = [a, k.to_a, block_given? && yield]
  def none = block_given?
end

class Derived < Base
  def m(a, b = 2, *c, d, e: 5, **f)
    a = :changed
    [1].map { [2].map { super } }
  end

  def none = (local = 1; super)
end
p Derived.new.m(1, 4), Derived.new.m(1, 2, 3, 4, e: 6, g: 7) { :block }, Derived.new.none

# Assignment
logged { log([])[log(0)], log([])[log(1)] = log(:a), log(:b) }
list = [1, 2]
list[0], list[1] = list[1], list[0]
list[1], list[0] = list
p list, (a, (b, *c), *d, e = 1, [2, 3], 4, 5), [a, b, c, d, e], (a, b = 7), (*, a = 1, 2), a, (a, b = b, a)
kept = nil
[1].each { |n| p((kept = n).succ) }
box = Struct.new(:v).new(1)
none = nil
p box&.v += 1, (none&.v += 1), (none&.v = 1), (box.v ||= 5), (box.v &&= 9), (list[*[0]] += 1), (list[0, 1] = 4)
module Holder; end
Holder::ONCE ||= 1
Holder::ONCE ||= 2
p Holder::ONCE
attempt { $: = 1 }

# Loops, and leaving them
logged { begin log(1) end while false; begin log(2) end until true; (log(3)) while false }
logged { begin; while true do break end; ensure; log(:once); end }
logged do
  i = 0
  while (i += 1) < 4
    begin
      next if i == 1
      redo if i == 2 && $log.size == 1
      begin break ensure log(:inner) end if i == 3
    rescue StandardError
      log(:never)
    ensure
      log(i)
    end
  end
end
logged { [1, 2].each { |n| begin; next if n == 1; rescue; end; log(n) } }
logged { begin; begin raise "x" if $log.size < 2 ensure log(:e) end; rescue; retry; end }
p((while true do break 1, 2 end), [1].each { break *2 }, (until true do end), [1].map { next *it })
p((case when *[nil, 1] then :splat end), (case 3 when 1, *[2, 3] then :in else :out end), (case 1 when 2 then 3 end))
def early(x) = (y = x || return; y)
p early(nil), early(1)

# No operator is folded or dropped
class Noisy
  def -@ = log(:minus)
  def +(other) = log([:+, other])
  def -(other) = log([:-, other])
  def nil? = true
  def to_s = log("text")
end
logged { n = Noisy.new; -n; n + 0; n - -1; "#{n}"; log(:nil) if n.nil?; nil }

# Literals
@a, $b, $_c, $c = 1, 2, 3, 4
p "#@a #$b #$_c #@ #$ #@1", ?é, :$1, %W[a#{1}b #{2} c], %I[a#{1} b], 0.1r, -2**2
p 18446744073709551615, -18446744073709551615, -9223372036854775808, -0.0
p <<~'RAW', <<~JOINED
  a\\b\
    c
RAW
  a#{1}
    b\
  c
JOINED
_x = 8
p _x /2
p __LINE__, (defined? _x && nope), (defined?(_x) && :yes), defined?(if _x then 1 end), defined?([*nope])
def closed(*a, **nil) = a
attempt { closed(k: 1) }
p closed(1, **nil)
for a, in [[1, 2]] do p a end
a, b = Integer("x") rescue [3, 4]
p a, b
