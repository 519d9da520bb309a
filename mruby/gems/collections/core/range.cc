// Range, and the C API of mruby/range.h.
#include <math.h>

#include "array.h"
#include "range.h"

namespace collections {

Bounds bounds_of(mrb_state* mrb, mrb_value range) {
  RRange* object = mrb_range_ptr(mrb, range);
  return {RANGE_BEG(object), RANGE_END(object), RANGE_EXCL(object) != 0};
}

int loose_order(mrb_state* mrb, mrb_value a, mrb_value b) {
  if (mrb_fixnum_p(a) && mrb_fixnum_p(b))
    return (mrb_fixnum(a) > mrb_fixnum(b)) - (mrb_fixnum(a) < mrb_fixnum(b));
  mrb_value order = send(mrb, a, MRB_OPSYM(cmp), b);
  return mrb_nil_p(order) ? kUnordered : sign_of_order(mrb, order, a, b);
}

namespace {

constexpr uint16_t kInitialized = 1;

[[noreturn]] void cannot_iterate(mrb_state* mrb, mrb_value from) {
  mrb_raisef(mrb, E_TYPE_ERROR, "can't iterate from %T", from);
}

void check_bounds(mrb_state* mrb, mrb_value first, mrb_value last) {
  if ((mrb_fixnum_p(first) && mrb_fixnum_p(last)) || mrb_nil_p(first) || mrb_nil_p(last)) return;
  if (mrb_nil_p(send(mrb, first, MRB_OPSYM(cmp), last)))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "bad value for range");
}

mrb_value set_bounds(mrb_state* mrb, RRange* range, Bounds bounds) {
  RANGE_BEG(range) = bounds.first;
  RANGE_END(range) = bounds.last;
  RANGE_EXCL(range) = bounds.exclusive;
  range->flags |= kInitialized;

  mrb_gc_barrier_all(mrb, range);
  return mrb_obj_value(range);
}

mrb_value initialize_once(mrb_state* mrb, mrb_value self, Bounds bounds) {
  check_frozen(mrb, self);
  if (mrb_range_raw_ptr(self)->flags & kInitialized)
    mrb_name_error(mrb, MRB_SYM(initialize), "'initialize' called twice");
  return set_bounds(mrb, mrb_range_raw_ptr(self), bounds);
}

mrb_value initialize(mrb_state* mrb, mrb_value self, mrb_value first, mrb_value last, Optional exclusive) {
  check_bounds(mrb, first, last);
  initialize_once(mrb, self, {first, last, mrb_test(exclusive.or_nil())});
  return mrb_obj_class(mrb, self) == mrb->range_class ? mrb_obj_freeze(mrb, self) : self;
}

mrb_value initialize_copy(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!mrb_range_p(other)) mrb_raise(mrb, E_TYPE_ERROR, "initialize_copy should take same class object");
  return identical(self, other) ? self : initialize_once(mrb, self, bounds_of(mrb, other));
}

mrb_value begin(mrb_state* mrb, mrb_value self) { return bounds_of(mrb, self).first; }
mrb_value end(mrb_state* mrb, mrb_value self) { return bounds_of(mrb, self).last; }
bool excludes_end(mrb_state* mrb, mrb_value self) { return bounds_of(mrb, self).exclusive; }

template <bool (*same)(mrb_state*, mrb_value, mrb_value)>
bool equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!mrb_range_p(other)) return false;
  Bounds a = bounds_of(mrb, self);
  Bounds b = bounds_of(mrb, other);
  return a.exclusive == b.exclusive && same(mrb, a.first, b.first) && same(mrb, a.last, b.last);
}

mrb_value hash_code(mrb_state* mrb, mrb_value self) {
  Bounds range = bounds_of(mrb, self);
  return hash_result(combine(combine(range.exclusive, hash_of(mrb, range.first)), hash_of(mrb, range.last)));
}

mrb_value to_s(mrb_state* mrb, mrb_value self) {
  Bounds range = bounds_of(mrb, self);
  return mrb_format(mrb, "%v%s%v", range.first, range.exclusive ? "..." : "..", range.last);
}

mrb_value inspect(mrb_state* mrb, mrb_value self) {
  Bounds range = bounds_of(mrb, self);
  mrb_value text = mrb_str_new_capa(mrb, 16);
  if (!mrb_nil_p(range.first) || mrb_nil_p(range.last)) append_inspection(mrb, text, range.first);
  mrb_str_cat_cstr(mrb, text, range.exclusive ? "..." : "..");
  if (!mrb_nil_p(range.last) || mrb_nil_p(range.first)) append_inspection(mrb, text, range.last);
  return text;
}

