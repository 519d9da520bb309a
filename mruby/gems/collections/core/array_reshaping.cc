// Array: reordering, joining, flattening and printing.
#include <mruby/globals.h>
#include <string.h>

#include <algorithm>

#include "array.h"

namespace collections {
namespace {

void copy_values(mrb_value* to, const mrb_value* from, mrb_int count) {
  if (count > 0) memmove(to, from, count * sizeof(mrb_value));
}

mrb_value plus(mrb_state* mrb, mrb_value self, mrb_value other) {
  other = to_array(mrb, other);
  mrb_value result = unfilled_array(mrb, length(self) + length(other));
  copy_values(elements(result), elements(self), length(self));
  copy_values(elements(result) + length(self), elements(other), length(other));
  return result;
}

class Joiner {
 public:
  Joiner(mrb_state* mrb, mrb_value separator, mrb_int count)
      : mrb_(mrb),
        separator_(separator),
        text_(mrb_str_set_encoding(mrb_str_new_capa(mrb, count * 4), MRB_ENC_ASCII)) {}

  mrb_value join(mrb_value array) {
    int arena = mrb_gc_arena_save(mrb_);
    for (mrb_int i = 0; i < length(array); i++) {
      if (i > 0 && !mrb_nil_p(separator_)) mrb_str_cat_str(mrb_, text_, separator_);
      append(elements(array)[i]);
      mrb_gc_arena_restore(mrb_, arena);
    }
    return text_;
  }

 private:
  void append(mrb_value element) {
    mrb_state* mrb = mrb_;
    mrb_value piece = element;
    if (may_convert(element)) {
      piece = try_convert(mrb, element, mrb->string_class, MRB_SYM(to_str));
      if (mrb_nil_p(piece)) piece = try_array(mrb, element);
      if (mrb_nil_p(piece)) piece = element;
    }
    if (!mrb_array_p(piece)) {
      if (!mrb_string_p(piece)) piece = mrb_obj_as_string(mrb, piece);
      if (RSTRING_LEN(text_) == 0) mrb_str_set_encoding(text_, mrb_str_encoding(piece));
      mrb_str_cat_str(mrb, text_, piece);
    } else if (mrb_nil_p(
                   guard_recursion(mrb, MRB_SYM(join), element, nil(), nil(), [&] { return join(piece); }))) {
      mrb_raise(mrb, E_ARGUMENT_ERROR, "recursive array join");
    }
  }

  static bool may_convert(mrb_value value) {
    return !mrb_immediate_p(value) && !mrb_string_p(value) && !mrb_array_p(value);
  }

