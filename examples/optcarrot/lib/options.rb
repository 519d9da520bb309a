module Optcarrot
  # The command line.
  class Options
    USAGE = <<~TEXT
      Usage: optcarrot [OPTION]... [ROM]

      Runs an NROM cartridge, or the built-in demo, with no window.

        --frames N             run N frames (default 180)
        --benchmark            leave the warm-up out of fps: time only the second half
        --screenshot FILE.png  save the last frame
        --hashes               print a CRC-32 of each frame's picture and sound, and no fps
        --press BUTTON@FRAME   hold a button of pad 1 for 5 frames; may be repeated
        --help                 print this text
    TEXT

    DEFAULTS = { frames: 180, benchmark: false, screenshot: nil, hashes: false, help: false, rom: nil }

    DEFAULTS.each_key { |name| attr_reader name }
    attr_reader :presses

    def initialize(argv)
      DEFAULTS.each { |name, value| instance_variable_set(:"@#{name}", value) }
      @presses = []
      @words = argv.dup
      parse(@words.shift) until @words.empty?
    end

    private

    def parse(word)
      case word
      when "--benchmark" then @benchmark = true
      when "--hashes" then @hashes = true
      when "--help", "-h" then @help = true
      when "--frames" then @frames = frame_number(value_of(word), word)
      when "--screenshot" then @screenshot = value_of(word)
      when "--press" then @presses << press(value_of(word))
      else
        raise Error, "unknown option #{word} (try --help)" if word.start_with?("-")
        raise Error, "more than one ROM: #{@rom} and #{word}" if @rom

        @rom = word
      end
    end

    def value_of(option)
      @words.shift or raise Error, "#{option} needs a value"
    end

    def frame_number(text, option)
      number = text.to_i
      raise Error, "#{option} needs a frame number from 1 up, not #{text.inspect}" unless number > 0 && number.to_s == text

      number
    end

    def press(text)
      name, _, frame = text.partition("@")
      unless Pad::BUTTONS.include?(name.to_sym)
        raise Error, "--press knows the buttons #{Pad::BUTTONS.join(", ")}, not #{name.inspect}"
      end

      [name.to_sym, frame_number(frame, "--press")]
    end
  end
end