bool covers_value(mrb_state* mrb, mrb_value self, mrb_value value) {
  Bounds range = bounds_of(mrb, self);
  return (mrb_nil_p(range.first) || loose_order(mrb, range.first, value) <= 0) &&
         (mrb_nil_p(range.last) || loose_order(mrb, value, range.last) <= -range.exclusive);
}

// Whether nothing lies from `first` up to the end of `range`.
bool ends_before(mrb_state* mrb, Bounds range, mrb_value first) {
  return !mrb_nil_p(first) && !mrb_nil_p(range.last) &&
         loose_order(mrb, first, range.last) > -range.exclusive;
}

bool covers(mrb_state* mrb, mrb_value self, mrb_value value) {
  if (!mrb_range_p(value)) return covers_value(mrb, self, value);
  Bounds outer = bounds_of(mrb, self);
  Bounds inner = bounds_of(mrb, value);
  if (mrb_nil_p(inner.last) && !mrb_nil_p(outer.last)) return false;
  if (mrb_nil_p(inner.first) ? !mrb_nil_p(outer.first) : !covers_value(mrb, self, inner.first)) return false;
  if (ends_before(mrb, inner, inner.first)) return false;
  if (mrb_nil_p(outer.last)) return !mrb_nil_p(inner.last) || !outer.exclusive || inner.exclusive;
  int order = loose_order(mrb, outer.last, inner.last);
  if (order == kUnordered) return false;
  if (order > 0 || (order == 0 && (inner.exclusive || !outer.exclusive))) return true;
  if (outer.exclusive || !inner.exclusive || mrb_nil_p(inner.first)) return false;
  if (is_numeric(mrb, inner.last) ? !is_integer(inner.first) || !is_integer(inner.last)
                                  : !responds(mrb, inner.first, MRB_SYM(succ))) {
    return false;
  }
  return covers_value(mrb, self, send(mrb, value, MRB_SYM(max)));
}

bool overlaps(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!mrb_range_p(other)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Range)", other);
  Bounds a = bounds_of(mrb, self);
  Bounds b = bounds_of(mrb, other);
  auto unordered = [&](mrb_value x, mrb_value y) {
    return !mrb_nil_p(x) && !mrb_nil_p(y) && loose_order(mrb, x, y) == kUnordered;
  };
  return !ends_before(mrb, a, b.first) && !ends_before(mrb, b, a.first) && !unordered(a.first, b.first) &&
         !unordered(a.last, b.last) && !ends_before(mrb, a, a.first) && !ends_before(mrb, b, b.first);
}

bool is_linear(mrb_state* mrb, mrb_value value) {
  return is_numeric(mrb, value) || (mrb_class_defined_id(mrb, MRB_SYM(Time)) &&
                                    mrb_obj_is_kind_of(mrb, value, mrb_class_get_id(mrb, MRB_SYM(Time))));
}

bool is_one_ascii_character(mrb_value value) {
  return mrb_string_p(value) && RSTRING_LEN(value) == 1 && ISASCII(RSTRING_PTR(value)[0]);
}

bool includes(mrb_state* mrb, mrb_value self, mrb_value value) {
  Bounds range = bounds_of(mrb, self);
  if (is_one_ascii_character(range.first) && is_one_ascii_character(range.last)) {
    value = try_convert(mrb, value, mrb->string_class, MRB_SYM(to_str));
    return is_one_ascii_character(value) && covers_value(mrb, self, value);
  }
  if (is_linear(mrb, range.first) || is_linear(mrb, range.last)) return covers_value(mrb, self, value);
  if (mrb_nil_p(range.first) && mrb_nil_p(range.last) && is_linear(mrb, value)) return true;
  if (mrb_nil_p(range.first) || mrb_nil_p(range.last)) {
    mrb_raise(mrb, E_TYPE_ERROR, "cannot determine inclusion in beginless/endless ranges");
  }
  if (mrb_string_p(range.first)) value = try_convert(mrb, value, mrb->string_class, MRB_SYM(to_str));
  bool found = false;
  for_each(mrb, self, [&](mrb_value item) { return !(found = equal(mrb, item, value)); });
  return found;
}

mrb_value each(mrb_state* mrb, mrb_value self, Block block) {
  return iterate_range(mrb, self, [&](Rest values) {
    yield_all(mrb, block, values);
    return true;
  });
}

