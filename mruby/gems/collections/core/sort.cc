// Sorting: a radix sort when the keys are all Integers, all Floats or all Strings, else a merge sort.
// Neither reads outside its input, however inconsistent a comparison is. Scratch space is an Array or a
// String, so that a comparison may raise or collect garbage.
#include <mruby/collections/support.h>
#include <string.h>

#include <algorithm>

namespace collections {
namespace {

constexpr mrb_int kRadixThreshold = 96;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

template <class Element, class After>
void merge_sort(Element* data, mrb_int size, Element* scratch, const After& after) {
  if (size == 2) {
    if (after(data[0], data[1])) std::swap(data[0], data[1]);
    return;
  }
  mrb_int half = size / 2;
  if (half > 1) merge_sort(data, half, scratch, after);
  merge_sort(data + half, size - half, scratch, after);
  memcpy(scratch, data, half * sizeof(Element));
  const Element* left = scratch;
  const Element* right = data + half;
  Element* out = data;
  while (left < scratch + half && right < data + size) *out++ = after(*left, *right) ? *right++ : *left++;
  while (left < scratch + half) *out++ = *left++;
}

struct Ranked {
  uint64_t rank;
  mrb_value value;
};

// Returns whichever of the two buffers ends up sorted.
Ranked* radix_sort(Ranked* data, mrb_int size, Ranked* scratch) {
  uint64_t lowest = data[0].rank;
  uint64_t varying = 0;
  bool sorted = true;
  for (mrb_int i = 1; i < size; i++) {
    sorted &= data[i - 1].rank <= data[i].rank;
    if (data[i].rank < lowest) lowest = data[i].rank;
  }
  if (sorted) return data;
  for (mrb_int i = 0; i < size; i++) varying |= data[i].rank -= lowest;
  while (varying != 0) {
    int shift = __builtin_ctzll(varying);
    varying &= ~(uint64_t{0xff} << shift);
    mrb_int starts[256] = {};
    for (mrb_int i = 0; i < size; i++) starts[data[i].rank >> shift & 0xff]++;
    mrb_int total = 0;
    for (mrb_int& start : starts) total += std::exchange(start, total);
    for (mrb_int i = 0; i < size; i++) scratch[starts[data[i].rank >> shift & 0xff]++] = data[i];
    std::swap(data, scratch);
  }
  return data;
}

// Gives each key a number that orders as the key does. Fails on mixed keys and on NaN.
bool rank(const mrb_value* keys, const mrb_value* values, mrb_int size, Ranked* out) {
  bool integers = mrb_fixnum_p(keys[0]);
  for (mrb_int i = 0; i < size; i++) {
    if (integers) {
      if (!mrb_fixnum_p(keys[i])) return false;
      out[i] = {keys[i].w ^ kSignBit, values[i]};
      continue;
    }
    if (!mrb_float_p(keys[i])) return false;
    mrb_float number = mrb_float(keys[i]) + 0.0;  // -0.0 ties with 0.0
    if (number != number) return false;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    out[i] = {bits & kSignBit ? ~bits : bits | kSignBit, values[i]};
  }
  return true;
}

// Returns whichever half of the buffer ends up sorted.
Ranked* sort_ranked(Ranked* buffer, mrb_int size) {
  if (size > kRadixThreshold) return radix_sort(buffer, size, buffer + size);
  merge_sort(buffer, size, buffer + size, [](const Ranked& a, const Ranked& b) { return a.rank > b.rank; });
  return buffer;
}

bool is_plain_string(mrb_state* mrb, mrb_value key) {
  return mrb_string_p(key) && mrb_basic_ptr(key)->c == mrb->string_class;
}

// Ranks Strings by the eight bytes after those that all share. The values are their positions.
bool rank_strings(mrb_state* mrb, const mrb_value* keys, mrb_int size, Ranked* out) {
  const char* first = RSTRING_PTR(keys[0]);
  mrb_int shared = RSTRING_LEN(keys[0]);
  for (mrb_int i = 0; i < size; i++) {
    if (!is_plain_string(mrb, keys[i])) return false;
    shared = std::mismatch(first, first + shared, RSTRING_PTR(keys[i]), RSTRING_END(keys[i])).first - first;
  }
  for (mrb_int i = 0; i < size; i++) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(RSTRING_PTR(keys[i]));
    uint64_t rank = 0;
    for (mrb_int at = shared; at < shared + 8; at++)
      rank = rank << 8 | (at < RSTRING_LEN(keys[i]) ? bytes[at] : 0);
    out[i] = {rank, fixnum(i)};
  }
  return true;
}

// Orders the Strings that have the same rank, and turns positions into values.
void settle_ties(mrb_state* mrb, Ranked* sorted, Ranked* scratch, mrb_value keys, mrb_value array) {
  auto after = [&](const Ranked& a, const Ranked& b) {
    return mrb_str_cmp(mrb, elements(keys)[mrb_fixnum(a.value)], elements(keys)[mrb_fixnum(b.value)]) > 0;
  };
  for (mrb_int start = 0, end; start < length(keys); start = end) {
    for (end = start + 1; end < length(keys) && sorted[end].rank == sorted[start].rank;) end++;
    if (end - start > 1) merge_sort(sorted + start, end - start, scratch, after);
    for (mrb_int i = start; i < end; i++) sorted[i].value = elements(array)[mrb_fixnum(sorted[i].value)];
  }
}

bool sort_by_rank(mrb_state* mrb, mrb_value array, mrb_value keys) {
  mrb_int size = length(array);
  mrb_value first = elements(keys)[0];
  bool strings = is_plain_string(mrb, first);
  if (!strings && !mrb_fixnum_p(first) && !mrb_float_p(first)) return false;
  Ranked small[2 * kRadixThreshold];
  auto* buffer =
      size <= kRadixThreshold ? small : static_cast<Ranked*>(mrb_malloc(mrb, 2 * size * sizeof(Ranked)));
  bool ranked = strings ? rank_strings(mrb, elements(keys), size, buffer)
                        : rank(elements(keys), elements(array), size, buffer);
  if (ranked) {
    Ranked* sorted = sort_ranked(buffer, size);
    if (strings) settle_ties(mrb, sorted, sorted == buffer ? buffer + size : buffer, keys, array);
    mrb_value* out = elements(array);
    for (mrb_int i = 0; i < size; i++) out[i] = sorted[i].value;
  }
  if (buffer != small) mrb_free(mrb, buffer);
  return ranked;
}

// Sorts positions, so that the keys and values stay where the collector sees them.
void sort_by_comparison(mrb_state* mrb, mrb_value array, mrb_value keys, const Order& order) {
  mrb_int size = length(array);
  mrb_value buffer = mrb_str_new_capa(mrb, (size + size / 2) * sizeof(uintptr_t) + alignof(uintptr_t));
  auto address = reinterpret_cast<uintptr_t>(RSTRING_PTR(buffer));
  auto* positions = reinterpret_cast<uintptr_t*>((address + alignof(uintptr_t) - 1) & -alignof(uintptr_t));
  for (mrb_int i = 0; i < size; i++) positions[i] = i;
  merge_sort(positions, size, positions + size,
             [&](uintptr_t a, uintptr_t b) { return order(elements(keys)[a], elements(keys)[b]) > 0; });
  mrb_value* values = elements(array);
  for (mrb_int i = 0; i < size; i++) positions[i] = values[positions[i]].w;
  memcpy(values, positions, size * sizeof(mrb_value));
}

void sort_with(mrb_state* mrb, mrb_value array, mrb_value keys, Block block) {
  if (length(array) < 2) return;
  mrb_ary_modify(mrb, RARRAY(array));
  Order order(mrb, block);
  if (!order.plain() || !sort_by_rank(mrb, array, keys)) sort_by_comparison(mrb, array, keys, order);
  mrb_write_barrier(mrb, mrb_basic_ptr(array));
}

}  // namespace

void sort(mrb_state* mrb, mrb_value array, Block block) { sort_with(mrb, array, array, block); }

mrb_value sort_by_keys(mrb_state* mrb, mrb_value array, mrb_value keys) {
  if (!mrb_array_p(keys) || length(keys) != length(array))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "one key each is needed");
  sort_with(mrb, array, keys, {});
  return array;
}

}  // namespace collections
