# A binary protocol: pack and unpack, variable-length integers, Base64 and single bytes.
def varint(number)
  bytes = []
  while number >= 0x80
    bytes << (number & 0x7f | 0x80)
    number >>= 7
  end
  (bytes << number).pack("C*")
end

def read_varint(data, offset)
  number = shift = 0
  loop do
    byte = data.getbyte(offset)
    offset += 1
    number |= (byte & 0x7f) << shift
    return [number, offset] if byte < 0x80

    shift += 7
  end
end

def encode(id, name, samples)
  body = [id, id % 7, id * 0.5, name].pack("NnGZ*") + samples.pack("s<*")
  varint(body.bytesize) + body
end

def mask!(data, key) = data.bytesize.times { |i| data.setbyte(i, data.getbyte(i) ^ key) }

total = 0
(ARGV[0] || 190).to_i.times do |round|
  stream = "".b
  400.times { |id| stream << encode(id + round, "sensor-#{id}", Array.new(id % 70) { |i| i * id - 900 }) }
  mask!(stream, 0x5a)
  data = [stream].pack("m0").unpack1("m0")
  mask!(data, 0x5a)

  offset = 0
  while offset < data.bytesize
    size, offset = read_varint(data, offset)
    id, kind, level, name, *samples = data.byteslice(offset, size).unpack("NnGZ*s<*")
    total += id + kind + level.to_i + name.unpack1("H*").size + samples.sum
    offset += size
  end
end
puts total
