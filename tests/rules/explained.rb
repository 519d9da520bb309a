ARGV.each { |name| 10.times { Object.const_get(name).unforeseen } }