mrb_value predecessor(mrb_state* mrb, mrb_value integer) { return add(mrb, integer, fixnum(-1)); }
mrb_value last_integer(mrb_state* mrb, Bounds range) {
  return range.exclusive ? predecessor(mrb, range.last) : range.last;
}

// Counts down from the end of a Range that ends in an Integer.
void descend(mrb_state* mrb, Bounds range, Function<bool(mrb_value)> visit) {
  mrb_value value = last_integer(mrb, range);
  while ((mrb_nil_p(range.first) || loose_order(mrb, value, range.first) >= 0) && visit(value))
    value = predecessor(mrb, value);
}

bool descends(Bounds range) {
  return is_integer(range.last) && (is_integer(range.first) || mrb_nil_p(range.first));
}

mrb_value reverse_each(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  Bounds range = bounds_of(mrb, self);
  if (mrb_nil_p(range.last)) cannot_iterate(mrb, range.last);
  if (!descends(range)) {
    send_all(mrb, all_items(mrb, self, {}), MRB_SYM(reverse_each), {}, block);
    return self;
  }
  descend(mrb, range, [&](mrb_value value) {
    yield(mrb, block, value);
    return true;
  });
  return self;
}

mrb_value size(mrb_state* mrb, mrb_value self) {
  Bounds range = bounds_of(mrb, self);
  if (range.small()) return mrb_int_value(mrb, range.count());
  if (!responds(mrb, range.first, MRB_SYM(succ))) cannot_iterate(mrb, range.first);
  if (!is_integer(range.first)) return nil();
  if (!mrb_nil_p(range.last) && !is_numeric(mrb, range.last)) return nil();
  return count_steps(mrb, range, fixnum(1));
}

mrb_value count(mrb_state* mrb, mrb_value self, Optional wanted, Block block) {
  Bounds range = bounds_of(mrb, self);
  if (!wanted && !block) {
    if (mrb_nil_p(range.first) || mrb_nil_p(range.last)) return mrb_float_value(mrb, INFINITY);
    if (range.integers()) return size(mrb, self);
  }
  return fixnum(count_items(mrb, self, wanted, block));
}

mrb_value to_a(mrb_state* mrb, mrb_value self) {
  Bounds range = bounds_of(mrb, self);
  if (mrb_nil_p(range.last)) mrb_raise(mrb, E_RANGE_ERROR, "cannot convert endless range to an array");
  if (!range.small() || !mrb_vm_builtin_p(mrb, self, MRB_SYM(each))) return all_items(mrb, self, {});
  if (range.count() > kMaxArrayLength) mrb_raise(mrb, E_RANGE_ERROR, "range too big to convert to an array");
  mrb_value array = unfilled_array(mrb, range.count());
  mrb_value* out = elements(array);
  for (mrb_int i = 0, total = range.count(); i < total; i++) out[i] = fixnum(mrb_fixnum(range.first) + i);
  return array;
}

mrb_value first(mrb_state* mrb, mrb_value self, Optional count) {
  mrb_value value = begin(mrb, self);
  if (mrb_nil_p(value)) mrb_raise(mrb, E_RANGE_ERROR, "cannot get the first element of beginless range");
  return count ? first_items(mrb, self, to_count(mrb, count.value, "negative array size (or size too big)"))
               : value;
}

mrb_value highest_integers(mrb_state* mrb, Bounds range, mrb_int wanted) {
  mrb_value result = mrb_ary_new(mrb);
  descend(mrb, range, [&](mrb_value value) {
    if (length(result) < wanted) mrb_ary_push(mrb, result, value);
    return length(result) < wanted;
  });
  return result;
}

mrb_value last(mrb_state* mrb, mrb_value self, Optional count) {
  Bounds range = bounds_of(mrb, self);
  if (mrb_nil_p(range.last)) mrb_raise(mrb, E_RANGE_ERROR, "cannot get the last element of endless range");
  if (!count) return range.last;
  if (!range.integers()) return send(mrb, to_a(mrb, self), MRB_SYM(last), count.value);
  return send(mrb, highest_integers(mrb, range, to_count(mrb, count.value, "negative array size")),
              MRB_SYM_B(reverse));
}

