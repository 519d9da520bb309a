// Greatest common divisors: Lehmer's method, and for long numbers the recursion of Schönhage and Möller.
//
// Both take Euclid's steps on leading bits and then apply them to the whole. The steps from (x, y) to (u, v)
// are a matrix of natural numbers with determinant 1: x = a * u + b * v, and y = c * u + d * v. If n leading
// bits are reduced to no less than 2**(n / 2 + 1), the entries are less than half of either, so the bits that
// were left out can take at most half of u or v away.
#include <algorithm>

#include "natural.h"

namespace natural {
namespace {

// Steps that take off fewer limbs than this are not worth a recursion.
constexpr size_t kRecursionSize = 50;
// Nor is a whole divisor of numbers shorter than this.
constexpr size_t kHalvingSize = 400;

struct LimbMatrix {
  Limb a = 1, b = 0, c = 0, d = 1;

  bool is_identity() const { return (b | c) == 0; }
};

// The steps that keep both at 2**33 or more.
LimbMatrix reduce_limbs(Limb x, Limb y) {
  constexpr Limb kFloor = Limb{1} << 33;
  LimbMatrix m;
  if (x < kFloor || y < kFloor) return m;
  for (;;) {
    Limb times = x / y;
    if ((x %= y) < kFloor) break;
    m.b += times * m.a;
    m.d += times * m.c;
    times = y / x;
    if ((y %= x) < kFloor) break;
    m.a += times * m.b;
    m.c += times * m.d;
  }
  return m;
}

// Steps that keep both at 2**65 or more, which takes two rounds.
LimbMatrix reduce_leading(uint128 x, uint128 y) {
  auto round = [&] {
    int dropped = std::max(bit_count(x | y) - 64, 33);
    return reduce_limbs(x >> dropped, y >> dropped);
  };
  LimbMatrix m = round();
  if (m.is_identity()) return m;
  uint128 u = m.d * x - m.b * y;
  y = m.a * y - m.c * x;
  x = u;
  LimbMatrix n = round();
  return {m.a * n.a + m.b * n.c, m.a * n.b + m.b * n.d, m.c * n.a + m.d * n.c, m.c * n.b + m.d * n.d};
}

// Two numbers, with leading zeros up to a common size.
struct Pair {
  Limb *x, *y;
  size_t size;

  void trim() {
    while (size && !(x[size - 1] | y[size - 1])) size--;
  }
  size_t bits() const { return 64 * (size - 1) + bit_count(x[size - 1] | y[size - 1]); }
  bool both_reach(size_t bit) const { return bit_count(x, size) > bit && bit_count(y, size) > bit; }
};

// Its rows are (a, b) and (c, d). Limbs past a row's size are zero.
class Matrix {
 public:
  Matrix(Workspace& space, size_t entry_bits) : capacity_(entry_bits / 64 + 4), room_(space, 4 * capacity_) {
    clear(room_, 4 * capacity_);
    for (int i = 0; i < 2; i++) rows[i] = {room_ + 2 * i * capacity_, room_ + (2 * i + 1) * capacity_, 1};
    rows[0].x[0] = rows[1].y[0] = 1;
  }

  Pair rows[2];

 private:
  size_t capacity_;
  Buffer room_;
};

// Adds x * y to a number that has room for the sum, with zeros above it. Returns the size that it touched.
size_t add_product(Workspace& space, Limb* to, size_t size, const Limb* x, size_t x_size, const Limb* y,
                   size_t y_size) {
  x_size = trimmed(x, x_size), y_size = trimmed(y, y_size);
  if (!x_size || !y_size) return size;
  Buffer product(space, x_size + y_size);
  multiply(space, product, x, x_size, y, y_size);
  size = std::max(size, x_size + y_size) + 1;
  add(to, to, size, product, x_size + y_size);
  return size;
}

void append(Workspace& space, Pair& row, const LimbMatrix& m) {
  size_t size = row.size++;
  Buffer x(space, size);
  copy(x, row.x, size);
  row.x[size] = multiply_row(row.x, row.x, size, m.a);
  row.x[size] += add_row(row.x, row.y, size, m.c);
  row.y[size] = multiply_row(row.y, row.y, size, m.d);
  row.y[size] += add_row(row.y, x, size, m.b);
  row.trim();
}

void append(Workspace& space, Pair& row, const Matrix& m) {
  size_t size = row.size;
  Buffer old(space, 2 * size);
  copy(old, row.x, size), clear(row.x, size);
  copy(old + size, row.y, size), clear(row.y, size);
  for (int i = 0; i < 2; i++) {
    row.size = add_product(space, row.x, row.size, old + i * size, size, m.rows[i].x, m.rows[i].size);
    row.trim();
    row.size = add_product(space, row.y, row.size, old + i * size, size, m.rows[i].y, m.rows[i].size);
    row.trim();
  }
}

// Replaces x by its remainder, and writes size - trimmed(y) + 1 limbs of quotient.
void divide_in_place(Workspace& space, Limb* quotient, Limb* x, const Limb* y, size_t size) {
  size_t y_size = trimmed(y, size);
  divide(space, quotient, x, x, size, y, y_size);
  clear(x + y_size, size - y_size);
}

// Each kind of step keeps both numbers at 2**floor or more, and says whether it changed them.
class Reduction {
 public:
  Reduction(Workspace& space, Pair& pair, size_t floor, Matrix* steps)
      : space_(space), pair_(pair), floor_(floor), steps_(steps) {}

