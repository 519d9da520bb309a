module Optcarrot
  # The NTSC console. The CPU leads; the PPU and APU catch up with it.
  class Console
    attr_reader :pads

    def initialize(cartridge)
      @cpu = CPU.new
      @ppu = PPU.new(@cpu, cartridge)
      @apu = APU.new(@cpu)
      @pads = Pads.new(@cpu)
      cartridge.connect(@cpu)
      [@cpu, @ppu, @apu].each(&:reset)
    end

    def pixels = @ppu.pixels
    def samples = @apu.samples

    # Runs to the start of the next vertical blanking.
    def run_frame
      @ppu.start_frame
      @apu.start_frame
      until @ppu.frame_ready?
        @cpu.run_until([[@ppu.next_event, @apu.next_event].min, @cpu.cycle + 1].max)
        @apu.catch_up
        @ppu.catch_up if @cpu.cycle >= @ppu.next_event
      end
    end
  end
end
