# A headless NES emulator. See README.md.
require_relative "lib/optcarrot"

begin
  options = Optcarrot::Options.new(ARGV)
  if options.help
    puts Optcarrot::Options::USAGE
  elsif options.rom
    Optcarrot::Runner.new(Optcarrot::Cartridge.load(options.rom), options).run
  else
    require_relative "demo_rom"
    Optcarrot::Runner.new(Optcarrot::Cartridge.new(DEMO_ROM, "demo"), options).run
  end
rescue Optcarrot::Error => e
  $stderr.puts "optcarrot: #{e.message}"
  exit 1
end
