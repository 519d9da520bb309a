// Array: combinations, permutations, products and cycles.
#include "array.h"

namespace collections {
namespace {

// A row of indexes, held in an Array so that a block may leave at any time.
class Odometer {
 public:
  Odometer(mrb_state* mrb, mrb_int size) : digits_(unfilled_array(mrb, size)) {
    for (mrb_int i = 0; i < size; i++) set(i, 0);
  }
  mrb_int operator[](mrb_int i) const { return mrb_fixnum(elements(digits_)[i]); }
  void set(mrb_int i, mrb_int digit) { elements(digits_)[i] = fixnum(digit); }

 private:
  mrb_value digits_;
};

// Yields each way to pick `count` elements, in lexicographic order of their indexes.
template <bool ordered, bool repeated>
mrb_value pick(mrb_state* mrb, mrb_value self, mrb_int count, Block block) {
  mrb_value pool = copy_of(mrb, self);
  mrb_int size = length(pool);
  if (count < 0 || (count > size && (!repeated || size == 0))) return self;
  Odometer chosen(mrb, count + 1);  // at the current place: the next index to try
  Odometer taken(mrb, ordered && !repeated ? size : 0);
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int place = 0;;) {
    mrb_int index = chosen[place];
    if (place == count) {
      mrb_value selection = unfilled_array(mrb, count);
      for (mrb_int i = 0; i < count; i++) elements(selection)[i] = elements(pool)[chosen[i]];
      yield(mrb, block, selection);
      mrb_gc_arena_restore(mrb, arena);
    } else {
      while (ordered && !repeated && index < size && taken[index]) index++;
      if (index < (ordered || repeated ? size : size - (count - place) + 1)) {
        if (ordered && !repeated) taken.set(index, 1);
        chosen.set(place++, index);
        chosen.set(place, ordered ? 0 : index + !repeated);
        continue;
      }
    }
    if (place-- == 0) return self;
    if (ordered && !repeated) taken.set(chosen[place], 0);
    chosen.set(place, chosen[place] + 1);
  }
}

template <bool ordered, bool repeated>
mrb_value selections(mrb_state* mrb, mrb_value self, mrb_value count, Block block) {
  mrb_int wanted = to_int(mrb, count);
  return block ? pick<ordered, repeated>(mrb, self, wanted, block) : enumerator(mrb, self);
}

mrb_value permutation(mrb_state* mrb, mrb_value self, Optional count, Block block) {
  if (!block) return enumerator(mrb, self);
  return pick<true, false>(mrb, self, count.given_and_not_nil() ? to_int(mrb, count.value) : length(self),
                           block);
}

mrb_value product(mrb_state* mrb, mrb_value self, Rest others, Block block) {
  mrb_int width = others.size + 1;
  mrb_value factors = mrb_ary_new_capa(mrb, width);
  mrb_ary_push(mrb, factors, copy_of(mrb, self));
  for (mrb_value other : others) mrb_ary_push(mrb, factors, copy_of(mrb, to_array(mrb, other)));
  mrb_int total = 1;
  bool too_big = false;
  for (mrb_value factor : spread(factors)) {
    if (length(factor) == 0) return block ? self : mrb_ary_new(mrb);
    too_big |= __builtin_mul_overflow(total, length(factor), &total);
  }
  if (too_big && !block) mrb_raise(mrb, E_RANGE_ERROR, "too big to product");
  mrb_value result = block ? self : mrb_ary_new_capa(mrb, total);
  Odometer chosen(mrb, width);
  int arena = mrb_gc_arena_save(mrb);
  for (;;) {
    mrb_value row = unfilled_array(mrb, width);
    for (mrb_int i = 0; i < width; i++) elements(row)[i] = elements(elements(factors)[i])[chosen[i]];
    if (block) {
      yield(mrb, block, row);
    } else {
      mrb_ary_push(mrb, result, row);
    }
    mrb_gc_arena_restore(mrb, arena);
    mrb_int place = width - 1;
    while (chosen[place] + 1 == length(elements(factors)[place])) {
      if (place == 0) return result;
      chosen.set(place--, 0);
    }
    chosen.set(place, chosen[place] + 1);
  }
}

mrb_value cycle(mrb_state* mrb, mrb_value self, Optional count, Block block) {
  if (!block) return enumerator(mrb, self);
  bool endless = !count.given_and_not_nil();
  for (mrb_int left = endless ? 1 : to_int(mrb, count.value); left > 0 && length(self) > 0;
       left -= !endless) {
    for (mrb_int i = 0; i < length(self); i++) yield(mrb, block, elements(self)[i]);
  }
  return nil();
}

}  // namespace

void define_array_combinations(const Methods& array, mrb_state* mrb) {
  array.define<selections<false, false>>(MRB_SYM(combination));
  array.define<selections<false, true>>(MRB_SYM(repeated_combination));
  array.define<selections<true, true>>(MRB_SYM(repeated_permutation));
  array.define<permutation>(MRB_SYM(permutation));
  array.define<product>(MRB_SYM(product));
  array.define<cycle>(MRB_SYM(cycle));
}

}  // namespace collections