  // Goes on until they differ by less than 2**floor.
  void finish() {
    if (!pair_.both_reach(floor_)) return;
    size_t stride = pair_.bits() / 4 + 1;
    for (;;) {
      size_t bits = std::min(stride, pair_.bits() - floor_);
      if (!(bits >= 64 * kRecursionSize ? by_recursion(bits) : by_leading_limbs()) && !by_division()) return;
    }
  }

  bool by_leading_limbs() {
    auto [x, y, size] = pair_;
    size_t dropped = std::max({pair_.bits(), floor_ + 64, size_t{128}}) - 128;
    LimbMatrix m = reduce_leading(window(x, size, dropped), window(y, size, dropped));
    if (m.is_identity()) return false;
    if (steps_) {
      for (Pair& row : steps_->rows) append(space_, row, m);
    }
    Buffer old_x(space_, size);
    copy(old_x, x, size);
    multiply_row(x, x, size, m.d);
    subtract_row(x, y, size, m.b);
    multiply_row(y, y, size, m.a);
    subtract_row(y, old_x, size, m.c);
    pair_.trim();
    return true;
  }

 private:
  // Takes off up to so many bits, by reducing the limbs that hold twice as many.
  bool by_recursion(size_t bits) {
    auto [x, y, size] = pair_;
    size_t low = (pair_.bits() - std::min(pair_.bits(), 2 * bits) + 63) / 64;
    Pair top = {x + low, y + low, size - low};
    size_t half = top.bits() / 2 + 1;
    Matrix m(space_, half);
    Reduction(space_, top, half + top.bits() % 2, &m).finish();
    const Pair &first = m.rows[0], &second = m.rows[1];
    if (!trimmed(first.y, first.size) && !trimmed(second.x, second.size)) return false;
    if (steps_) {
      for (Pair& row : steps_->rows) append(space_, row, m);
    }
    if (low) {
      // The results are natural numbers that fit, so what is carried out of the top cancels.
      Buffer old(space_, 2 * low), product(space_, size);
      auto include = [&](auto operation, Limb* to, const Limb* part, const Limb* entry, size_t entry_size) {
        multiply(space_, product, part, low, entry, entry_size);
        operation(to, to, size, product, low + entry_size);
      };
      copy(old, x, low), clear(x, low);
      copy(old + low, y, low), clear(y, low);
      include(add, x, old, second.y, second.size);
      include(subtract, x, old + low, first.y, first.size);
      include(add, y, old + low, first.x, first.size);
      include(subtract, y, old, second.x, second.size);
    }
    pair_.trim();
    return true;
  }

  bool by_division() {
    auto [x, y, size] = pair_;
    bool swapped = compare(x, y, size) < 0;
    if (swapped) std::swap(x, y);
    size_t count = size - trimmed(y, size) + 1;
    Buffer quotient(space_, count);
    divide_in_place(space_, quotient, x, y, size);
    if (bit_count(x, size) <= floor_) {
      add(x, x, size, y, size);
      decrease(quotient, count, 1);
    }
    if (!trimmed(quotient, count)) return false;
    for (int i = 0; steps_ && i < 2; i++) {
      Pair& row = steps_->rows[i];
      row.size = add_product(space_, swapped ? row.x : row.y, row.size, swapped ? row.y : row.x, row.size,
                             quotient, count);
      row.trim();
    }
    pair_.trim();
    return true;
  }

  Workspace& space_;
  Pair& pair_;
  size_t floor_;
  Matrix* steps_;
};

}  // namespace

Limb gcd(Limb x, Limb y) {
  if (x < y) std::swap(x, y);
  if (y == 0) return x;
  // One division evens out the sizes, after which subtraction is quicker.
  if ((x %= y) == 0) return y;
  int twos = __builtin_ctzll(x | y);
  x >>= __builtin_ctzll(x);
  y >>= __builtin_ctzll(y);
  while (x != y) {
    int zeros = __builtin_ctzll(x - y);
    Limb least = std::min(x, y);
    x = (x + y - 2 * least) >> zeros;
    y = least;
  }
  return x << twos;
}

void gcd(Workspace& space, Limb* x, Limb* y, size_t size) {
  Pair pair = {x, y, size};
  Buffer quotient(space, size);
  for (pair.trim(); pair.size > 1; pair.trim()) {
    if (pair.size >= kHalvingSize) {
      Reduction(space, pair, pair.bits() / 2 + 1, nullptr).finish();
    } else if (Reduction(space, pair, 0, nullptr).by_leading_limbs()) {
      continue;
    }
    if (compare(pair.x, pair.y, pair.size) < 0) std::swap(pair.x, pair.y);
    divide_in_place(space, quotient, pair.x, pair.y, pair.size);
    if (!trimmed(pair.x, pair.size)) return copy(x, pair.y, size);
  }
  x[0] = gcd(x[0], y[0]);
}

}  // namespace natural
