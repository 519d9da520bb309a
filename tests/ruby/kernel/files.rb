require "stringio"
require "tmpdir"

def failure
  yield
rescue StandardError, LoadError => e
  p [e.class, e.message]
end

p %w[/a/b.rb a/ / .a.rb a.].map { |f| [File.dirname(f), File.basename(f, ".*"), File.extname(f)] }
p File.join("a/", "/b", ["c", ""]), File.expand_path("../x/./y//", "/a/b"), File.split("a/b")
p File.fnmatch?("**/*.rb", "a/b/c.rb", File::FNM_PATHNAME), File.fnmatch?("*", ".a")

Dir.mktmpdir do |dir|
  Dir.chdir(dir) do
    p File.write("a.txt", "one\r\ntwo\n\n\nthré"), File.write("a.txt", "e", mode: "a"), File.size("a.txt")
    p File.readlines("a.txt", chomp: true), File.readlines("a.txt", ""), File.read("a.txt", 3, 5)
    p File.foreach("a.txt").first, File.binread("a.txt").bytesize
    File.open("a.txt", "r+") do |f|
      p f.gets(2), f.getc, f.pos
      f.write("!")
      f.rewind
      f.ungetc(f.getc * 2)
      p f.gets, f.lineno, f.seek(-3, IO::SEEK_END), f.gets(1), f.read, f.read, f.read(1), f.eof?
      failure { f.readline }
    end
    kept = nil
    File.open("b.txt", "w") { |f| kept = f; f.puts(1, [2, [nil]], "3\n"); break }
    p kept.closed?, kept.close, File.read("b.txt")
    failure { kept << 1 }
    failure { File.read("none") }
    failure { File.open("b.txt", "wx") }
    failure { File.open("b.txt") { |f| f.write("x") } }
    Dir.mkdir("d")
    File.rename("b.txt", "d/b.txt")
    p Dir["**/*.txt"], Dir.glob("{d/*,a*}"), Dir.glob("*", base: "d"), Dir.children(".").sort
    p File.directory?("d"), File.file?("d"), File.exist?("b.txt"), File.stat("d/b.txt").size
  end
end

puts "before the child"
p system("echo child; exit 3"), $?.exitstatus, `echo quoted`, system({ "X" => "y" }, "echo $X")
p IO.popen("cat", "r+") { |io| io.puts("round"); io.close_write; io.read }
IO.pipe { |r, w| p IO.select([r], nil, nil, 0); w << "ab"; p r.readpartial(9) }

ENV["KERNEL_TEST"] = "1"
p ENV["KERNEL_TEST"], ENV.to_h["KERNEL_TEST"], ENV.delete("KERNEL_TEST"), ENV.fetch("KERNEL_TEST", :none)
failure { ENV.fetch("KERNEL_TEST") }
failure { require "no/such/library" }
p Process.clock_gettime(Process::CLOCK_MONOTONIC).class, Process.clock_gettime(Process::CLOCK_REALTIME, :millisecond).class

$stdout = $stderr = captured = StringIO.new
puts [], [[]], nil
print 1, :a
printf("%03d", 7)
putc "xy"
warn "careful", ["twice"]
begin
  abort "stop"
rescue SystemExit => e
  p e.status, e.message
end
$stdout, $stderr = STDOUT, STDERR
p captured.string, __FILE__ == $0, require("stringio")

Point = Struct.new(:x, :y)
pp [1, { a: 2, "b" => "c\nd" }], Point.new("x" * 50, ["y" * 40, "z" * 40])
pp({ name: "n" * 70, list: (1..30).to_a.each_slice(15).to_a, deep: { key: ["k" * 38, "l" * 38] } })

at_exit { puts "last" }
at_exit { at_exit { puts "added late" }; puts "first" }
exit
