module Optcarrot
  # The two checksums of the PNG format.
  module Checksums
    CRC_TABLE = (0..255).map do |byte|
      8.times.inject(byte) { |crc, _| (crc >> 1) ^ (crc[0] * 0xedb88320) }
    end

    module_function

    def crc32(data)
      crc = 0xffffffff
      data.each_byte { |byte| crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ crc >> 8 }
      crc ^ 0xffffffff
    end

    def adler32(data)
      low, high = 1, 0
      data.each_byte do |byte|
        low = (low + byte) % 65_521
        high = (high + low) % 65_521
      end
      high << 16 | low
    end
  end
end
