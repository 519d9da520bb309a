module Optcarrot
  # The 2C02 picture processor. It is written as straight-line code that takes one dot at a time,
  # in a Fiber that is resumed whenever the CPU is about to observe or disturb it.
  class PPU
    WIDTH = 256
    HEIGHT = 240
    DOTS_PER_CYCLE = 3
    DOTS_PER_LINE = 341
    DOTS_PER_FRAME = DOTS_PER_LINE * 262

    REGISTERS = %i[control mask status oam_address oam_data scroll address data]
    NAME_TABLE_LAYOUTS = { horizontal: [0, 0, 1, 1], vertical: [0, 1, 0, 1], four_screen: [0, 1, 2, 3] }

    # TILE_ROWS[palette][high plane << 8 | low plane] is eight indices into palette RAM, 0 where clear.
    shades = (0..3).map { |shade| (0..3).map { |palette| shade == 0 ? 0 : palette * 4 + shade } }
    TILE_ROWS = (0..0xffff).map do |planes|
      (0..7).map { |x| shades[planes[15 - x] * 2 + planes[7 - x]] }.transpose
    end.transpose

    SpritePixel = Struct.new(:colour, :behind, :sprite_zero)

    # SPRITE_PIXELS[sprite zero][behind the background][index into the sprite palettes]
    SPRITE_PIXELS = [false, true].map do |sprite_zero|
      [false, true].map { |behind| (0..15).map { |index| SpritePixel.new(0x10 + index, behind, sprite_zero) } }
    end

    # The colour indices of the frame being drawn; complete when frame_ready? is true.
    attr_reader :pixels

    def initialize(cpu, cartridge)
      @cpu = cpu
      @cartridge = cartridge
      @chr = cartridge.chr
      tables = Array.new(4) { [0] * 0x400 }
      @name_tables = NAME_TABLE_LAYOUTS.fetch(cartridge.mirroring).map { |index| tables[index] }
      @palette = [0x0f] * 32
      @oam = [0xff] * 256
      @pixels = []
      REGISTERS.each_with_index do |name, index|
        reader = respond_to?(:"read_#{name}", true) ? :"read_#{name}" : :read_latch
        cpu.map((0x2000 + index).step(0x3fff, 8), read: method(reader), write: method(:"write_#{name}"))
      end
      cpu.map([0x4014], write: method(:copy_to_oam))
    end

    def reset
      @dot = @target_dot = 0
      @vblank_dot = DOTS_PER_LINE * (HEIGHT + 2) + 1
      @vram_address = @next_address = @fine_x = @oam_address = 0
      @latch = @read_buffer = 0
      @second_write = @odd_frame = @frame_ready = false
      @vblank = @sprite_zero_hit = @sprite_overflow = 0
      @tile = @tile_palette = @low_plane = @high_plane = 0
      @background = [0] * 16
      @sprite_line = [nil] * (WIDTH + 8)
      @sprites_on_line = false
      self.control = 0
      self.mask = 0
      @fiber = Fiber.new { loop { run_frame } }
    end

    def frame_ready?
      @frame_ready
    end

    def start_frame
      @frame_ready = false
    end

    # The CPU cycle at which vertical blanking can start, at the earliest.
    def next_event
      @vblank_dot / DOTS_PER_CYCLE
    end

    def catch_up
      @target_dot = @cpu.cycle * DOTS_PER_CYCLE
      @fiber.resume if @dot < @target_dot
    end

    private

    # Registers

    def control=(bits)
      @next_address = @next_address & 0x73ff | (bits & 3) << 10
      @address_step = bits[2] == 1 ? 32 : 1
      @sprite_patterns, @background_patterns = bits[3] << 12, bits[4] << 12
      @sprite_height = 8 << bits[5]
      @nmi_enabled = bits[7] == 1
    end

    def mask=(bits)
      @colour_mask = bits[0] == 1 ? 0x30 : 0x3f
      @background_from = first_column(bits[3], bits[1])
      @sprites_from = first_column(bits[4], bits[2])
      @rendering = bits & 0x18 != 0
    end

    def first_column(shown, shown_at_left)
      shown == 1 ? 8 - 8 * shown_at_left : WIDTH
    end

    def latch(value)
      catch_up
      @latch = value
    end

    def read_latch(_address) = @latch
    def write_status(_address, value) = latch(value)

    def write_mask(_address, value)
      self.mask = latch(value)
    end

    def write_oam_address(_address, value)
      @oam_address = latch(value)
    end

    def write_control(_address, value)
      was_enabled = @nmi_enabled
      self.control = latch(value)
      @cpu.trigger_nmi if @nmi_enabled && !was_enabled && @vblank == 1
    end

    def read_status(_address)
      catch_up
      @latch = @vblank << 7 | @sprite_zero_hit << 6 | @sprite_overflow << 5 | @latch & 0x1f
      @vblank = 0
      @second_write = false
      @latch
    end

    def read_oam_data(_address)
      latch(@oam[@oam_address])
    end

    def write_oam_data(_address, value)
      store_in_oam(latch(value))
    end

    def store_in_oam(value)
      @oam[@oam_address] = @oam_address & 3 == 2 ? value & 0xe3 : value
      @oam_address = (@oam_address + 1) & 0xff
    end

    def copy_to_oam(_address, page)
      catch_up
      256.times { |offset| store_in_oam(@cpu.peek(page << 8 | offset)) }
      @cpu.stall(513 + @cpu.cycle[0])
    end

    # Both addresses are laid out as fine Y (3 bits), name table (2), coarse Y (5), coarse X (5).
    def write_scroll(_address, value)
      latch(value)
      if @second_write
        @next_address = @next_address & 0x0c1f | (value & 7) << 12 | (value >> 3) << 5
      else
        @next_address, @fine_x = @next_address & 0x7fe0 | value >> 3, value & 7
      end
      @second_write = !@second_write
    end

    def write_address(_address, value)
      latch(value)
      if @second_write
        @vram_address = @next_address = @next_address & 0x7f00 | value
      else
        @next_address = @next_address & 0x00ff | (value & 0x3f) << 8
      end
      @second_write = !@second_write
    end

    # Reads arrive one access late, except from the palette.
    def read_data(_address)
      address = take_data_address
      @latch = address >= 0x3f00 ? @palette[palette_index(address)] & @colour_mask : @read_buffer
      @read_buffer = address < 0x2000 ? @chr[address] : name_table(address)[address & 0x3ff]
      @latch
    end

    def write_data(_address, value)
      address = take_data_address
      @latch = value
      if address >= 0x3f00
        @palette[palette_index(address)] = value & 0x3f
      elsif address >= 0x2000
        name_table(address)[address & 0x3ff] = value
      elsif @cartridge.chr_writable?
        @chr[address] = value
      end
    end

    def take_data_address
      catch_up
      address = @vram_address & 0x3fff
      @vram_address = (@vram_address + @address_step) & 0x7fff
      address
    end

    def name_table(address) = @name_tables[address >> 10 & 3]
    def palette_index(address) = address & (address & 3 == 0 ? 0x0f : 0x1f)

    # Timing

    def tick
      @dot += 1
      Fiber.yield if @dot >= @target_dot
    end

    def wait(dots)
      @dot += dots
      Fiber.yield while @dot >= @target_dot
    end

    def run_frame
      pre_render_line
      @pixels.clear
      HEIGHT.times { |line| visible_line(line) }
      wait(DOTS_PER_LINE + 1)
      @vblank = 1
      @frame_ready = true
      @vblank_dot = @dot + DOTS_PER_FRAME - 1
      @cpu.trigger_nmi if @nmi_enabled
      wait(20 * DOTS_PER_LINE - 1)
    end

    def pre_render_line
      tick
      @vblank = @sprite_zero_hit = @sprite_overflow = 0
      wait(256)
      restart_column if @rendering
      clear_sprites
      wait(47)
      @vram_address = @vram_address & 0x041f | @next_address & 0x7be0 if @rendering
      wait(17)
      prefetch_tiles
      @odd_frame = !@odd_frame
      wait(@odd_frame && @rendering ? 3 : 4)
    end

    def visible_line(line)
      tick
      0.step(WIDTH - 8, 8) { |x| fetch_tile { |offset| draw_pixel(x + offset, offset) } }
      clear_sprites
      if @rendering
        next_row
        restart_column
        load_sprites(line)
      end
      wait(64)
      prefetch_tiles
      wait(4)
    end

    # The background

    def prefetch_tiles
      2.times { fetch_tile {} }
    end

    # Takes eight dots, and yields for each. Memory answers on every second one.
    def fetch_tile
      8.times do |offset|
        yield offset
        if @rendering
          case offset
          when 1 then @tile = name_table(@vram_address)[@vram_address & 0x3ff]
          when 3 then fetch_attribute
          when 5 then @low_plane = @chr[pattern_address]
          when 7 then finish_tile
          end
        end
        tick
      end
    end

    def fetch_attribute
      address = @vram_address
      attribute = name_table(address)[0x3c0 | address >> 4 & 0x38 | address >> 2 & 7]
      @tile_palette = attribute >> (address[6] * 4 + address[1] * 2) & 3
    end

    def pattern_address
      @background_patterns | @tile << 4 | @vram_address >> 12
    end

    def finish_tile
      @high_plane = @chr[pattern_address + 8]
      @background.rotate!(8)
      @background[8, 8] = TILE_ROWS[@tile_palette][@high_plane << 8 | @low_plane]
      @vram_address = @vram_address & 0x1f == 31 ? @vram_address ^ 0x041f : @vram_address + 1
    end

    def next_row
      return @vram_address += 0x1000 if @vram_address < 0x7000

      @vram_address &= 0x0fff
      case @vram_address >> 5 & 0x1f
      when 29 then @vram_address = (@vram_address & 0x0c1f) ^ 0x0800
      when 31 then @vram_address &= 0x0c1f
      else @vram_address += 0x20
      end
    end

    def restart_column
      @vram_address = @vram_address & 0x7be0 | @next_address & 0x041f
    end

    # Sprites. Those found on one line are drawn on the next.

    def clear_sprites
      @sprite_line.fill(nil) if @sprites_on_line
      @sprites_on_line = false
    end

    def load_sprites(line)
      found = 0
      0.step(252, 4) do |entry|
        row = line - @oam[entry]
        next if row < 0 || row >= @sprite_height

        if (found += 1) > 8
          @sprite_overflow = 1
          break
        end
        load_sprite(entry, row)
      end
    end

    def load_sprite(entry, row)
      tile, attributes, left = @oam[entry + 1, 3]
      row = @sprite_height - 1 - row if attributes[7] == 1
      base = @sprite_height == 8 ? @sprite_patterns | tile << 4 : tile[0] << 12 | (tile & 0xfe | row[3]) << 4
      address = base | row & 7
      indices = TILE_ROWS[attributes & 3][@chr[address + 8] << 8 | @chr[address]]
      indices = indices.reverse if attributes[6] == 1
      pixels = SPRITE_PIXELS[entry == 0 ? 1 : 0][attributes[5]]
      indices.each_with_index { |index, x| @sprite_line[left + x] ||= pixels[index] unless index == 0 }
      @sprites_on_line = true
    end

    # Output

    def draw_pixel(x, offset)
      index = x >= @background_from ? @background[offset + @fine_x] : 0
      if (sprite = @sprite_line[x]) && x >= @sprites_from
        @sprite_zero_hit = 1 if sprite.sprite_zero && index != 0 && x != WIDTH - 1
        index = sprite.colour if index == 0 || !sprite.behind
      elsif !@rendering && @vram_address & 0x3f00 == 0x3f00
        index = palette_index(@vram_address)
      end
      @pixels << (@palette[index] & @colour_mask)
    end
  end
end
