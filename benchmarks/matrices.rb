# Float matrices as Arrays of rows: products, elimination, a heat stencil and statistics.
def multiply(a, b)
  columns = b.transpose
  a.map { |row| columns.map { |column| row.each_index.sum { |k| row[k] * column[k] } } }
end

def solve(matrix, right)
  rows = matrix.zip(right).map { |row, value| row + [value] }
  size = rows.size
  size.times do |i|
    best = (i...size).max_by { |r| rows[r][i].abs }
    rows[i], rows[best] = rows[best], rows[i]
    size.times do |r|
      next if r == i

      factor = rows[r][i] / rows[i][i]
      i.upto(size) { |c| rows[r][c] -= factor * rows[i][c] }
    end
  end
  rows.each_with_index.map { |row, i| row.last / row[i] }
end

def diffuse(grid)
  last = grid.size - 1
  Array.new(grid.size) do |y|
    Array.new(grid.size) do |x|
      next grid[y][x] if x == 0 || y == 0 || x == last || y == last

      (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1]) * 0.25
    end
  end
end

def deviation(values)
  mean = values.sum / values.size
  Math.sqrt(values.sum { |value| (value - mean)**2 } / values.size)
end

SIZE = 48
total = 0.0
(ARGV[0] || 60).to_i.times do |round|
  matrix = Array.new(SIZE) { |y| Array.new(SIZE) { |x| ((x + 1) * (y + round + 2) * 0.37 % 1.9)**1.5 + (x == y ? SIZE : 0) } }
  total += deviation(multiply(matrix, matrix).flatten)
  total += solve(matrix, matrix.first).zip(matrix.last).sum { |a, b| a * b }
  total += 10.times.inject(matrix) { |grid, _| diffuse(grid) }[SIZE / 2].max
end
puts total.round(4)
