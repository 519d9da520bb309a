module Optcarrot
  # Runs a cartridge as the options ask, and prints the results.
  class Runner
    PRESS_FRAMES = 5

    def initialize(cartridge, options)
      @console = Console.new(cartridge)
      @options = options
    end

    def run
      warm_up = @options.benchmark ? @options.frames / 2 : 0
      1.upto(warm_up) { |frame| run_frame(frame) }
      started = now
      (warm_up + 1).upto(@options.frames) { |frame| run_frame(frame) }
      fps = (@options.frames - warm_up) / (now - started)

      save_screenshot(@options.screenshot) if @options.screenshot
      puts format("fps: %.2f", fps) unless @options.hashes
      puts "checksum: #{picture.sum}"
    end

    private

    def run_frame(frame)
      held = @options.presses.select { |_, first| frame.between?(first, first + PRESS_FRAMES - 1) }
      @console.pads[0].hold(held.map(&:first))
      @console.run_frame
      return unless @options.hashes

      puts format("frame %d: picture %08x, sound %08x", frame, Checksums.crc32(picture), Checksums.crc32(sound))
    end

    def picture = @console.pixels.pack("C*")
    def sound = @console.samples.pack("v*")
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    def save_screenshot(path)
      image = PNG.encode(@console.pixels, PPU::WIDTH)
      File.open(path, "wb") { |file| file.write(image) }
    rescue SystemCallError => e
      raise Error, "cannot write #{path}: #{e.message}"
    end
  end
end
