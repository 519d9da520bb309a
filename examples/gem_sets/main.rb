# Says which of some gems' features this build has.
features = { "Math" => Object.const_defined?(:Math) }
features["eval"] = begin
  eval("6 * 7") == 42
rescue NoMethodError, NotImplementedError
  false
end
features.each { |name, present| puts "#{name}: #{present}" }
