// Array: creating, reading, writing, adding and removing by position.
#include <string.h>

#include <algorithm>

#include "array.h"

namespace collections {

mrb_value subarray(mrb_state* mrb, mrb_value array, mrb_int start, mrb_int count) {
  mrb_int available = length(array) - start;
  if (count > available) count = available;
  return count <= 0 ? mrb_ary_new(mrb) : mrb_ary_subseq(mrb, array, start, count);
}

namespace {

void fill_with(mrb_value* out, mrb_int count, mrb_value value) {
  constexpr mrb_int kRun = 64;
  for (mrb_int i = 0; i < count && i < kRun; i++) out[i] = value;
  // Runs double up to a size that stays in the cache.
  for (mrb_int done = kRun, run; done < count; done += run) {
    run = std::min({done, count - done, 16 * kRun});
    memcpy(out + done, out, run * sizeof(mrb_value));
  }
}

mrb_value create(mrb_state* mrb, mrb_value type, Rest values) {
  mrb_value array = mrb_obj_value(mrb_ary_alloc(mrb, MRB_TT_ARRAY, mrb_class_ptr(type), values.size));
  mrb_ary_cat(mrb, array, values.values, values.size);
  return array;
}

mrb_value try_convert_array(mrb_state* mrb, mrb_value type, mrb_value object) {
  return try_array(mrb, object);
}

// All of `initialize` but its loop. Gives the number of elements that a block has to supply.
mrb_int prepare(mrb_state* mrb, mrb_value self, mrb_value size, mrb_value value, mrb_value block_given) {
  mrb_value other = try_array(mrb, size);
  if (!mrb_nil_p(other) && mrb_nil_p(value)) {
    mrb_ary_replace(mrb, self, other);
    return 0;
  }
  mrb_int count = to_count(mrb, size, "negative array size");
  if (count > kMaxArrayLength) mrb_raise(mrb, E_ARGUMENT_ERROR, "array size too big");
  check_frozen(mrb, self);
  if (length(self) > 0) mrb_ary_clear(mrb, self);
  mrb_ary_reserve(mrb, RARRAY(self), count);
  if (mrb_test(block_given)) return count;
  fill_with(writable(mrb, self), count, value);
  ARY_SET_LEN(RARRAY(self), count);
  return 0;
}

mrb_int size(mrb_state* mrb, mrb_value self) { return length(self); }
bool is_empty(mrb_state* mrb, mrb_value self) { return length(self) == 0; }
mrb_value sized(mrb_state* mrb, mrb_value self) { return mrb_ary_new_capa(mrb, length(self)); }
mrb_value itself(mrb_state* mrb, mrb_value self) { return self; }

mrb_value items(mrb_state* mrb, mrb_value self) {
  return mrb_vm_builtin_p(mrb, self, MRB_SYM(each)) ? self : nil();
}

mrb_value through_each(mrb_state* mrb, mrb_value self, mrb_value name, Rest values, Block block) {
  mrb_target method;
  mrb_vm_lookup(mrb, mrb_module_get_id(mrb, MRB_SYM(Enumerable)), mrb_obj_to_sym(mrb, name), &method);
  return mrb_vm_invoke(mrb, &method, self, values.size, values.values, false, block.proc);
}

mrb_value to_a(mrb_state* mrb, mrb_value self) {
  return mrb_obj_class(mrb, self) == mrb->array_class ? self : copy_of(mrb, self);
}

mrb_value at(mrb_state* mrb, mrb_value self, mrb_value index) {
  return mrb_ary_entry(self, to_int(mrb, index));
}

mrb_value slice_from(mrb_state* mrb, mrb_value self, mrb_int start, mrb_int count) {
  if (start < 0) start += length(self);
  if (start < 0 || start > length(self) || count < 0) return nil();
  return subarray(mrb, self, start, count);
}

bool is_sequence(mrb_state* mrb, mrb_value index) {
  return mrb_object_p(index) && mrb_iv_defined(mrb, index, MRB_SYM(__step));
}

mrb_value slice_stepping(mrb_state* mrb, mrb_value self, mrb_value sequence) {
  mrb_int step = to_int(mrb, send(mrb, sequence, MRB_SYM(step)));
  mrb_value from = send(mrb, sequence, MRB_SYM(begin));
  mrb_value to = send(mrb, sequence, MRB_SYM(end));
  bool exclusive = mrb_test(send(mrb, sequence, MRB_SYM_Q(exclude_end)));
  if (step == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "slice step cannot be zero");
  if (step < 0) {
    if (exclusive && !mrb_nil_p(to)) to = mrb_int_value(mrb, to_int(mrb, to) + 1);
    exclusive = false;
    std::swap(from, to);
  }
  bool unit = step == 1 || step == -1;
  mrb_int start;
  mrb_int count;
  mrb_value range = mrb_range_new(mrb, from, to, exclusive);
  bool inside = mrb_range_beg_len(mrb, range, &start, &count, length(self), unit) == MRB_RANGE_OK;
  if (!unit && (!inside || start > length(self) || count > length(self))) {
    mrb_raisef(mrb, E_RANGE_ERROR, "%!v out of range", sequence);
  }
  if (!inside) return nil();
  mrb_value span = subarray(mrb, self, start, count);
  mrb_value result = mrb_ary_new(mrb);
  for (mrb_int i = step > 0 ? 0 : length(span) - 1; i >= 0 && i < length(span);) {
    mrb_ary_push(mrb, result, elements(span)[i]);
    if (__builtin_add_overflow(i, step, &i)) break;
  }
  return result;
}

mrb_value slice(mrb_state* mrb, mrb_value self, mrb_value index, Optional count) {
  if (count) {
    mrb_int start = to_int(mrb, index);
    return slice_from(mrb, self, start, to_int(mrb, count.value));
  }
  if (mrb_range_p(index)) {
    mrb_int start;
    mrb_int span;
    if (mrb_range_beg_len(mrb, index, &start, &span, length(self), true) != MRB_RANGE_OK) return nil();
    return subarray(mrb, self, start, span);
  }
  return is_sequence(mrb, index) ? slice_stepping(mrb, self, index) : at(mrb, self, index);
}

// A position to write at, counted from the end when negative.
mrb_int write_position(mrb_state* mrb, mrb_value self, mrb_int index) {
  if (index < -length(self)) {
    mrb_raisef(mrb, E_INDEX_ERROR, "index %i too small for array; minimum: -%i", index, length(self));
  }
  if (index >= kMaxArrayLength) mrb_raisef(mrb, E_INDEX_ERROR, "index %i too big", index);
  return index < 0 ? index + length(self) : index;
}

void range_to_write(mrb_state* mrb, mrb_value self, mrb_value range, mrb_int* start, mrb_int* count) {
  if (mrb_range_beg_len(mrb, range, start, count, length(self), false) != MRB_RANGE_OK) {
    mrb_raisef(mrb, E_RANGE_ERROR, "%!v out of range", range);
  }
}

void splice(mrb_state* mrb, mrb_value self, mrb_int start, mrb_int count, mrb_value value) {
  mrb_value several = try_array(mrb, value);
  if (count < 0) mrb_raisef(mrb, E_INDEX_ERROR, "negative length (%i)", count);
  start = write_position(mrb, self, start);
  Rest values = mrb_nil_p(several) ? Rest{1, &value} : spread(several);
  mrb_ary_splice_values(mrb, RARRAY(self), start, count, values.values, values.size);
  mrb_gc_keep(mrb_ptr(several));
}

mrb_value put(mrb_state* mrb, mrb_value self, mrb_value index, mrb_value value) {
  mrb_ary_set(mrb, self, write_position(mrb, self, to_int(mrb, index)), value);
  return value;
}

mrb_value store(mrb_state* mrb, mrb_value self, mrb_value index, mrb_value second, Optional third) {
  check_frozen(mrb, self);
  mrb_int start;
  mrb_int count;
  if (third) {
    start = to_int(mrb, index);
    splice(mrb, self, start, to_int(mrb, second), third.value);
    return third.value;
  }
  if (!mrb_range_p(index)) return put(mrb, self, index, second);
  range_to_write(mrb, self, index, &start, &count);
  splice(mrb, self, start, count, second);
  return second;
}

mrb_value fetch(mrb_state* mrb, mrb_value self, mrb_value index, Optional fallback, Block block) {
  mrb_int i = to_int(mrb, index);
  mrb_int size = length(self);
  if (i >= -size && i < size) return mrb_ary_entry(self, i);
  if (block) return yield(mrb, block, index);
  if (fallback) return fallback.value;
  mrb_raisef(mrb, E_INDEX_ERROR, "index %i outside of array bounds: %i...%i", i, -size, size);
}

mrb_value fetch_values(mrb_state* mrb, mrb_value self, Rest indexes, Block block) {
  mrb_value result = mrb_ary_new_capa(mrb, indexes.size);
  for (mrb_value index : indexes) mrb_ary_push(mrb, result, fetch(mrb, self, index, {}, block));
  return result;
}

mrb_value values_at(mrb_state* mrb, mrb_value self, Rest indexes) {
  mrb_value result = mrb_ary_new_capa(mrb, indexes.size);
  for (mrb_value index : indexes) {
    if (!mrb_range_p(index)) {
      mrb_ary_push(mrb, result, at(mrb, self, index));
      continue;
    }
    mrb_int start;
    mrb_int count;
    range_to_write(mrb, self, index, &start, &count);
    if (count > kMaxArrayLength) mrb_raise(mrb, E_ARGUMENT_ERROR, "array size too big");
    mrb_int total = length(result) + count;
    mrb_ary_concat(mrb, result, subarray(mrb, self, start, count));
    mrb_ary_resize(mrb, result, total);
  }
  return result;
}

mrb_value dig_array(mrb_state* mrb, mrb_value self, mrb_value index, Rest keys) {
  return dig(mrb, at(mrb, self, index), keys);
}

mrb_value first(mrb_state* mrb, mrb_value self, Optional count) {
  if (!count) return mrb_ary_entry(self, 0);
  return subarray(mrb, self, 0, to_count(mrb, count.value, "negative array size"));
}

mrb_value last(mrb_state* mrb, mrb_value self, Optional count) {
  if (!count) return mrb_ary_entry(self, -1);
  mrb_int wanted = to_count(mrb, count.value, "negative array size");
  return subarray(mrb, self, wanted < length(self) ? length(self) - wanted : 0, wanted);
}

mrb_value take(mrb_state* mrb, mrb_value self, mrb_value count) {
  return subarray(mrb, self, 0, to_count(mrb, count, "attempt to take negative size"));
}

mrb_value drop(mrb_state* mrb, mrb_value self, mrb_value count) {
  return subarray(mrb, self, to_count(mrb, count, "attempt to drop negative size"), MRB_INT_MAX);
}

mrb_value append(mrb_state* mrb, mrb_value self, mrb_value value) {
  mrb_ary_push(mrb, self, value);
  return self;
}

mrb_value push(mrb_state* mrb, mrb_value self, Rest values) {
  check_frozen(mrb, self);
  for (mrb_value value : values) mrb_ary_push(mrb, self, value);
  return self;
}

mrb_value unshift(mrb_state* mrb, mrb_value self, Rest values) {
  check_frozen(mrb, self);
  for (mrb_int i = values.size; i-- > 0;) mrb_ary_unshift(mrb, self, values[i]);
  return self;
}

void remove(mrb_state* mrb, mrb_value self, mrb_int start, mrb_int count) {
  if (start == 0) {
    mrb_ary_drop_front(mrb, RARRAY(self), count);
  } else {
    mrb_ary_splice_values(mrb, RARRAY(self), start, count, nullptr, 0);
  }
}

mrb_value cut(mrb_state* mrb, mrb_value self, mrb_int start, mrb_int count) {
  if (start < 0) start += length(self);
  if (start < 0 || start > length(self) || count < 0) return nil();
  if (count > length(self) - start) count = length(self) - start;
  mrb_value removed = mrb_ary_new_from_values(mrb, count, elements(self) + start);
  remove(mrb, self, start, count);
  return removed;
}

mrb_value pop(mrb_state* mrb, mrb_value self, Optional count) {
  check_frozen(mrb, self);
  if (!count) return mrb_ary_pop(mrb, self);
  mrb_int wanted = to_count(mrb, count.value, "negative array size");
  return cut(mrb, self, wanted < length(self) ? length(self) - wanted : 0, wanted);
}

mrb_value shift(mrb_state* mrb, mrb_value self, Optional count) {
  check_frozen(mrb, self);
  if (!count) return mrb_ary_shift(mrb, self);
  return cut(mrb, self, 0, to_count(mrb, count.value, "negative array size"));
}

mrb_value delete_at(mrb_state* mrb, mrb_value self, mrb_value index) {
  mrb_int i = to_int(mrb, index);
  if (i < 0) i += length(self);
  if (i < 0 || i >= length(self)) return nil();
  mrb_value removed = elements(self)[i];
  remove(mrb, self, i, 1);
  return removed;
}

mrb_value slice_out(mrb_state* mrb, mrb_value self, mrb_value index, Optional count) {
  check_frozen(mrb, self);
  mrb_int start;
  if (count) {
    start = to_int(mrb, index);
    return cut(mrb, self, start, to_int(mrb, count.value));
  }
  if (!mrb_range_p(index)) return delete_at(mrb, self, index);
  mrb_int span;
  if (mrb_range_beg_len(mrb, index, &start, &span, length(self), true) != MRB_RANGE_OK) return nil();
  return cut(mrb, self, start, span);
}

mrb_value insert(mrb_state* mrb, mrb_value self, mrb_value index, Rest values) {
  check_frozen(mrb, self);
  mrb_int i = to_int(mrb, index);
  if (values.size == 0) return self;
  if (i < -length(self) - 1) {
    mrb_raisef(mrb, E_INDEX_ERROR, "index %i too small for array; minimum: -%i", i, length(self) + 1);
  }
  i = write_position(mrb, self, i < 0 ? i + length(self) + 1 : i);
  mrb_ary_splice_values(mrb, RARRAY(self), i, 0, values.values, values.size);
  return self;
}

mrb_value concat(mrb_state* mrb, mrb_value self, Rest others) {
  check_frozen(mrb, self);
  if (others.size == 1) {
    mrb_ary_concat(mrb, self, to_array(mrb, others[0]));
    return self;
  }
  mrb_value all = mrb_ary_new(mrb);
  for (mrb_value other : others) mrb_ary_concat(mrb, all, to_array(mrb, other));
  mrb_ary_concat(mrb, self, all);
  return self;
}

mrb_value replace(mrb_state* mrb, mrb_value self, mrb_value other) {
  check_frozen(mrb, self);
  other = to_array(mrb, other);
  if (!identical(self, other)) mrb_ary_replace(mrb, self, other);
  return self;
}

mrb_value clear(mrb_state* mrb, mrb_value self) { return mrb_ary_clear(mrb, self); }

mrb_value fill(mrb_state* mrb, mrb_value self, Rest values, Block block) {
  int fixed = block ? 0 : 1;
  if (values.size < fixed || values.size > fixed + 2) mrb_argnum_error(mrb, values.size, fixed, fixed + 2);
  Rest span = values.drop(fixed);
  mrb_int start = 0;
  mrb_int count;
  if (span.size == 1 && mrb_range_p(span[0])) {
    range_to_write(mrb, self, span[0], &start, &count);
  } else {
    if (span.size > 0 && !mrb_nil_p(span[0])) start = to_int(mrb, span[0]);
    if (start < 0) start = start < -length(self) ? 0 : start + length(self);
    count = span.size == 2 && !mrb_nil_p(span[1]) ? to_int(mrb, span[1]) : length(self) - start;
  }
  check_frozen(mrb, self);
  if (count <= 0) return self;
  if (start >= kMaxArrayLength || count > kMaxArrayLength - start)
    mrb_raise(mrb, E_ARGUMENT_ERROR, "argument too big");
  if (start + count > length(self)) mrb_ary_resize(mrb, self, start + count);
  if (!block) {
    fill_with(writable(mrb, self) + start, count, values[0]);
    return self;
  }
  for (mrb_int i = start; i < start + count; i++) {
    mrb_value value = yield(mrb, block, fixnum(i));
    if (i >= length(self)) break;
    mrb_ary_set(mrb, self, i, value);
  }
  return self;
}

mrb_value check_writable(mrb_state* mrb, mrb_value self) {
  check_frozen(mrb, self);
  return self;
}

}  // namespace

void define_array_access(const Methods& array, mrb_state* mrb) {
  array.singleton().define<create>(MRB_OPSYM(aref));
  array.singleton().define<try_convert_array>(MRB_SYM(try_convert));
  array.define<prepare>(MRB_SYM(__prepare));
  array.define<size>(MRB_SYM(size), MRB_SYM(length), MRB_SYM(__size));
  array.define<is_empty>(MRB_SYM_Q(empty));
  array.define<sized>(MRB_SYM(__sized));
  array.define<items>(MRB_SYM(__items));
  array.define<through_each>(MRB_SYM(__through_each));
  array.define<itself>(MRB_SYM(to_ary), MRB_SYM(deconstruct));
  array.define<to_a>(MRB_SYM(to_a));
  array.define<at>(MRB_SYM(at), MRB_SYM(__at));
  array.define<slice>(MRB_OPSYM(aref), MRB_SYM(slice));
  array.define<put>(MRB_SYM(__put));
  array.define<store>(MRB_OPSYM(aset));
  array.define<fetch>(MRB_SYM(fetch));
  array.define<fetch_values>(MRB_SYM(fetch_values));
  array.define<values_at>(MRB_SYM(values_at));
  array.define<dig_array>(MRB_SYM(dig));
  array.define<first>(MRB_SYM(first));
  array.define<last>(MRB_SYM(last));
  array.define<take>(MRB_SYM(take), MRB_SYM(__take));
  array.define<drop>(MRB_SYM(drop));
  array.define<append>(MRB_OPSYM(lshift), MRB_SYM(__push));
  array.define<push>(MRB_SYM(push), MRB_SYM(append));
  array.define<unshift>(MRB_SYM(unshift), MRB_SYM(prepend));
  array.define<pop>(MRB_SYM(pop));
  array.define<shift>(MRB_SYM(shift));
  array.define<delete_at>(MRB_SYM(delete_at));
  array.define<slice_out>(MRB_SYM_B(slice));
  array.define<insert>(MRB_SYM(insert));
  array.define<concat>(MRB_SYM(concat));
  array.define<replace>(MRB_SYM(replace), MRB_SYM(initialize_copy));
  array.define<clear>(MRB_SYM(clear));
  array.define<fill>(MRB_SYM(fill));
  array.define<check_writable>(MRB_SYM(__check_frozen));
}

}  // namespace collections

extern "C" void mrb_init_array(mrb_state* mrb) {
  using namespace collections;
  mrb->array_class = mrb_define_class_id(mrb, MRB_SYM(Array), mrb->object_class);
  MRB_SET_INSTANCE_TT(mrb->array_class, MRB_TT_ARRAY);
  mrb_include_module(mrb, mrb->array_class, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  Methods array(mrb, mrb->array_class);
  define_array_access(array, mrb);
  define_array_search(array, mrb);
  define_array_reshaping(array, mrb);
  define_array_combinations(array, mrb);
  define_array_reductions(array, mrb);
}
