$loaded = []
$LOAD_PATH.unshift(File.expand_path("library", __dir__))
p require("first"), require("first.rb"), require_relative("library/first"), require_relative("library/nested/../first")
p require(File.join(__dir__, "library", %w[nested second].join("/"))), $loaded
p load("first.rb"), $loaded, $LOADED_FEATURES.last(2).map { |path| File.basename(path) }
p First.directory == File.join(__dir__, "library"), require_relative("library/empty"), require_relative("library/with space é")

2.times do
  require "raises"
rescue ArgumentError => e
  p e.message, File.basename(e.backtrace.first)
end

begin
  require_relative "library/absent"
rescue LoadError => e
  p File.basename(e.path)
end
require "set"
p Set[1].size, $:.equal?($LOAD_PATH), $PROGRAM_NAME == __FILE__, defined?(DATA), defined?(private_to_first)