  mrb_state* mrb_;
  mrb_value separator_;
  mrb_value text_;
};

mrb_value join(mrb_state* mrb, mrb_value self, Optional separator) {
  mrb_value text = separator.or_nil();
  if (mrb_nil_p(text)) text = GLOBAL("$,");
  if (length(self) > 0 && !mrb_nil_p(text) && !mrb_string_p(text)) {
    text = convert(mrb, text, mrb->string_class, MRB_SYM(to_str));
  }
  return Joiner(mrb, text, length(self)).join(self);
}

mrb_value times(mrb_state* mrb, mrb_value self, mrb_value factor) {
  mrb_value separator =
      mrb_fixnum_p(factor) ? nil() : try_convert(mrb, factor, mrb->string_class, MRB_SYM(to_str));
  if (!mrb_nil_p(separator)) return join(mrb, self, {separator});
  mrb_int count = to_count(mrb, factor, "argument must be non-negative");
  mrb_int size = length(self);
  if (size > 0 && count > kMaxArrayLength / size) mrb_raise(mrb, E_ARGUMENT_ERROR, "argument too big");
  mrb_int total = size * count;
  mrb_value result = unfilled_array(mrb, total);
  if (total == 0) return result;
  mrb_value* out = elements(result);
  copy_values(out, elements(self), size);
  for (mrb_int done = size; done < total; done *= 2) {
    copy_values(out + done, out, done < total - done ? done : total - done);
  }
  return result;
}

mrb_value inspect(mrb_state* mrb, mrb_value self) {
  mrb_value text = guard_recursion(mrb, MRB_SYM(inspect), self, nil(), nil(), [&] {
    mrb_value list = mrb_str_new_lit(mrb, "[");
    for (mrb_int i = 0; i < length(self); i++) {
      if (i > 0) mrb_str_cat_lit(mrb, list, ", ");
      append_inspection(mrb, list, elements(self)[i]);
    }
    return mrb_str_cat_lit(mrb, list, "]");
  });
  return mrb_nil_p(text) ? mrb_str_new_lit(mrb, "[...]") : text;
}

void reverse_values(mrb_value* values, mrb_int count) {
  for (mrb_int i = 0; i < count / 2; i++) std::swap(values[i], values[count - 1 - i]);
}

mrb_value reverse_in_place(mrb_state* mrb, mrb_value self) {
  reverse_values(writable(mrb, self), length(self));
  return self;
}

mrb_value reverse(mrb_state* mrb, mrb_value self) {
  mrb_value result = unfilled_array(mrb, length(self));
  std::reverse_copy(elements(self), elements(self) + length(self), elements(result));
  return result;
}

// How many elements move from the front to the back.
mrb_int rotation(mrb_state* mrb, mrb_value self, Optional count) {
  mrb_int steps = count ? to_int(mrb, count.value) : 1;
  mrb_int size = length(self);
  if (steps >= 0 && steps < size) return steps;
  if (size == 0) return 0;
  steps %= size;
  return steps < 0 ? steps + size : steps;
}

mrb_value rotate(mrb_state* mrb, mrb_value self, Optional count) {
  mrb_int front = rotation(mrb, self, count);
  mrb_int back = length(self) - front;
  mrb_value result = unfilled_array(mrb, front + back);
  copy_values(elements(result), elements(self) + front, back);
  copy_values(elements(result) + back, elements(self), front);
  return result;
}

mrb_value rotate_in_place(mrb_state* mrb, mrb_value self, Optional count) {
  constexpr mrb_int kSpare = 64;
  mrb_int front = rotation(mrb, self, count);
  mrb_int back = length(self) - front;
  mrb_value* values = writable(mrb, self);
  mrb_value spare[kSpare];
  if (front <= kSpare) {
    copy_values(spare, values, front);
    copy_values(values, values + front, back);
    copy_values(values + back, spare, front);
  } else if (back <= kSpare) {
    copy_values(spare, values + front, back);
    copy_values(values + back, values, front);
    copy_values(values, spare, back);
  } else {
    reverse_values(values, front);
    reverse_values(values + front, back);
    reverse_values(values, front + back);
  }
  return self;
}

mrb_value transpose(mrb_state* mrb, mrb_value self) {
  mrb_value rows = copy_of(mrb, self);
  mrb_int height = length(rows);
  if (height == 0) return rows;
  for (mrb_int y = 0; y < height; y++) {
    if (!mrb_array_p(elements(rows)[y])) mrb_ary_set(mrb, rows, y, to_array(mrb, elements(rows)[y]));
  }
  mrb_int width = length(elements(rows)[0]);
  for (mrb_value row : spread(rows)) {
    if (length(row) != width) {
      mrb_raisef(mrb, E_INDEX_ERROR, "element size differs (%i should be %i)", length(row), width);
    }
  }
  mrb_value columns = mrb_ary_new_capa(mrb, width);
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int x = 0; x < width; x++) {
    mrb_value column = unfilled_array(mrb, height);
    mrb_value *out = elements(column), *all = elements(rows);
#pragma GCC unroll 4
    for (mrb_int y = 0; y < height; y++) out[y] = elements(all[y])[x];
    elements(columns)[RARRAY(columns)->len++] = column;
    mrb_gc_barrier(mrb, RARRAY(columns), column);
    mrb_gc_arena_restore(mrb, arena);
  }
  return columns;
}

// An Array that holds itself shows up as unbounded depth, so the path is checked each time that doubles.
void check_not_recursive(mrb_state* mrb, mrb_value path, mrb_value array) {
  for (mrb_int i = 0; i < length(path); i += 2) {
    if (identical(elements(path)[i], array))
      mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to flatten recursive array");
  }
}

mrb_value flatten_to(mrb_state* mrb, mrb_value array, Optional limit, bool* changed) {
  mrb_int levels = limit.given_and_not_nil() ? to_int(mrb, limit.value) : -1;
  mrb_value result = mrb_ary_new_capa(mrb, length(array));
  mrb_value path = mrb_ary_new(mrb);  // pairs of an enclosing Array and the index to go on from
  mrb_int depth = 0;
  mrb_int checked_depth = 8;
  for (mrb_int i = 0;;) {
    if (i >= length(array)) {
      if (depth-- == 0) return result;
      i = mrb_fixnum(mrb_ary_pop(mrb, path));
      array = mrb_ary_pop(mrb, path);
      continue;
    }
    mrb_value element = elements(array)[i++];
    mrb_value inner = depth == levels || mrb_string_p(element) ? nil() : try_array(mrb, element);
    if (mrb_nil_p(inner)) {
      mrb_ary_push(mrb, result, element);
      continue;
    }
    *changed = true;
    if (depth + 1 == levels) {
      mrb_ary_concat(mrb, result, inner);
      continue;
    }
    mrb_ary_push(mrb, path, array);
    mrb_ary_push(mrb, path, fixnum(i));
    if (++depth == checked_depth && levels < 0) {
      check_not_recursive(mrb, path, inner);
      checked_depth *= 2;
    }
    array = inner;
    i = 0;
  }
}

mrb_value flatten(mrb_state* mrb, mrb_value self, Optional limit) {
  bool changed = false;
  return flatten_to(mrb, self, limit, &changed);
}

mrb_value flatten_in_place(mrb_state* mrb, mrb_value self, Optional limit) {
  check_frozen(mrb, self);
  bool changed = false;
  mrb_value flat = flatten_to(mrb, self, limit, &changed);
  if (!changed) return nil();
  mrb_ary_replace(mrb, self, flat);
  return self;
}

// One step of `flat_map`.
mrb_value push_flat(mrb_state* mrb, mrb_value self, mrb_value value) {
  append_flat(mrb, self, value);
  return self;
}

mrb_value sorted(mrb_state* mrb, mrb_value self, Block block) {
  mrb_value result = copy_of(mrb, self);
  sort(mrb, result, block);
  return result;
}

mrb_value sort_in_place(mrb_state* mrb, mrb_value self, Block block) {
  check_frozen(mrb, self);
  if (length(self) > 1) mrb_ary_replace(mrb, self, sorted(mrb, self, block));
  return self;
}

mrb_value sort_by_in_place(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  check_frozen(mrb, self);
  if (length(self) > 1)
    mrb_ary_replace(mrb, self, to_array(mrb, send_all(mrb, self, MRB_SYM(sort_by), {}, block)));
  return self;
}

mrb_value to_h(mrb_state* mrb, mrb_value self, Block block) {
  mrb_value hash = mrb_hash_new_capa(mrb, length(self));
  for (mrb_int i = 0; i < length(self); i++) {
    mrb_value element = elements(self)[i];
    store_pair(mrb, hash, block ? yield(mrb, block, element) : element, i);
  }
  return hash;
}

mrb_value zip(mrb_state* mrb, mrb_value self, Rest others, Block block) {
  mrb_value columns = mrb_ary_new_capa(mrb, others.size);
  for (mrb_value other : others) {
    mrb_value column = try_array(mrb, other);
    if (mrb_nil_p(column)) {
      check_zippable(mrb, other);
      column = first_items(mrb, other, length(self));
    }
    mrb_ary_push(mrb, columns, column);
  }
  mrb_value rows = block ? nil() : mrb_ary_new_capa(mrb, length(self));
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int i = 0; i < length(self); i++) {
    mrb_value row = unfilled_array(mrb, others.size + 1);
    mrb_value* out = elements(row);
    *out++ = elements(self)[i];
    for (mrb_value column : spread(columns)) *out++ = i < length(column) ? elements(column)[i] : nil();
    if (block) {
      yield(mrb, block, row);
    } else {
      mrb_ary_push(mrb, rows, row);
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return rows;
}

}  // namespace

void append_flat(mrb_state* mrb, mrb_value array, mrb_value value) {
  mrb_value several = try_array(mrb, value);
  if (mrb_nil_p(several)) {
    mrb_ary_push(mrb, array, value);
  } else {
    mrb_ary_concat(mrb, array, several);
  }
}

void define_array_reshaping(const Methods& array, mrb_state* mrb) {
  array.define<plus>(MRB_OPSYM(add));
  array.define<times>(MRB_OPSYM(mul));
  array.define<join>(MRB_SYM(join));
  array.define<inspect>(MRB_SYM(inspect), MRB_SYM(to_s));
  array.define<reverse>(MRB_SYM(reverse));
  array.define<reverse_in_place>(MRB_SYM_B(reverse));
  array.define<rotate>(MRB_SYM(rotate));
  array.define<rotate_in_place>(MRB_SYM_B(rotate));
  array.define<transpose>(MRB_SYM(transpose));
  array.define<flatten>(MRB_SYM(flatten));
  array.define<flatten_in_place>(MRB_SYM_B(flatten));
  array.define<push_flat>(MRB_SYM(__push_flat));
  array.define<sorted>(MRB_SYM(sort));
  array.define<sort_in_place>(MRB_SYM_B(sort));
  array.define<sort_by_keys>(MRB_SYM(__sort_by_keys));
  array.define<sort_by_in_place>(MRB_SYM_B(sort_by));
  array.define<to_h>(MRB_SYM(to_h));
  array.define<zip>(MRB_SYM(zip));
}

}  // namespace collections

MRB_API mrb_value mrb_ary_join(mrb_state* mrb, mrb_value array, mrb_value separator) {
  return collections::join(mrb, array,
                           {mrb_nil_p(separator) ? separator : mrb_obj_as_string(mrb, separator)});
}