mrb_value min(mrb_state* mrb, mrb_value self, Optional count, Block block) {
  Bounds range = bounds_of(mrb, self);
  if (mrb_nil_p(range.first)) mrb_raise(mrb, E_RANGE_ERROR, "cannot get the minimum of beginless range");
  if (block) {
    if (mrb_nil_p(range.last))
      mrb_raise(mrb, E_RANGE_ERROR, "cannot get the minimum of endless range with custom comparison method");
    return minimum(mrb, self, count, block);
  }
  if (count) return first(mrb, self, count);
  return !mrb_nil_p(range.last) && Order(mrb)(range.first, range.last) > -range.exclusive ? nil()
                                                                                          : range.first;
}

mrb_value max(mrb_state* mrb, mrb_value self, Optional count, Block block) {
  Bounds range = bounds_of(mrb, self);
  if (mrb_nil_p(range.last)) mrb_raise(mrb, E_RANGE_ERROR, "cannot get the maximum of endless range");
  if (count && !block && descends(range))
    return highest_integers(mrb, range, to_count(mrb, count.value, "negative size (%i)"));
  if (block || count || (range.exclusive && !is_numeric(mrb, range.last))) {
    if (mrb_nil_p(range.first))
      mrb_raise(mrb, E_RANGE_ERROR,
                "cannot get the maximum of beginless range with custom comparison method");
    return maximum(mrb, self, count, block);
  }
  int order = mrb_nil_p(range.first) ? -1 : Order(mrb)(range.first, range.last);
  if (order > 0) return nil();
  if (!range.exclusive) return range.last;
  if (!is_integer(range.last)) mrb_raise(mrb, E_TYPE_ERROR, "cannot exclude non Integer end value");
  if (order == 0) return nil();
  if (!descends(range)) mrb_raise(mrb, E_TYPE_ERROR, "cannot exclude end value with non Integer begin value");
  return predecessor(mrb, range.last);
}

mrb_value both_ends(mrb_state* mrb, mrb_value self, Block block) {
  if (block) return minmax(mrb, self, block);
  mrb_value lowest = send(mrb, self, MRB_SYM(min));
  return pair(mrb, lowest, send(mrb, self, MRB_SYM(max)));
}

mrb_value total(mrb_state* mrb, mrb_value self, Optional initial, Block block) {
  Bounds range = bounds_of(mrb, self);
  mrb_value start = initial ? initial.value : fixnum(0);
  if (block || !range.integers() || !is_integer(start)) return sum(mrb, self, initial, block);
  mrb_value twice =
      send(mrb, size(mrb, self), MRB_OPSYM(mul), add(mrb, range.first, last_integer(mrb, range)));
  return add(mrb, start, send(mrb, twice, MRB_OPSYM(div), fixnum(2)));
}

void iterate_by_successor(mrb_state* mrb, Bounds range, Visitor visit) {
  mrb_value value = range.first;
  if (!responds(mrb, value, MRB_SYM(succ))) cannot_iterate(mrb, value);
  int arena = mrb_gc_arena_save(mrb);
  for (;; value = send(mrb, value, MRB_SYM(succ))) {
    int order = mrb_nil_p(range.last) ? -1 : loose_order(mrb, value, range.last);
    if (order > -range.exclusive || !emit(visit, value) || order == 0) return;
    mrb_gc_arena_restore(mrb, arena);
  }
}

void iterate_text(mrb_state* mrb, Bounds range, Visitor visit) {
  bool symbols = mrb_symbol_p(range.first);
  auto text = [&](mrb_value value) { return mrb_symbol_p(value) ? mrb_obj_as_string(mrb, value) : value; };
  const mrb_value limit[] = {text(range.last), mrb_bool_value(range.exclusive)};
  auto pass_on = [&](Rest values) {
    return symbols ? emit(visit, mrb_str_intern(mrb, values[0])) : visit(values);
  };
  visit_call(mrb, text(range.first), MRB_SYM(upto), {2, limit}, pass_on);
}

}  // namespace

mrb_value iterate_range(mrb_state* mrb, mrb_value self, Visitor visit) {
  Bounds range = bounds_of(mrb, self);
  bool endless = mrb_nil_p(range.last) || (mrb_float_p(range.last) && mrb_float(range.last) == INFINITY);
  if (mrb_fixnum_p(range.first) && (endless || mrb_fixnum_p(range.last))) {
    mrb_int stop = endless ? MRB_FIXNUM_MAX : mrb_fixnum(range.last) + !range.exclusive;
    int arena = mrb_gc_arena_save(mrb);
    for (mrb_int i = mrb_fixnum(range.first); i < stop; i++) {
      if (!emit(visit, fixnum(i))) return self;
      mrb_gc_arena_restore(mrb, arena);
    }
    if (endless) iterate_by_successor(mrb, {fixnum(stop), nil(), false}, visit);
  } else if ((mrb_string_p(range.first) || mrb_symbol_p(range.first)) && !endless) {
    iterate_text(mrb, range, visit);
  } else {
    iterate_by_successor(mrb, range, visit);
  }
  return self;
}

}  // namespace collections

