require "mruby/test"

test "sums a text given in parts" do
  assert_equal 0x11E60398, Adler32.of("Wiki", "pedia")
end

test "raises from C" do
  assert_raises(TypeError) { Adler32.of(1) }
end
