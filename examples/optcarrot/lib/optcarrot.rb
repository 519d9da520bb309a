module Optcarrot
  # A fault in the user's input, reported without a backtrace.
  class Error < StandardError; end
end

%w[options cartridge instructions cpu ppu sound_channels apu pads console checksums png runner].each do |name|
  require_relative name
end
