# Methods that the program never names are still there to reflection, and core code still calls them back.
class Silent
  def self.method_added(name) = (@added ||= []) << name
  def self.added = @added

  def plain(a, b = 1, *c, d:, e: 2, **f, &g) = [a, b, c, d, e, f, g].map { Silent }
  private def hidden = $~
  def guarded = def nested = 1
  protected :guarded
  def self.unheard = class << self; def inner = 1; end
end

module Helper
  module_function

  def assist = 1
end

p Silent.added, Silent.instance_methods(false).sort, Silent.private_instance_methods(false), Silent.singleton_methods.sort
p Silent.new.respond_to?(:plain), Silent.new.respond_to?(:hidden), Silent.new.respond_to?(:hidden, true)
p Silent.method_defined?(:nested), Silent.protected_method_defined?(:guarded), Helper.respond_to?(:assist), Helper.singleton_methods

class Shown
  def look(a, b = 1, key:) = a
end
p Shown.instance_method(:look).arity, Shown.instance_method(:look).parameters, Shown.instance_method(:look).source_location.last

class Chameleon
  include Comparable
  include Enumerable

  def to_s = "to_s"
  def inspect = "inspect"
  def to_int = 2
  def to_f = 2.5
  def to_hash = {a: 1}
  def to_a = [7]
  def to_path = "a/path"
  def coerce(other) = [other, 10]
  def <=>(other) = 0
  def ===(other) = true
  def hash = 1
  def eql?(other) = true
  def each = yield(5)
  def exception(*) = ArgumentError.new("converted")
  def initialize_copy(other) = puts("copied")
  def method_missing(name, *) = name == :absent ? "missing" : super
  def respond_to_missing?(name, _) = name == :absent
  def self.inherited(child) = puts("inherited")
  def self.const_missing(name) = name
end

class Pair
  def to_ary = [1, 2]
end

class Text
  def to_str = "to_str"
end

class Sink
  def write(*parts) = STDOUT.write("<", *parts)
end

module Hooks
  def self.included(_) = puts("included")
  def self.extended(_) = puts("extended")
  def self.prepended(_) = puts("prepended")
end

x = Chameleon.new
p x, "#{x}", "a" + Text.new, [4, 5, 6].first(x), Float(x), {**x}, [*x], File.basename(x), 1 + x, x.clamp(x, x).equal?(x), x.sum
p({x => 1}[Chameleon.new], (case 1 when x then :matched end), x.absent, x.respond_to?(:absent), Chameleon::Nowhere, [[Pair.new]].flatten)
x.dup
Class.new(Chameleon) { include Hooks; extend Hooks; prepend Hooks }
begin
  raise x
rescue ArgumentError => error
  p error.message
end
$stdout = Sink.new
print "through write\n"
$stdout = STDOUT

class Visitor
  def on_number = helper
  def on_text = to_enum(__method__).class
  def helper = :number
end
p %w[number text].map { |kind| Visitor.new.send("on_#{kind}") }
