module Optcarrot
  # The APU's five channels. Each takes writes to its four registers, is advanced by a number of
  # CPU cycles, and has an output level.
  module Sound
    # A volume that is constant, or decays once a quarter frame.
    class Envelope
      def initialize
        @period = @divider = @decay = 0
        @constant = @looping = @restarting = false
      end

      def write(bits)
        @period, @constant, @looping = bits & 15, bits[4] == 1, bits[5] == 1
      end

      def restart
        @restarting = true
      end

      def clock
        if @restarting
          @restarting, @decay, @divider = false, 15, @period
        elsif (@divider -= 1) < 0
          @divider = @period
          @decay = (@decay - 1) & 15 if @decay > 0 || @looping
        end
      end

      def volume
        @constant ? @period : @decay
      end
    end

    # What all channels share: a timer that divides the CPU's clock.
    class Channel
      def initialize
        @timer = 0
      end

      def quarter_frame; end
      def half_frame; end

      private

      # Runs the timer, and returns how many times it expired.
      def expiries(cycles, period)
        @timer -= cycles
        return 0 if @timer > 0

        count = -@timer / period + 1
        @timer += count * period
        count
      end
    end

    # A channel that a length counter silences.
    class Note < Channel
      LENGTHS = [
        10, 254, 20, 2, 40, 4, 80, 6, 160, 8, 60, 10, 14, 12, 26, 14,
        12, 16, 24, 18, 48, 20, 96, 22, 192, 24, 72, 26, 16, 28, 32, 30,
      ]

      def initialize
        super
        @length = @period = @step = 0
        @enabled = @held = false
      end

      def enabled=(enabled)
        @enabled = enabled
        @length = 0 unless enabled
      end

      def playing?
        @length > 0
      end

      def half_frame
        @length -= 1 if playing? && !@held
      end

      def write_period(bits)
        @period = @period & 0x700 | bits
      end

      def write_length(bits)
        @period = (bits & 7) << 8 | @period & 0xff
        @length = LENGTHS[bits >> 3] if @enabled
      end

      def write_extra(_bits); end
    end

    # A note whose volume comes from an envelope.
    class ShapedNote < Note
      def initialize
        super
        @envelope = Envelope.new
      end

      def write_control(bits)
        @held = bits[5] == 1
        @envelope.write(bits)
      end

      def write_length(bits)
        super
        @envelope.restart
      end

      def quarter_frame
        @envelope.clock
      end
    end

    # A square wave with four duty cycles and a pitch sweep.
    class Pulse < ShapedNote
      DUTIES = [0b00000010, 0b00000110, 0b00011110, 0b11111001]

      # The first pulse channel sweeps down by one more than the second.
      def initialize(sweep_bias)
        super()
        @sweep_bias = sweep_bias
        @duty = DUTIES[0]
        @sweep_divider = 0
        write_extra(0)
      end

      def write_control(bits)
        super
        @duty = DUTIES[bits >> 6]
      end

      def write_extra(bits)
        @sweep_period, @sweep_shift = bits >> 4 & 7, bits & 7
        @sweeping = bits[7] == 1 && @sweep_shift > 0
        @sweep_negated = bits[3] == 1
        @sweep_restarting = true
      end

      def write_length(bits)
        super
        @step = 0
      end

      def half_frame
        super
        @period = swept_period if @sweep_divider == 0 && @sweeping && in_range?
        @sweep_divider = @sweep_divider == 0 || @sweep_restarting ? @sweep_period : @sweep_divider - 1
        @sweep_restarting = false
      end

      def advance(cycles)
        @step = (@step + expiries(cycles, (@period + 1) * 2)) & 7
      end

      def level
        playing? && in_range? ? @duty[@step] * @envelope.volume : 0
      end

      private

      def swept_period
        change = @period >> @sweep_shift
        @sweep_negated ? @period - change - @sweep_bias : @period + change
      end

      def in_range?
        @period >= 8 && swept_period <= 0x7ff
      end
    end

    # A 32-step triangle wave, gated by a second, finer counter.
    class Triangle < Note
      LEVELS = 15.downto(0).to_a + (0..15).to_a

      def initialize
        super
        @linear_counter = @linear_length = 0
        @reloading = false
      end

      def write_control(bits)
        @held, @linear_length = bits[7] == 1, bits & 0x7f
      end

      def write_length(bits)
        super
        @reloading = true
      end

      def quarter_frame
        if @reloading
          @linear_counter, @reloading = @linear_length, @held
        elsif @linear_counter > 0
          @linear_counter -= 1
        end
      end

      # The two shortest periods are ultrasonic, and would only alias.
      def advance(cycles)
        steps = expiries(cycles, @period + 1)
        @step = (@step + steps) & 31 if playing? && @linear_counter > 0 && @period >= 2
      end

      def level
        LEVELS[@step]
      end
    end

    # A 15-bit linear feedback shift register.
    class Noise < ShapedNote
      PERIODS = [4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068]

      def initialize
        super
        @register = 1
        write_period(0)
      end

      def write_period(bits)
        @rate, @tap = PERIODS[bits & 15], bits[7] == 1 ? 6 : 1
      end

      def advance(cycles)
        expiries(cycles, @rate).times { @register = @register >> 1 | (@register[0] ^ @register[@tap]) << 14 }
      end

      def level
        playing? && @register[0] == 0 ? @envelope.volume : 0
      end
    end

    # Plays one-bit deltas that it reads from the cartridge.
    class DeltaModulation < Channel
      PERIODS = [428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54]
      IRQ_LINE = 2

      attr_reader :level

      def initialize(cpu)
        super()
        @cpu = cpu
        @period = PERIODS[0]
        @start = @address = 0xc000
        @size = 1
        @level = @bytes_left = 0
        @bits_left = 8
        @buffer = @bits = nil
        @irq_enabled = @looping = false
      end

      def write_control(bits)
        @irq_enabled, @looping, @period = bits[7] == 1, bits[6] == 1, PERIODS[bits & 15]
        @cpu.set_irq(IRQ_LINE, false) unless @irq_enabled
      end

      def write_extra(bits) = @level = bits & 0x7f
      def write_period(bits) = @start = 0xc000 | bits << 6
      def write_length(bits) = @size = bits << 4 | 1

      def enabled=(enabled)
        @cpu.set_irq(IRQ_LINE, false)
        if !enabled
          @bytes_left = 0
        elsif !playing?
          rewind
          fill_buffer
        end
      end

      def playing?
        @bytes_left > 0
      end

      # Cycles until the next read that may raise an interrupt, or nil if none can.
      def cycles_to_interrupt
        @timer + (@bits_left - 1) * @period if @irq_enabled && playing?
      end

      def advance(cycles)
        expiries(cycles, @period).times { play_bit }
      end

      private

      def play_bit
        if @bits
          moved = @level + @bits[8 - @bits_left] * 4 - 2
          @level = moved if moved.between?(0, 127)
        end
        return if (@bits_left -= 1) > 0

        @bits, @buffer, @bits_left = @buffer, nil, 8
        fill_buffer
      end

      def rewind
        @address, @bytes_left = @start, @size
      end

      def fill_buffer
        return if @buffer || !playing?

        @buffer = @cpu.peek(@address)
        @address = (@address + 1) & 0xffff | 0x8000
        return if (@bytes_left -= 1) > 0

        if @looping
          rewind
        elsif @irq_enabled
          @cpu.set_irq(IRQ_LINE, true)
        end
      end
    end
  end
end
