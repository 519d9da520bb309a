# Says which of some gems' features this build has.
features = %w[CMath Regexp Socket].to_h { |name| [name, Object.const_defined?(name)] }
features["eval"] = begin
  eval("6 * 7") == 42
rescue NotImplementedError
  false
end
features.each { |name, present| puts "#{name}: #{present}" }
