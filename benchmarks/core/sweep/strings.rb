[20, 20_000].each do |n|
  s = "Hello, brave World!\n" * (n / 20)
  u = "Héllo, bräve Wörld!\n" * (n / 20)
  same = s.chars.join
  padded = "  #{s}  "
  buffer = s.dup

  time("String#+", n) { s + s }
  time("String#*", n) { "ab" * n }
  time("String#<<", n) { (n / 2).times.with_object(+"") { |_, made| made << "ab" } }
  time("String interpolation", n) { "<#{s}> #{n} #{:name}" }
  time("String#==", n) { s == same }
  time("String#<=>", n) { s <=> same }
  time("String#casecmp?", n) { s.casecmp?(same) }
  time("String#hash", n) { s.hash }
  time("String#dup", n) { s.dup }
  time("String#size UTF-8", n) { (u + "").size }
  time("String#[]", n) { s[n / 2] }
  time("String#[] UTF-8", n) { u[n / 2] + u[n / 4] }
  time("String#[] span", n) { s[3, n / 2] }
  time("String#[] range UTF-8", n) { u[3..-3] }
  time("String#[]=", n) { buffer[n / 2] = "x" }
  time("String#insert slice!", n) { buffer.insert(5, "xy").slice!(5, 2) }
  time("String#byteslice", n) { s.byteslice(3, 8) }
  time("String#include?", n) { s.include?("worlds") }
  time("String#index", n) { s.index("!", n - 10) }
  time("String#index UTF-8", n) { u.index("!", n - 10) }
  time("String#rindex", n) { s.rindex("Help") }
  time("String#start_with?", n) { s.start_with?("Hello") }
  time("String#end_with?", n) { s.end_with?("!\n") }
  time("String#delete_prefix", n) { s.delete_prefix("Hello") }
  time("String#upcase", n) { s.upcase }
  time("String#downcase UTF-8", n) { u.downcase }
  time("String#capitalize", n) { s.capitalize }
  time("String#swapcase", n) { s.swapcase }
  time("String#strip", n) { padded.strip }
  time("String#chomp", n) { s.chomp }
  time("String#ljust", n) { s.ljust(2 * n) }
  time("String#center", n) { s.center(2 * n, "*") }
  time("String#reverse", n) { s.reverse }
  time("String#reverse UTF-8", n) { u.reverse }
  time("String#split", n) { s.split }
  time("String#split String", n) { s.split(", ") }
  time("String#partition", n) { s.partition(",") }
  time("String#lines", n) { s.lines }
  time("String#chars", n) { s.chars }
  time("String#chars UTF-8", n) { u.chars }
  time("String#bytes", n) { s.bytes }
  time("String#each_char", n) { s.each_char { |char| char } }
  time("String#each_byte", n) { s.each_byte { |byte| byte } }
  time("String#each_line", n) { s.each_line { |line| line } }
  time("String#count", n) { s.count("aeiou") }
  time("String#count one", n) { s.count("\n") }
  time("String#tr", n) { s.tr("a-y", "b-z") }
  time("String#tr UTF-8", n) { u.tr("äö", "ao") }
  time("String#delete", n) { s.delete("l") }
  time("String#squeeze", n) { s.squeeze }
  time("String#sub", n) { s.sub("brave", "new") }
  time("String#gsub String", n) { s.gsub("l", "L") }
  time("String#gsub Regexp", n) { s.gsub(/[aeiou]/, "*") }
  time("String#scan", n) { s.scan(/\w+/) }
  time("String#match?", n) { s.match?(/\d/) }
  time("String#inspect", n) { u.inspect }
  time("String#unpack", n) { s.unpack("N*") }
  time("String#sum", n) { s.sum }
  time("String#to_sym", n) { s.to_sym }
  time("String#succ", n) { s.succ }
  time("String#valid_encoding?", n) { u.b.force_encoding("UTF-8").valid_encoding? }
end
