def failure
  yield
rescue NameError, ArgumentError => e
  e.class
end

class Names
  def bare = missing
  def parenthesised = missing()
  def through_self = self.missing
  def predicate = missing?
  def sent = send(:missing)
  def with_block = missing {}

  def ensured
    missing()
  ensure
    @ran = true
  end

  def bare_ensured
    missing
  ensure
    @ran = true
  end
end

20.times do |turn|
  names = Names.new
  results = [failure { names.bare }, failure { names.parenthesised }, failure { names.through_self }, failure { names.predicate },
             failure { names.sent }, failure { names.with_block }, failure { names.ensured }, failure { names.bare_ensured }]
  p results if turn % 19 == 0
end

begin
  nowhere
rescue NameError => e
  p e.class, e.name, e.message
end

class Passing
  def method_missing(name, *) = name == :known ? 1 : super
  def both = [known, failure { unknown }, failure { unknown() }]
end
p Passing.new.both

class Shy
  private def ===(other) = other.even?
end
SHY = Shy.new
p((1..4).map { |n| case n when SHY then :even else :odd end })
p((1..2).map { |n| case n when *[SHY] then :even else :odd end })
p failure { SHY === 2 }

class Aliased
  def first = [__method__, __callee__, [1].map { __callee__ }, instance_eval { __callee__ }]
  alias second first
  alias_method :third, :second
  define_method(:made) { [__method__, __callee__] }
  alias remade made
end
aliased = Aliased.new
3.times { p aliased.first, aliased.second, aliased.third }
p aliased.made, aliased.remade, aliased.method(:second).call, aliased.method(:second) == aliased.method(:first)
p aliased.method(:third).original_name

one = lambda { |a,| a }
p one.call([1, 2]), failure { one.call(1, 2) }, one.arity, one.parameters
Aliased.define_method(:comma) { |a, b,| [a, b] }
p aliased.comma(1, 2), failure { aliased.comma(1, 2, 3) }, proc { |a,| a }.call([1, 2])

none = {}
p [**none], [1, **none], [*[1], **none, **{ a: 1 }], [{ **none }], [1, b: 2, **none], [**nil]

pair = Object.new
def pair.to_ary = (puts "to_ary"; [1, 2, 3])
p(proc { |(a, b, *c)| [a, b, c] }.call(pair), [pair].map { |(a, b)| -> { [a, b] } }[0].call)
invalid = "\xff"
p((:"#{invalid}" rescue $!.class))
