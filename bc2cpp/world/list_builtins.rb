# Prints builtins.txt: for each class of a fresh interpreter its superclass and modules (<),
# its own instance methods (#) and its singleton methods (.).

# Reflection does not list the internal methods.
INTERNAL = Symbol.all_symbols.select { |name| name.start_with?("__") }

own_methods = lambda do |mod|
  internal = INTERNAL.select { |name| mod.method_defined?(name, false) || mod.private_method_defined?(name, false) }
  (mod.instance_methods(false) + mod.private_instance_methods(false) + internal).map(&:to_s).uniq.sort
end

modules = []
ObjectSpace.each_object(Module) { |mod| modules << mod if !mod.singleton_class? && mod.name }
modules.reject { |mod| mod.name.start_with?("Errno::") }.sort_by(&:name).each do |mod|
  parent = mod.is_a?(Class) ? mod.superclass : nil
  included = mod.ancestors - (parent ? parent.ancestors : []) - [mod]
  puts [mod.name, "<", parent ? parent.name : "-", *included.reverse.map(&:name)].join(" ")
  { "#" => own_methods[mod], "." => own_methods[mod.singleton_class] }.each do |mark, names|
    names.each_slice(12) { |some| puts [mod.name, mark, *some].join(" ") }
  end
end
