def failure
  yield
rescue StandardError => e
  e.class
end

class Vault
  SECRET = 1
  class Inner; end
  private_constant :SECRET, :Inner
end
p Vault.const_get(:SECRET), failure { Object.const_get("Vault::SECRET") }, Vault.const_defined?(:SECRET), failure { Vault::SECRET }
begin
  class Vault::Inner; end
rescue NameError => e
  p e.message
end
class Vault
  class Inner; end
end

module Watched
  def self.const_added(name) = p([:const_added, name])

  class Parent
    def self.inherited(child) = p([:inherited, child])
  end

  class Child < Parent; end
end

class Old
  p attr(:a, true), attr(:b, false), attr(:c, :d)
end

begin
  raise "x"
rescue RuntimeError
  $@ = ["elsewhere"]
  p $!.backtrace
end
