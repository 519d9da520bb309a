module Optcarrot
  # Encodes a frame as an indexed PNG, without compression.
  module PNG
    SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a].pack("C*")

    # The PPU makes a colour as a square wave between two voltages, here scaled from black to white.
    LOW_LEVELS = [-0.12, 0.0, 0.31, 0.72]
    HIGH_LEVELS = [0.40, 0.68, 1.0, 1.0]

    module_function

    def encode(pixels, width)
      rows = pixels.each_slice(width).map { |row| [0, *row] }
      header = [width, rows.size, 8, 3, 0, 0, 0].pack("NNC5")
      palette = (0..63).flat_map { |colour| rgb(colour) }.pack("C*")
      SIGNATURE + chunk("IHDR", header) + chunk("PLTE", palette) +
        chunk("IDAT", zlib_stream(rows.flatten.pack("C*"))) + chunk("IEND", "")
    end

    def chunk(type, data)
      body = [type, data].pack("a4a*")
      [data.bytesize, body, Checksums.crc32(body)].pack("Na*N")
    end

    # One stored block, which holds a frame's 61,680 bytes.
    def zlib_stream(data)
      [0x78, 0x01, 1, data.bytesize, data.bytesize ^ 0xffff, data, Checksums.adler32(data)].pack("C3vva*N")
    end

    def rgb(colour)
      level, hue = colour.divmod(16)
      return [0, 0, 0] if hue > 13

      low = (hue == 0 ? HIGH_LEVELS : LOW_LEVELS)[level]
      high = (hue == 13 ? LOW_LEVELS : HIGH_LEVELS)[level]
      luma, chroma, phase = (high + low) / 2, (high - low) * 0.4, (hue - 2) * Math::PI / 6
      u, v = chroma * Math.cos(phase), chroma * Math.sin(phase)
      [luma + 1.14 * v, luma - 0.395 * u - 0.581 * v, luma + 2.032 * u].map { |part| (part * 255).round.clamp(0, 255) }
    end
  end
end
