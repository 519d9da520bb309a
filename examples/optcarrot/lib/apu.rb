module Optcarrot
  # The sound processor: five channels, the frame sequencer that shapes them, and the mixer.
  class APU
    CPU_RATE = 1_789_773
    SAMPLE_RATE = 44_100
    FRAME_IRQ_LINE = 1

    CHANNEL_REGISTERS = %i[write_control write_extra write_period write_length]

    # The four-step and five-step sequences: CPU cycles to wait, then the message to send.
    SEQUENCES = [
      [[7457, :quarter_frame], [7456, :half_frame], [7458, :quarter_frame], [7459, :last_half_frame]],
      [[7457, :quarter_frame], [7456, :half_frame], [7458, :quarter_frame], [14_911, :half_frame]],
    ]

    # The mixer is not linear. These give 16-bit levels for the two groups of channels.
    PULSE_MIX, OTHER_MIX = [[30, 95.52, 8128.0], [202, 163.67, 24_329.0]].map do |loudest, gain, resistance|
      (0..loudest).map { |level| level == 0 ? 0 : (32_767 * gain / (resistance / level + 100)).floor }
    end

    # This frame's samples.
    attr_reader :samples

    def initialize(cpu)
      @cpu = cpu
      @samples = []
      cpu.map(0x4000..0x4013, write: method(:write_channel))
      cpu.map([0x4015], read: method(:read_status), write: method(:write_status))
      cpu.map([0x4017], write: method(:write_sequencer))
    end

    def reset
      @channels = [Sound::Pulse.new(1), Sound::Pulse.new(0), Sound::Triangle.new, Sound::Noise.new,
                   Sound::DeltaModulation.new(@cpu)]
      @pulse1, @pulse2, @triangle, @noise, @delta = @channels
      @cycle = @sample_count = @next_sample = 0
      @irq_inhibited = false
      start_sequence(0)
    end

    def start_frame
      @samples.clear
    end

    # The next CPU cycle at which an interrupt may be raised.
    def next_event
      cycles = @delta.cycles_to_interrupt
      cycles ? [@cycle + cycles, @next_step].min : @next_step
    end

    def catch_up
      now = @cpu.cycle
      while @cycle < now
        stop = [now, @next_sample, @next_step].min
        @channels.each { |channel| channel.advance(stop - @cycle) }
        @cycle = stop
        step_sequence if stop == @next_step
        mix if stop == @next_sample
      end
    end

    private

    def write_channel(address, value)
      catch_up
      @channels[address >> 2 & 7].send(CHANNEL_REGISTERS[address & 3], value)
      @cpu.reschedule if address == 0x4010
    end

    def write_status(_address, value)
      catch_up
      @channels.each_with_index { |channel, bit| channel.enabled = value[bit] == 1 }
      @cpu.reschedule
    end

    def read_status(_address)
      catch_up
      flags = @channels.map(&:playing?) + [false, @cpu.irq?(FRAME_IRQ_LINE), @cpu.irq?(Sound::DeltaModulation::IRQ_LINE)]
      @cpu.set_irq(FRAME_IRQ_LINE, false)
      flags.each_with_index.sum { |set, bit| set ? 1 << bit : 0 }
    end

    def write_sequencer(_address, value)
      catch_up
      @irq_inhibited = value[6] == 1
      @cpu.set_irq(FRAME_IRQ_LINE, false) if @irq_inhibited
      start_sequence(value[7])
      half_frame if value[7] == 1
      @cpu.reschedule
    end

    def start_sequence(mode)
      @steps = SEQUENCES[mode].dup
      @next_step = @cycle + @steps.first.first
    end

    def step_sequence
      send(@steps.first.last)
      @next_step += @steps.rotate!.first.first
    end

    def quarter_frame
      @channels.each(&:quarter_frame)
    end

    def half_frame
      quarter_frame
      @channels.each(&:half_frame)
    end

    def last_half_frame
      half_frame
      @cpu.set_irq(FRAME_IRQ_LINE, true) unless @irq_inhibited
    end

    def mix
      @samples << PULSE_MIX[@pulse1.level + @pulse2.level] + OTHER_MIX[3 * @triangle.level + 2 * @noise.level + @delta.level]
      @sample_count += 1
      @next_sample = @sample_count * CPU_RATE / SAMPLE_RATE
    end
  end
end
