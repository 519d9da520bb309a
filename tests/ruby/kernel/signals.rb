# A child gets a signal once it has said that it is ready. What it had buffered must still arrive.
def signal_child(name)
  reader, writer = IO.pipe
  ready, announce = IO.pipe
  pid = fork do
    $stderr = File.open(File::NULL, "w")
    writer.sync = false
    at_exit { writer.puts "at_exit" }
    writer.puts "buffered"
    yield writer, -> { announce.close }
  end
  [writer, announce].each(&:close)
  ready.read
  system("kill -#{name} #{pid}")
  p [name, reader.read.split, Process.wait2(pid).last.then { _1.termsig || _1.exitstatus }]
end

signal_child("TERM") do |out, ready|
  ready.call
  sleep
ensure
  out.puts "ensure"
end

signal_child("TERM") do |out, ready|
  silent, _open = IO.pipe
  ready.call
  silent.gets
rescue SignalException => e
  out.puts e.message, e.signo
  exit 3
end

signal_child("TERM") do |_out, ready|
  ready.call
  loop { $stderr.puts "busy" }
end

def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)

signal_child("TERM") do |out, ready|
  Fiber.new do
    ready.call
    fib(90)
  end.resume
ensure
  out.puts fib(10)
end
