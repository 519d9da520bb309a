module Optcarrot
  # A standard controller: a shift register that is loaded while the strobe is high.
  class Pad
    BUTTONS = %i[a b select start up down left right]

    def initialize
      @held = @register = 0
      @strobe = false
    end

    def hold(buttons)
      @held = buttons.inject(0) { |bits, button| bits | 1 << BUTTONS.index(button) }
    end

    def strobe=(high)
      @register = @held if @strobe || high
      @strobe = high
    end

    # After the eighth button a pad answers 1.
    def shift
      return @held[0] if @strobe

      bit = @register[0]
      @register = @register >> 1 | 0x80
      bit
    end
  end

  # The two controller ports.
  class Pads
    def initialize(cpu)
      @pads = [Pad.new, Pad.new]
      cpu.map([0x4016, 0x4017], read: method(:read))
      cpu.map([0x4016], write: method(:write))
    end

    def [](port)
      @pads[port]
    end

    private

    def read(address)
      0x40 | @pads[address[0]].shift
    end

    def write(_address, value)
      @pads.each { |pad| pad.strobe = value[0] == 1 }
    end
  end
end
