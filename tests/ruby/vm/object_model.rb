def without_addresses(text) = text.split(":0x").each_with_index.map { |part, i| i.zero? ? part : part[16..] }.join

def attempt
  p yield
rescue Exception => e
  puts "#{e.class}: #{without_addresses(e.message)}"
end

class Account
  LIMIT = 5
  private_constant :LIMIT
  def initialize(cents) = @cents = cents
  def richer?(other) = cents > other.cents
  def peek(other) = other.secret
  def rename = self.name = "own"
  def self.build = new(LIMIT)
  private_class_method :new

  protected

  attr_reader :cents

  private

  attr_writer :name
  def secret = :hidden
  define_method(:made) { :made }
end
account = Account.build
attempt { [account.richer?(Account.build), account.rename, account.send(:made)] }
attempt { account.cents }
attempt { account.peek(account) }
attempt { account.public_send(:cents) }
attempt { [account].map(&:secret) }
attempt { Account.new(1) }
attempt { Account::LIMIT }
attempt { [Account.private_instance_methods(false).sort, Account.protected_instance_methods, Account.constants] }
attempt { Class.new(Account) { public :secret }.build.secret }
attempt { [nil.respond_to?(:attempt), nil.respond_to?(:attempt, true)] }
attempt { nil.missing }

module Tools
  module_function

  def double(x) = x * 2
end
attempt { [Tools.double(2), Tools.private_instance_methods(false)] }

module Loud
  def greet = "#{super}!"
end
module Polite
  def greet = "please #{defined?(super) ? super : "?"}"
end
class Base
  def greet = "hi"
end
class Derived < Base
  include Polite
  prepend Loud
  def greet = super.upcase
end
attempt { [Derived.new.greet, Derived.ancestors.take(4), Derived.instance_method(:greet).owner] }
Base.prepend(Polite)
attempt { [Derived.new.greet, Derived.ancestors.take(5)] }
Polite.include(late = Module.new { def late = :late })
attempt { [Derived.new.late, Derived < late, Base <=> Derived, Base < String, Base.subclasses] }
attempt { Polite.include(Polite) }
attempt { Derived.dup.new.greet }

class Watched
  EVENTS = []
  %i[inherited method_added method_removed method_undefined singleton_method_added const_added].each do |hook|
    define_singleton_method(hook) { |what| EVENTS << [hook, what] }
  end
  EVENTS.clear
  def one = 1
  alias two one
  remove_method :one
  undef two
  def self.three = 3
  def self.const_missing(name) = name
  FOUR = 4
end
class Watcher < Watched; end
p Watched::EVENTS, Watched::Absent

X = :top
class Outer
  X = :outer
  @@count = 1
  class << self
    def bump = @@count += 1
  end
end
class Inner < Outer
  def x = X
  Nested = Module.new
  def self.nesting = Module.nesting
end
attempt { [Inner.new.x, Inner.bump, Inner.class_variable_get(:@@count), Inner::Nested, Inner.nesting] }
attempt { [Object.const_get("Inner::X"), Inner.const_defined?(:X, false), Inner.class_eval { X }] }
attempt { Inner::String }
attempt { class Inner < Base; end }

class Ghost
  def method_missing(name, *rest, **options) = name.start_with?("get_") ? [name, rest, options] : super
  def respond_to_missing?(name, _private = false) = name.start_with?("get_")
end
attempt { [Ghost.new.get_a(k: 1), Ghost.new.method(:get_b).call(2), [Ghost.new].flatten.size] }
attempt { Ghost.new.other }

class Point
  attr_accessor :x, :me
  def initialize_copy(other) = @x = other.x + 1
end
point = Point.new
point.x = 1
point.me = point
def point.only = :mine
point.freeze
attempt { [point.dup.x, point.dup.frozen?, point.clone.only, point.clone.frozen?, point.clone(freeze: false).frozen?] }
puts without_addresses(point.inspect)
attempt { Point.new.freeze.x = 2 }
attempt { def point.more = 1 }

def signature(a, b = 1, *c, d, e:, f: 2, **g, &h) = [a, b, c, d, e, f, g]
bound = method(:signature)
p bound.parameters, bound.arity, bound.call(1, 2, e: 3, z: 4), bound.unbind.bind(self) == bound
attempt { signature(1) }
attempt { signature(1, 2) }
attempt { ->(a: 1) {}.call(b: 1, c: 2) }
p [proc { |a, b = 1| }, proc { |*a| }, proc { |a,| }, ->(a, k: 1) {}, :x.to_proc, 1.method(:+).to_proc].map(&:arity)
p ->(a, b, c) { a + b + c }.curry[1][2, 3], (1.method(:+) >> :to_s.to_proc << ->(x) { x * 2 }).call(4)
p 5.instance_exec(k: 2) { |k:| self * k }, Point.instance_method(:x).bind_call(point)
