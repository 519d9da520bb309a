module Optcarrot
  # The 2A03's processor: a 6502 without decimal mode. Every bus access takes one cycle.
  class CPU
    DISPATCH = Instructions.table

    NMI_VECTOR = 0xfffa
    RESET_VECTOR = 0xfffc
    IRQ_VECTOR = 0xfffe
    STACK = 0x100
    BREAK_FLAG = 0x10

    attr_reader :cycle

    def initialize
      @ram = [0] * 0x800
      # One handler per address: an Array or a Method, which both answer to [].
      @fetch = [method(:read_open_bus)] * 0x10000
      @store = [method(:write_nowhere)] * 0x10000
      map(0x0000..0x07ff, read: @ram, write: @ram.method(:[]=))
      map(0x0800..0x1fff, read: method(:read_ram_mirror), write: method(:write_ram_mirror))
    end

    def map(addresses, read: nil, write: nil)
      addresses.each do |address|
        @fetch[address] = read if read
        @store[address] = write if write
      end
    end

    def reset
      @a = @x = @y = 0
      @sp = 0xfd
      @cycle = @deadline = 5
      @nmi = false
      @irq_lines = 0
      self.status = 0x04
      @pc = read_word(RESET_VECTOR)
    end

    def run_until(deadline)
      @deadline = deadline
      while @cycle < @deadline
        if @nmi
          @nmi = false
          interrupt(NMI_VECTOR)
        elsif @irq_lines != 0 && @interrupt_disable == 0
          interrupt(IRQ_VECTOR)
        end
        send(*DISPATCH[next_byte])
      end
    end

    # Ends run_until after this instruction, for a device whose next event has moved.
    def reschedule
      @deadline = @cycle
    end

    def trigger_nmi
      @nmi = true
    end

    def set_irq(line, active)
      @irq_lines = active ? @irq_lines | line : @irq_lines & ~line
    end

    def irq?(line)
      @irq_lines & line != 0
    end

    def stall(cycles)
      @cycle += cycles
    end

    # A read on behalf of a DMA unit, which accounts for its own time.
    def peek(address)
      @fetch[address][address]
    end

    private

    # The bus

    def read(address)
      @cycle += 1
      @fetch[address][address]
    end

    def write(address, value)
      @cycle += 1
      @store[address][address, value]
    end

    def idle
      @cycle += 1
    end

    def read_open_bus(address) = address >> 8
    def write_nowhere(_address, _value) = nil
    def read_ram_mirror(address) = @ram[address & 0x7ff]

    def write_ram_mirror(address, value)
      @ram[address & 0x7ff] = value
    end

    def read_word(address)
      read(address) | read(address + 1) << 8
    end

    # The processor does not carry into the high byte when it reads a pointer.
    def read_pointer(address)
      read(address) | read(address & 0xff00 | (address + 1) & 0xff) << 8
    end

    def next_byte
      value = read(@pc)
      @pc = (@pc + 1) & 0xffff
      value
    end

    def next_word
      next_byte | next_byte << 8
    end

    def push(value)
      write(STACK | @sp, value)
      @sp = (@sp - 1) & 0xff
    end

    def pull
      @sp = (@sp + 1) & 0xff
      read(STACK | @sp)
    end

    def push_word(value)
      push(value >> 8)
      push(value & 0xff)
    end

    def pull_word
      pull | pull << 8
    end

    # Flags. N and Z are kept as the last result; bit 8 sets N on its own.

    def carry_flag = @carry
    def overflow_flag = @overflow
    def zero_flag = @result & 0xff == 0 ? 1 : 0
    def negative_flag = @result[7] | @result[8]

    def status
      negative_flag << 7 | @overflow << 6 | 0x20 | @decimal << 3 | @interrupt_disable << 2 | zero_flag << 1 | @carry
    end

    def status=(bits)
      @carry, @interrupt_disable, @decimal, @overflow = bits[0], bits[2], bits[3], bits[6]
      @result = bits[7] << 8 | (bits[1] ^ 1)
    end

    # Addressing modes. Each returns the operand's address.

    def immediate(_writing)
      address = @pc
      @pc = (@pc + 1) & 0xffff
      address
    end

    def zero_page(_writing) = next_byte
    def zero_page_x(_writing) = within_zero_page(@x)
    def zero_page_y(_writing) = within_zero_page(@y)
    def absolute(_writing) = next_word
    def absolute_x(writing) = indexed(next_word, @x, writing)
    def absolute_y(writing) = indexed(next_word, @y, writing)
    def indirect_x(_writing) = read_pointer(within_zero_page(@x))
    def indirect_y(writing) = indexed(read_pointer(next_byte), @y, writing)

    def within_zero_page(index)
      idle
      (next_byte + index) & 0xff
    end

    # The high byte is corrected a cycle late, after a read from the uncorrected address.
    def indexed(base, index, writing)
      address = (base + index) & 0xffff
      read(base & 0xff00 | address & 0xff) if writing || (base ^ address)[8] == 1
      address
    end

    # Instruction shapes

    def reading(operation, mode)
      send(operation, read(send(mode, false)))
    end

    def storing(operation, mode)
      write(send(mode, true), send(operation))
    end

    def modifying(operation, mode)
      address = send(mode, true)
      value = read(address)
      write(address, value)
      write(address, send(operation, value))
    end

    def accumulating(operation)
      idle
      @a = send(operation, @a)
    end

    def branch(flag, value)
      offset = next_byte
      return unless send(flag) == value

      target = (@pc + offset - (offset[7] << 8)) & 0xffff
      @cycle += 1 + (@pc ^ target)[8]
      @pc = target
    end

    def unsupported(opcode)
      raise Error, format("the program ran opcode $%02X at $%04X, which is not emulated", opcode, (@pc - 1) & 0xffff)
    end

    # Operations that read. AND is `ana`, as `and` is a keyword.

    def lda(value) = @a = @result = value
    def ldx(value) = @x = @result = value
    def ldy(value) = @y = @result = value
    def lax(value) = @x = lda(value)
    def ora(value) = lda(@a | value)
    def ana(value) = lda(@a & value)
    def eor(value) = lda(@a ^ value)
    def sbc(value) = adc(value ^ 0xff)
    def cmp(value) = compare(@a, value)
    def cpx(value) = compare(@x, value)
    def cpy(value) = compare(@y, value)
    def anc(value) = @carry = ana(value)[7]
    def alr(value) = @a = lsr(@a & value)
    def axs(value) = @x = compare(@a & @x, value)
    def ignore(_value) = nil

    def adc(value)
      sum = @a + value + @carry
      @overflow = ((@a ^ sum) & (value ^ sum))[7]
      @carry = sum[8]
      lda(sum & 0xff)
    end

    def arr(value)
      @a = ror(@a & value)
      @carry, @overflow = @a[6], @a[6] ^ @a[5]
    end

    def bit(value)
      @overflow = value[6]
      @result = value[7] << 8 | @a & value
    end

    def compare(register, value)
      @carry = register >= value ? 1 : 0
      @result = (register - value) & 0xff
    end

    # Operations that store, or modify. Each returns the byte to write.

    def sta = @a
    def stx = @x
    def sty = @y
    def sax = @a & @x
    def asl(value) = shift_left(value, 0)
    def rol(value) = shift_left(value, @carry)
    def lsr(value) = shift_right(value, 0)
    def ror(value) = shift_right(value, @carry)
    def inc(value) = @result = (value + 1) & 0xff
    def dec(value) = @result = (value - 1) & 0xff
    def slo(value) = asl(value).tap { |result| ora(result) }
    def rla(value) = rol(value).tap { |result| ana(result) }
    def sre(value) = lsr(value).tap { |result| eor(result) }
    def rra(value) = ror(value).tap { |result| adc(result) }
    def dcp(value) = dec(value).tap { |result| cmp(result) }
    def isc(value) = inc(value).tap { |result| sbc(result) }

    def shift_left(value, incoming)
      @carry = value[7]
      @result = (value << 1 | incoming) & 0xff
    end

    def shift_right(value, incoming)
      @carry = value[0]
      @result = value >> 1 | incoming << 7
    end

    # Registers and flags. Each spends its second cycle off the bus.

    def nop = idle
    def tax = ldx(internal(@a))
    def tay = ldy(internal(@a))
    def txa = lda(internal(@x))
    def tya = lda(internal(@y))
    def tsx = ldx(internal(@sp))
    def txs = @sp = internal(@x)
    def inx = @x = inc(internal(@x))
    def iny = @y = inc(internal(@y))
    def dex = @x = dec(internal(@x))
    def dey = @y = dec(internal(@y))
    def clc = @carry = internal(0)
    def sec = @carry = internal(1)
    def cli = @interrupt_disable = internal(0)
    def sei = @interrupt_disable = internal(1)
    def cld = @decimal = internal(0)
    def sed = @decimal = internal(1)
    def clv = @overflow = internal(0)

    def internal(value)
      idle
      value
    end

    # The stack and control flow

    def pha = push(internal(@a))
    def php = push(internal(status | BREAK_FLAG))
    def jmp = @pc = next_word
    def jmp_indirect = @pc = read_pointer(next_word)

    def pla
      stall(2)
      lda(pull)
    end

    def plp
      stall(2)
      self.status = pull
    end

    def jsr
      target = internal(next_word)
      push_word((@pc - 1) & 0xffff)
      @pc = target
    end

    def rts
      stall(3)
      @pc = (pull_word + 1) & 0xffff
    end

    def rti
      plp
      @pc = pull_word
    end

    def brk
      next_byte
      enter_handler(IRQ_VECTOR, status | BREAK_FLAG)
    end

    def interrupt(vector)
      stall(2)
      enter_handler(vector, status)
    end

    def enter_handler(vector, flags)
      push_word(@pc)
      push(flags)
      @interrupt_disable = 1
      @pc = read_word(vector)
    end
  end
end
