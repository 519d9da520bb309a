module Optcarrot
  # The 6502's opcode table. An entry is a message for the CPU: a method name and its arguments.
  module Instructions
    # Opcodes are aaabbbcc in binary. Within a group cc, aaa picks the operation and bbb the mode.
    ALU_MODES = %i[indirect_x zero_page immediate absolute indirect_y zero_page_x absolute_y absolute_x]
    MEMORY_MODES = { 0x04 => :zero_page, 0x0c => :absolute, 0x14 => :zero_page_x, 0x1c => :absolute_x }

    IMPLIED = {
      0x00 => :brk, 0x08 => :php, 0x18 => :clc, 0x20 => :jsr, 0x28 => :plp, 0x38 => :sec, 0x40 => :rti,
      0x48 => :pha, 0x4c => :jmp, 0x58 => :cli, 0x60 => :rts, 0x68 => :pla, 0x6c => :jmp_indirect,
      0x78 => :sei, 0x88 => :dey, 0x8a => :txa, 0x98 => :tya, 0x9a => :txs, 0xa8 => :tay, 0xaa => :tax,
      0xb8 => :clv, 0xba => :tsx, 0xc8 => :iny, 0xca => :dex, 0xd8 => :cld, 0xe8 => :inx, 0xf8 => :sed,
    }

    IRREGULAR_READS = {
      bit: { 0x24 => :zero_page, 0x2c => :absolute },
      cpx: { 0xe0 => :immediate, 0xe4 => :zero_page, 0xec => :absolute },
      cpy: { 0xc0 => :immediate, 0xc4 => :zero_page, 0xcc => :absolute },
      ldx: { 0xa2 => :immediate, 0xa6 => :zero_page, 0xae => :absolute, 0xb6 => :zero_page_y, 0xbe => :absolute_y },
      ldy: { 0xa0 => :immediate, 0xa4 => :zero_page, 0xac => :absolute, 0xb4 => :zero_page_x, 0xbc => :absolute_x },
      lax: { 0xa3 => :indirect_x, 0xa7 => :zero_page, 0xab => :immediate, 0xaf => :absolute,
             0xb3 => :indirect_y, 0xb7 => :zero_page_y, 0xbf => :absolute_y },
      anc: { 0x0b => :immediate, 0x2b => :immediate },
      alr: { 0x4b => :immediate },
      arr: { 0x6b => :immediate },
      axs: { 0xcb => :immediate },
      sbc: { 0xeb => :immediate },
    }

    IRREGULAR_STORES = {
      stx: { 0x86 => :zero_page, 0x8e => :absolute, 0x96 => :zero_page_y },
      sty: { 0x84 => :zero_page, 0x8c => :absolute, 0x94 => :zero_page_x },
      sax: { 0x83 => :indirect_x, 0x87 => :zero_page, 0x8f => :absolute, 0x97 => :zero_page_y },
    }

    IGNORED_READS = {
      immediate: [0x80, 0x82, 0x89, 0xc2, 0xe2],
      zero_page: [0x04, 0x44, 0x64],
      zero_page_x: [0x14, 0x34, 0x54, 0x74, 0xd4, 0xf4],
      absolute: [0x0c],
      absolute_x: [0x1c, 0x3c, 0x5c, 0x7c, 0xdc, 0xfc],
    }

    module_function

    def table
      entries = Array.new(256) { |opcode| [:unsupported, opcode] }
      add_alu(entries)
      add_read_modify_write(entries)
      add_branches(entries)
      IMPLIED.each { |opcode, name| entries[opcode] = [name] }
      [0x1a, 0x3a, 0x5a, 0x7a, 0xda, 0xea, 0xfa].each { |opcode| entries[opcode] = [:nop] }
      IGNORED_READS.each { |mode, opcodes| opcodes.each { |opcode| entries[opcode] = [:reading, :ignore, mode] } }
      { reading: IRREGULAR_READS, storing: IRREGULAR_STORES }.each do |kind, operations|
        operations.each { |name, modes| modes.each { |opcode, mode| entries[opcode] = [kind, name, mode] } }
      end
      entries
    end

    def add_alu(entries)
      %i[ora ana eor adc sta lda cmp sbc].each_with_index do |name, row|
        ALU_MODES.each_with_index do |mode, column|
          entries[row << 5 | column << 2 | 1] = [name == :sta ? :storing : :reading, name, mode]
        end
      end
    end

    # Group 3 is undocumented: it runs the operations of groups 2 and 1 in turn.
    def add_read_modify_write(entries)
      {
        0x00 => %i[asl slo], 0x20 => %i[rol rla], 0x40 => %i[lsr sre],
        0x60 => %i[ror rra], 0xc0 => %i[dec dcp], 0xe0 => %i[inc isc],
      }.each do |row, (name, combined)|
        MEMORY_MODES.each { |column, mode| entries[row | column | 2] = [:modifying, name, mode] }
        entries[row | 0x0a] = [:accumulating, name] if row < 0x80
        ALU_MODES.each_with_index do |mode, column|
          entries[row | column << 2 | 3] = [:modifying, combined, mode] unless mode == :immediate
        end
      end
    end

    def add_branches(entries)
      %i[negative_flag overflow_flag carry_flag zero_flag].each_with_index do |flag, row|
        2.times { |value| entries[row << 6 | value << 5 | 0x10] = [:branch, flag, value] }
      end
    end
  end
end