using namespace collections;

MRB_API RRange* mrb_range_ptr(mrb_state* mrb, mrb_value range) {
  if (!(mrb_range_raw_ptr(range)->flags & kInitialized))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "uninitialized range");
  return mrb_range_raw_ptr(range);
}

MRB_API mrb_value mrb_range_new(mrb_state* mrb, mrb_value first, mrb_value last, mrb_bool exclusive) {
  check_bounds(mrb, first, last);
  auto* range = static_cast<RRange*>(
      mrb_heap_alloc(mrb, sizeof(RRange), MRB_TT_RANGE, mrb->range_class, MRB_FL_OBJ_IS_FROZEN, 0));
  mrb_value result = set_bounds(mrb, range, {first, last, exclusive != 0});
  mrb_gc_arena_push(mrb, range);
  return result;
}

MRB_API enum mrb_range_beg_len mrb_range_beg_len(mrb_state* mrb, mrb_value value, mrb_int* start,
                                                 mrb_int* count, mrb_int size, mrb_bool truncate) {
  if (!mrb_range_p(value)) return MRB_RANGE_TYPE_MISMATCH;
  Bounds range = bounds_of(mrb, value);
  mrb_int from = mrb_nil_p(range.first) ? 0 : to_int(mrb, range.first);
  mrb_int to = mrb_nil_p(range.last) ? -1 : to_int(mrb, range.last);
  if (from < 0) from += size;
  if (from < 0 || (truncate && from > size)) return MRB_RANGE_OUT;
  if (to < 0) to += size;
  if ((!range.exclusive || mrb_nil_p(range.last)) && to < MRB_INT_MAX) to++;
  if (truncate && to > size) to = size;
  *start = from;
  *count = to > from ? to - from : 0;
  return MRB_RANGE_OK;
}

void mrb_gc_mark_range(mrb_state* mrb, RRange* range) {
  mrb_gc_mark_value(mrb, RANGE_BEG(range));
  mrb_gc_mark_value(mrb, RANGE_END(range));
}

extern "C" void mrb_init_range(mrb_state* mrb) {
  mrb->range_class = mrb_define_class_id(mrb, MRB_SYM(Range), mrb->object_class);
  MRB_SET_INSTANCE_TT(mrb->range_class, MRB_TT_RANGE);
  mrb_include_module(mrb, mrb->range_class, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  Methods range(mrb, mrb->range_class);
  range.define<initialize>(MRB_SYM(initialize));
  range.define<initialize_copy>(MRB_SYM(initialize_copy));
  range.define<begin>(MRB_SYM(begin));
  range.define<end>(MRB_SYM(end));
  range.define<excludes_end>(MRB_SYM_Q(exclude_end));
  range.define<equals<equal>>(MRB_OPSYM(eq));
  range.define<equals<eql>>(MRB_SYM_Q(eql));
  range.define<hash_code>(MRB_SYM(hash));
  range.define<to_s>(MRB_SYM(to_s));
  range.define<inspect>(MRB_SYM(inspect));
  range.define<covers_value>(MRB_OPSYM(eqq));
  range.define<covers>(MRB_SYM_Q(cover));
  range.define<overlaps>(MRB_SYM_Q(overlap));
  range.define<includes>(MRB_SYM_Q(include), MRB_SYM_Q(member));
  range.define<each>(MRB_SYM(__each));
  range.define<reverse_each>(MRB_SYM(reverse_each));
  range.define<size>(MRB_SYM(size));
  range.define<count>(MRB_SYM(count));
  range.define<to_a>(MRB_SYM(to_a), MRB_SYM(entries));
  range.define<first>(MRB_SYM(first));
  range.define<last>(MRB_SYM(last));
  range.define<min>(MRB_SYM(min));
  range.define<max>(MRB_SYM(max));
  range.define<both_ends>(MRB_SYM(minmax));
  range.define<total>(MRB_SYM(__sum));
  define_steps(range, mrb);
}
