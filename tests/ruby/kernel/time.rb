ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
t = Time.utc(2024, "feb", 29, 23, 5, 7.25r)
p t, t.to_s, t.to_a, t.to_r, t.getlocal, t.getlocal("+09:30").iso8601(3), t + 86_400 * 20, t - 0.5
p (t + 86_400 * 20).localtime.zone, t - Time.utc(2024), t.round, t.ceil(1), t.floor, t <=> t + 1, t == t.getlocal
p Time.new(1969, 12, 31, 19).to_i, Time.at(-1.5).nsec, Time.at(1, 5, :millisecond, in: "Z"), { t => 1 }[t.dup]
puts t.strftime("%Y %C %y %m %-m %_m %B %^b %d %e %j %H %k %I %l %P %p %#p %M %S %L %6N %z %:z %Z %A %a %u %w")
puts t.strftime("%G %V %U %W %s %% %c|%D|%F|%T|%R|%r|%v|%10A|%010d|%Q")
[-> { Time.utc(2024, 13) }, -> { t + t }, -> { Time.at("1") }, -> { Time.at(Float::NAN) }].each do |bad|
  bad.call
rescue StandardError => e
  p e.class
end
