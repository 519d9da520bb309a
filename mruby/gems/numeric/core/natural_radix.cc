// Changes of base, by halves. A run of digits takes the very limbs that its value did.
#include <algorithm>

#include "natural.h"

namespace natural {
namespace {

// The most digits that are cut off or joined one at a time.
constexpr size_t kCutSize = 20, kJoinSize = 40;

// The length, at most `limit`, that gives `count` or a little more when it is doubled some times.
size_t shortest_run(size_t count, size_t limit) {
  while (count > limit) count = (count + 1) / 2;
  return count;
}

// base**digits, without the limbs of zeros at its low end.
class Power {
 public:
  Power(Workspace& space, Limb base, size_t count) : digits(count), room_(space, count) {
    room_[0] = 1;
    for (size_t i = 0, used = 1; i < count; i++) {
      if (Limb carry = multiply_row(room_, room_, used, base)) room_[used++] = carry;
      size = used;
    }
    trim();
  }

  // The square of another.
  Power(Workspace& space, const Power& root)
      : digits(2 * root.digits), zeros(2 * root.zeros), size(2 * root.size), room_(space, size) {
    multiply(space, room_, root.limbs, root.size, root.limbs, root.size);
    trim();
  }

  size_t digits, zeros = 0, size = 1;
  const Limb* limbs;

 private:
  void trim() {
    size = trimmed(room_, size);
    for (limbs = room_; !*limbs && size > 2; limbs++) zeros++, size--;
  }

  Buffer room_;
};

// Cuts the number into runs of power.digits.
void cut(Workspace& space, Limb* x, size_t count, const Power& power) {
  size_t run = power.digits;
  if (2 * run < count) cut(space, x, count, Power(space, power));
  Divisor divisor(space, power.limbs, power.size, run, (count + run) / (2 * run));
  Buffer quotient(space, 2 * run);
  for (size_t at = 0; at + run < count; at += 2 * run) {
    size_t room = std::min(2 * run, count - at), size = trimmed(x + at, room);
    size_t low = power.zeros + power.size;
    if (size < low) continue;
    divisor.divide(quotient, x + at + power.zeros, x + at + power.zeros, size - power.zeros);
    clear(x + at + low, size - low);
    copy(x + at + run, quotient, trimmed(quotient, size - low + 1));
  }
}

// Joins runs of power.digits into one.
void join_runs(Workspace& space, Limb* x, size_t count, const Power& power) {
  size_t run = power.digits;
  Buffer product(space, 2 * run);
  for (size_t at = 0; at + run < count; at += 2 * run) {
    size_t room = std::min(2 * run, count - at), size = trimmed(x + at + run, room - run);
    if (size == 0) continue;
    multiply(space, product, x + at + run, size, power.limbs, power.size);
    clear(x + at + run, size);
    add(x + at + power.zeros, x + at + power.zeros, room - power.zeros, product, size + power.size);
  }
  if (2 * run < count) join_runs(space, x, count, Power(space, power));
}

bool is_power_of_two(Limb x) { return (x & (x - 1)) == 0; }

}  // namespace

// The base is at least 2**32.
void to_digits(Workspace& space, Limb* x, size_t count, Limb base) {
  if (is_power_of_two(base)) {
    for (size_t i = count; i--;) x[i] = window(x, i + 1, i * __builtin_ctzll(base)) & (base - 1);
    return;
  }
  size_t run = shortest_run(count, kCutSize);
  if (run < count) cut(space, x, count, Power(space, base, run));
  LimbDivisor divisor(base);
  for (size_t at = 0; at < count; at += run) {
    Limb rest[kCutSize];
    size_t size = std::min(run, count - at);
    copy(rest, x + at, size);
    for (size_t i = at; (size = trimmed(rest, size)); i++) x[i] = divisor.divide(rest, rest, size);
  }
}

void from_digits(Workspace& space, Limb* x, size_t count, Limb base) {
  if (is_power_of_two(base)) {
    for (size_t i = 1, width = __builtin_ctzll(base); i < count; i++) {
      uint128 bits = uint128{x[i]} << i * width % 64;
      x[i] = 0;
      x[i * width / 64] |= bits;
      x[i * width / 64 + 1] |= high_half(bits);
    }
    return;
  }
  size_t run = shortest_run(count, kJoinSize);
  for (size_t at = 0; at < count; at += run) {
    Limb value[kJoinSize];
    size_t size = std::min(run, count - at);
    for (size_t used = 0; used < size; used++) {
      value[used] = multiply_row(value, value, used, base);
      increase(value, used + 1, x[at + size - 1 - used]);
    }
    copy(x + at, value, size);
  }
  if (run < count) join_runs(space, x, count, Power(space, base, run));
}

}  // namespace natural
