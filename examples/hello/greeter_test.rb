require "greeter"
require "mruby/test"

test "capitalises the name" do
  assert_equal "Hi, Matz!", Greeter.new("Hi").greet("matz")
end

test "refuses an empty name" do
  error = assert_raises(ArgumentError) { Greeter.new("Hi").greet("") }
  assert_equal "a name is needed", error.message
end
