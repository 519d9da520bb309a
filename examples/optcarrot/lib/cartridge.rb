module Optcarrot
  # An NROM board (mapper 0), read from an iNES image.
  class Cartridge
    HEADER_SIZE = 16
    TRAINER_SIZE = 512
    PRG_BANK_SIZE = 0x4000
    CHR_BANK_SIZE = 0x2000

    attr_reader :chr, :mirroring

    def self.load(path)
      new(File.binread(path), path)
    rescue SystemCallError, IOError => e
      raise Error, "cannot read #{path}: #{e.message}"
    end

    def initialize(image, name)
      bytes = image.bytes
      unless bytes.size >= HEADER_SIZE && bytes.first(4) == "NES\x1a".bytes
        raise Error, "#{name} is not an iNES image"
      end

      prg_banks, chr_banks, flags, more_flags = bytes.shift(HEADER_SIZE)[4, 4]
      mapper = (more_flags & 0xf0) | (flags >> 4)
      raise Error, "#{name} needs mapper #{mapper}; only NROM (mapper 0) is emulated" unless mapper == 0
      raise Error, "#{name} has bank counts that no NROM board has" unless prg_banks.between?(1, 2) && chr_banks <= 1

      trainer_size = flags[2] * TRAINER_SIZE
      if bytes.size < trainer_size + prg_banks * PRG_BANK_SIZE + chr_banks * CHR_BANK_SIZE
        raise Error, "#{name} is shorter than its header says"
      end

      # Indexed by CPU address, so that the bus can read it without a call.
      @memory = [0] * 0x10000
      @memory[0x7000, trainer_size] = bytes.shift(trainer_size)
      @memory[0x8000, 0x8000] = bytes.shift(prg_banks * PRG_BANK_SIZE) * (2 / prg_banks)
      @chr_writable = chr_banks == 0
      @chr = @chr_writable ? [0] * CHR_BANK_SIZE : bytes.shift(CHR_BANK_SIZE)
      @mirroring = flags[3] == 1 ? :four_screen : %i[horizontal vertical][flags[0]]
    end

    def chr_writable?
      @chr_writable
    end

    def connect(cpu)
      cpu.map(0x6000..0x7fff, read: @memory, write: @memory.method(:[]=))
      cpu.map(0x8000..0xffff, read: @memory)
    end
  end
end
