# coding: utf-8
# frozen_string_literal: true

=begin
Saved with a byte order mark and CRLF.
=end
Été = "two
lines"
p Été, Été.frozen?, "#{1}".frozen?, defined?(Été), __LINE__
p 1 + \
  2, <<~TEXT
  here
TEXT
p Array.new(2) { "same" }.uniq(&:object_id).size
ok = true
  && false
p ok, DATA.gets, DATA.read
__END__
first
last