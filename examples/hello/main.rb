require "greeter"

# Bazel starts a program in its runfiles, where data has its path in the workspace.
greeter = Greeter.new(File.read("examples/hello/greeting.txt").chomp)
ARGV.each { |name| puts greeter.greet(name) }
