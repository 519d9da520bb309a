// Chooses among long multiplication, Karatsuba's and the transform.
#include <algorithm>

#include "natural.h"

namespace natural {
namespace {

// The number of limbs from which each way is the quickest.
constexpr size_t kLongSquareSize = 7, kKaratsubaSize = 28, kKaratsubaSquareSize = 48;
// The transform needs the shorter factor and the product to be this long.
constexpr size_t kTransformSize = 64, kTransformProductSize = 280, kTransformSquareSize = 210;
// A factor that is more times as long as the other than this is transformed in pieces.
constexpr size_t kTransformRatio = 12;

// Writes |x - y| and says whether x < y.
bool distance(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  bool less = trimmed(x, x_size) <= y_size && compare(x, y, y_size) < 0;
  if (less) {
    subtract(out, y, y_size, x, y_size);
    if (x_size > y_size) clear(out + y_size, x_size - y_size);
  } else {
    subtract(out, x, x_size, y, y_size);
  }
  return less;
}

// With x = x1:x0 and y = y1:y0, the middle term is x0 * y0 + x1 * y1 - (x0 - x1) * (y0 - y1).
void karatsuba(Workspace& space, Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  size_t half = (x_size + 1) / 2, size = x_size + y_size;
  Buffer middle(space, 2 * half);
  bool squaring = x == y && x_size == y_size;
  bool x_less = distance(out, x, half, x + half, x_size - half);
  bool y_less = squaring ? x_less : distance(out + half, y, half, y + half, y_size - half);
  multiply(space, middle, out, half, squaring ? out : out + half, half);
  multiply(space, out, x, half, y, half);
  multiply(space, out + 2 * half, x + half, x_size - half, y + half, y_size - half);
  Limb carry = x_less != y_less ? add(middle, out, 2 * half, middle, 2 * half)
                                : -subtract(middle, out, 2 * half, middle, 2 * half);
  carry += add(middle, middle, 2 * half, out + 2 * half, size - 2 * half);
  carry += add(out + half, out + half, 2 * half, middle, 2 * half);
  increase(out + 3 * half, size - 3 * half, carry);
}

void multiply_in_pieces(Workspace& space, Limb* out, const Limb* x, size_t x_size, const Limb* y,
                        size_t y_size, size_t piece) {
  Buffer overlap(space, y_size);
  multiply(space, out, x, piece, y, y_size);
  for (size_t done = piece; done < x_size; done += piece) {
    size_t size = std::min(piece, x_size - done);
    copy(overlap, out + done, y_size);
    multiply(space, out + done, x + done, size, y, y_size);
    add(out + done, out + done, size + y_size, overlap, y_size);
  }
}

}  // namespace

void multiply(Workspace& space, Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  if (x_size < y_size) std::swap(x, y), std::swap(x_size, y_size);
  if (x == y && x_size == y_size && x_size >= kLongSquareSize && x_size < kTransformSquareSize) {
    if (x_size < kKaratsubaSquareSize) return long_square(out, x, x_size);
    return karatsuba(space, out, x, x_size, x, x_size);
  }
  if (y_size < kKaratsubaSize) return long_multiply(out, x, x_size, y, y_size);
  if (y_size >= kTransformSize && x_size + y_size >= kTransformProductSize && can_transform()) {
    if (x_size <= kTransformRatio * y_size) return transform_multiply(space, out, x, x_size, y, y_size);
    return multiply_in_pieces(space, out, x, x_size, y, y_size, kTransformRatio * 2 / 3 * y_size);
  }
  if (y_size > (x_size + 1) / 2) return karatsuba(space, out, x, x_size, y, y_size);
  multiply_in_pieces(space, out, x, x_size, y, y_size, y_size);
}

}  // namespace natural
