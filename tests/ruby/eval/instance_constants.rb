class Receiver
  PLACE = :receiver
  @@shared = :receiver
end

class Heir < Receiver; end

class Caller
  PLACE = :caller
  OWN = :own
  @@shared = :caller

  def ask(object, code) = object.instance_eval(code)
end

special = Receiver.new
special.singleton_class.const_set(:PLACE, :singleton)
p([special, Receiver.new, Heir.new].map { |object| Caller.new.ask(object, "PLACE") })
p Caller.new.ask(Receiver.new, "[OWN, @@shared]")
