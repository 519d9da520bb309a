def scope(a)
  b = 2
  [1].each { |c| return binding }
end
place = scope(1)
p place.local_variables, place.eval("a + b + c"), place.receiver
place.eval("fresh = 5; b += fresh")
place.local_variable_set(:other, 6)
p eval("[b, fresh, other]", place), place.dup.tap { |copy| copy.eval("only = 1") }.local_variable_defined?(:fresh)
p place.local_variable_defined?(:only)
300.times { |i| place.eval("v#{i} = #{i}") }
p place.eval("-> { v0 + v299 + a }").call

count = 0
eval("count += 1; hidden = 1")
p count, defined?(hidden), proc {}.binding.local_variable_get(:count)

class Box
  SIZE = 3
  class_eval "def size = SIZE + #{SIZE}; private; def secret = 1", "box.rb", 10
  def run(code) = eval(code)
end
p Box.new.size, Box.instance_method(:size).source_location, Box.private_method_defined?(:secret)
p Box.new.run("[__method__, SIZE, secret, Module.nesting]"), Box.new.instance_eval("def own = 7; own + count")
p eval("[__FILE__, __LINE__]", nil, "given.rb", 4), 5.instance_eval("self + count")
begin
  eval("1 +")
rescue SyntaxError => e
  p e.class
end
