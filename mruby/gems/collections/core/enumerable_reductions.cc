// The methods of Enumerable and Array that reduce a collection to a count, a total or an extreme.
#include <math.h>

#include "array.h"
#include <mruby/collections/rounding_error.h>

#include "enumerable.h"

namespace collections {
namespace {

// How many elements match, or fail to. Stops at `enough`.
mrb_int count_matches(mrb_state* mrb, Items items, Optional pattern, Block block, bool wanted,
                      mrb_int enough) {
  mrb_int count = 0;
  if (!pattern && !block) {
    iterate_inline(mrb, items,
                   [&](Rest values) { return (count += mrb_test(packed(mrb, values)) == wanted) < enough; });
    return count;
  }
  iterate(mrb, items, [&](Rest values) {
    bool matched =
        pattern ? matches(mrb, pattern.value, packed(mrb, values)) : mrb_test(yield_all(mrb, block, values));
    count += matched == wanted;
    return count < enough;
  });
  return count;
}

// Whether exactly `expected` elements give `wanted`.
template <bool wanted, mrb_int expected>
bool counts_to(mrb_state* mrb, Items items, Optional pattern, Block block) {
  return count_matches(mrb, items, pattern, block, wanted, expected + 1) == expected;
}

bool any(mrb_state* mrb, Items items, Optional pattern, Block block) {
  return !counts_to<true, 0>(mrb, items, pattern, block);
}

Optional on_fixnums(mrb_state* mrb, mrb_sym name, mrb_value a, mrb_value b) {
  if (!mrb_fixnum_p(a) || !mrb_fixnum_p(b)) return {};
  mrb_int x = mrb_fixnum(a), y = mrb_fixnum(b), product;
  if (name == MRB_OPSYM(mul) && !__builtin_mul_overflow(x, y, &product) && FIXABLE(product))
    return {fixnum(product)};
  if (name == MRB_OPSYM(xor)) return {fixnum(x ^ y)};
  if (name == MRB_OPSYM(or)) return {fixnum(x | y)};
  return {};
}

mrb_value inject(mrb_state* mrb, Items items, Optional memo, Optional operation, Block block) {
  if (!operation && !block) {
    if (!memo) mrb_argnum_error(mrb, 0, 1, 2);
    std::swap(memo, operation);
  }
  mrb_sym name = 0;
  if (operation) {
    mrb_value text = mrb_symbol_p(operation.value)
                         ? nil()
                         : try_convert(mrb, operation.value, mrb->string_class, MRB_SYM(to_str));
    name = mrb_obj_to_sym(mrb, mrb_nil_p(text) ? operation.value : text);
  }
  if (name == MRB_OPSYM(add)) {
    iterate_inline(mrb, items, [&](Rest values) {
      memo.value = memo ? add(mrb, memo.value, packed(mrb, values)) : packed(mrb, values);
      return true;
    });
    return memo.or_nil();
  }
  bool builtin = name != 0 && mrb_vm_builtin_p(mrb, fixnum(0), name);
  for_each(mrb, items, [&](mrb_value item) {
    if (!memo) {
      memo.value = item;
    } else if (name == 0) {
      memo.value = yield(mrb, block, memo.value, item);
    } else if (Optional quick = builtin ? on_fixnums(mrb, name, memo.value, item) : Optional{}) {
      memo = quick;
    } else {
      memo.value = mrb_vm_send(mrb, nil(), memo.value, name, 1, &item, false, nil());
    }
  });
  return memo.or_nil();
}

// Adds with `+`, except that a sum of Floats keeps its rounding error apart (Kahan-Babuska).
struct Summation {
  mrb_value total;
  mrb_float error = 0;

  void take(mrb_state* mrb, mrb_value term) {
    if (mrb_float_p(total) ? mrb_float_p(term) || is_exact(term) : mrb_float_p(term) && is_exact(total)) {
      mrb_float a = as_float(mrb, total), b = as_float(mrb, term);
      error += rounding_error(a, b);
      total = mrb_heap_float(mrb, a + b);
    } else {
      total = add(mrb, result(mrb), term);
      error = 0;
    }
  }

  mrb_value result(mrb_state* mrb) const {
    return error == 0 ? total : mrb_heap_float(mrb, mrb_float(total) + error);
  }

  static bool is_exact(mrb_value value) { return is_integer(value) || mrb_type(value) == MRB_TT_RATIONAL; }

  static mrb_float as_float(mrb_state* mrb, mrb_value value) {
    if (mrb_float_p(value)) return mrb_float(value);
    return mrb_fixnum_p(value) ? mrb_fixnum(value) : mrb_as_float(mrb, send(mrb, value, MRB_SYM(to_f)));
  }
};

// Ruby code holds a Summation as [total] or [total, error].
Summation summation_in(mrb_value state) {
  mrb_value total = mrb_ary_entry(state, 0);
  mrb_value error = mrb_ary_entry(state, 1);
  return {total, mrb_float_p(total) && mrb_float_p(error) ? mrb_float(error) : 0};
}

mrb_value add_term(mrb_state* mrb, mrb_value state, mrb_value term) {
  Summation summation = summation_in(state);
  summation.take(mrb, term);
  mrb_ary_set(mrb, state, 0, summation.total);
  mrb_ary_set(mrb, state, 1, mrb_heap_float(mrb, summation.error));
  return state;
}

mrb_value total_of(mrb_state* mrb, mrb_value state) { return summation_in(state).result(mrb); }

using Key = Function<mrb_value(mrb_value)>;

// The `count` elements with the lowest keys (sign 1) or highest (-1), best first. Holds few more at a time.
mrb_value best_several(mrb_state* mrb, Items items, mrb_value count, int sign, Block compare,
                       const Key* key) {
  mrb_int wanted = to_count(mrb, count, "negative size (%i)");
  mrb_value kept = mrb_ary_new(mrb);
  if (wanted == 0) return kept;
  mrb_value keys = mrb_ary_new(mrb);
  Order order(mrb, compare);
  Optional worst;
  auto trim = [&] {
    if (key) sort_by_keys(mrb, kept, keys);
    sort(mrb, key ? keys : kept, compare);
    for (mrb_value list : {kept, keys}) {
      if (length(list) <= wanted) continue;
      if (sign < 0) mrb_ary_drop_front(mrb, RARRAY(list), length(list) - wanted);
      mrb_ary_resize(mrb, list, wanted);
    }
    worst.value = mrb_ary_entry(key ? keys : kept, sign < 0 ? 0 : -1);
  };
  iterate_inline(mrb, items, [&](Rest values) {
    mrb_value item = packed(mrb, values);
    mrb_value rank = key ? (*key)(item) : item;
    if (worst && order(rank, worst.value) * sign >= 0) return true;
    if (key) mrb_ary_push(mrb, keys, rank);
    mrb_ary_push(mrb, kept, item);
    if (length(kept) / 4 > wanted) trim();
    return true;
  });
  trim();
  return sign < 0 ? send(mrb, kept, MRB_SYM_B(reverse)) : kept;
}

// The lowest (sign 1) or highest (-1) element so far.
template <int sign>
struct Extreme {
  Optional key;
  mrb_value item = nil();

  // Array#min and #max ask the best so far, and the others ask the newcomer.
  void consider(const Order& order, mrb_value new_key, mrb_value new_item, bool ask_best = false) {
    if (key && (ask_best ? -order(key.value, new_key) : order(new_key, key.value)) * sign >= 0) return;
    key.value = new_key;
    item = new_item;
  }
};

template <int sign>
mrb_value best_by_keys(mrb_state* mrb, mrb_value array, mrb_value keys, mrb_value count) {
  keys = to_array(mrb, keys);
  mrb_int i = 0;
  if (!mrb_nil_p(count)) {
    auto next_key = [&](mrb_value) { return mrb_ary_entry(keys, i++); };
    Key key(next_key);
    return best_several(mrb, {array, true}, count, sign, {}, &key);
  }
  Order order(mrb);
  Extreme<sign> extreme;
  if (mrb_int size = length(keys) < length(array) ? length(keys) : length(array); size > 0 && order.plain()) {
    // The words of small Integers are in the order of their values.
    const mrb_value* words = elements(keys);
    mrb_int best = 0;
    auto best_word = static_cast<mrb_int>(words[0].w);
    for (; i < size && mrb_fixnum_p(words[i]); i++) {
      auto word = static_cast<mrb_int>(words[i].w);
      if (sign > 0 ? word < best_word : word > best_word) best = i, best_word = word;
    }
    if (i > 0) extreme = {{words[best]}, elements(array)[best]};
  }
  for (; i < length(keys) && i < length(array); i++) {
    extreme.consider(order, elements(keys)[i], elements(array)[i], identical(keys, array));
  }
  return extreme.item;
}

template <int sign>
mrb_value best(mrb_state* mrb, Items items, Optional count, Block compare, const Key* key) {
  if (count.given_and_not_nil()) return best_several(mrb, items, count.value, sign, compare, key);
  if (items.direct && !compare) return best_by_keys<sign>(mrb, items.source, items.source, nil());
  Order order(mrb, compare);
  Extreme<sign> extreme;
  for_each(mrb, items, [&](mrb_value item) { extreme.consider(order, key ? (*key)(item) : item, item); });
  return extreme.item;
}

// `[a, b].min` and `[a, b].max`, written so.
template <int sign>
mrb_value best_of_literal(mrb_state* mrb, mrb_value array) {
  mrb_sym name = sign > 0 ? MRB_SYM(min) : MRB_SYM(max);
  if (!mrb_vm_builtin_p(mrb, array, name))
    return mrb_vm_send(mrb, nil(), array, name, 0, nullptr, false, nil());
  Order order(mrb);
  Extreme<sign> extreme;
  for (mrb_int i = 0; i < length(array); i++) extreme.consider(order, elements(array)[i], elements(array)[i]);
  return extreme.item;
}

template <int sign>
mrb_value best_by(mrb_state* mrb, Items items, Optional count, Block block) {
  if (!block) return enumerator(mrb, items.source);
  auto ask_block = [&](mrb_value item) { return yield(mrb, block, item); };
  Key key(ask_block);
  return best<sign>(mrb, items, count, {}, &key);
}

mrb_value both_extremes(mrb_state* mrb, Items items, Block compare, Block key) {
  if (items.direct && !compare) {
    mrb_value first = best<1>(mrb, items, {}, {}, nullptr);
    return pair(mrb, first, best<-1>(mrb, items, {}, {}, nullptr));
  }
  Order order(mrb, compare);
  Extreme<1> lowest;
  Extreme<-1> highest;
  for_each(mrb, items, [&](mrb_value item) {
    mrb_value rank = key ? yield(mrb, key, item) : item;
    lowest.consider(order, rank, item);
    highest.consider(order, rank, item);
  });
  return pair(mrb, lowest.item, highest.item);
}

mrb_value minmax_by(mrb_state* mrb, Items items, Block block) {
  return block ? both_extremes(mrb, items, {}, block) : enumerator(mrb, items.source);
}

}  // namespace

mrb_int count_items(mrb_state* mrb, Items items, Optional wanted, Block block) {
  if (!wanted && block) return count_matches(mrb, items, {}, block, true, MRB_INT_MAX);
  mrb_int total = 0;
  iterate_inline(mrb, items, [&](Rest values) {
    total += !wanted || equal(mrb, packed(mrb, values), wanted.value);
    return true;
  });
  return total;
}

mrb_value sum(mrb_state* mrb, Items items, Optional initial, Block block) {
  mrb_value total = initial ? initial.value : fixnum(0);
  if (!items.direct || block) {
    Summation summation{total};
    for_each(mrb, items,
             [&](mrb_value item) { summation.take(mrb, block ? yield(mrb, block, item) : item); });
    return summation.result(mrb);
  }
  mrb_value array = items.source;
  mrb_int i = 0;
  if (mrb_fixnum_p(total) && !(mrb->redefined & MRB_REDEFINED_INTEGER)) {
    mrb_int small = mrb_fixnum(total);
    for (const mrb_value* terms = elements(array);
         i < length(array) && mrb_fixnum_p(terms[i]) && FIXABLE(small); i++)
      small += mrb_fixnum(terms[i]);
    total = mrb_int_value(mrb, small);
  }
  Summation summation{total};
  if (i < length(array)) summation.take(mrb, elements(array)[i++]);
  if (mrb_float_p(summation.total)) {
    mrb_float running = mrb_float(summation.total);
    for (; i < length(array) && mrb_float_p(elements(array)[i]); i++) {
      summation.error += rounding_error(running, mrb_float(elements(array)[i]));
      running += mrb_float(elements(array)[i]);
    }
    summation.total = mrb_heap_float(mrb, running);
  }
  for (; i < length(array); i++) summation.take(mrb, elements(array)[i]);
  return summation.result(mrb);
}

mrb_value minimum(mrb_state* mrb, Items items, Optional count, Block block) {
  return best<1>(mrb, items, count, block, {});
}
mrb_value maximum(mrb_state* mrb, Items items, Optional count, Block block) {
  return best<-1>(mrb, items, count, block, {});
}
mrb_value minmax(mrb_state* mrb, Items items, Block block) { return both_extremes(mrb, items, block, {}); }

// The names with underscores take the rare forms of methods that Array and Range have in Ruby.
void define_reductions(const Methods& enumerable, mrb_state* mrb) {
  enumerable.define<counts_to<false, 0>>(MRB_SYM_Q(all));
  enumerable.define<counts_to<true, 0>>(MRB_SYM_Q(none));
  enumerable.define<counts_to<true, 1>>(MRB_SYM_Q(one));
  enumerable.define<any>(MRB_SYM_Q(any));
  enumerable.define<count_items>(MRB_SYM(count));
  enumerable.define<inject>(MRB_SYM(inject), MRB_SYM(reduce), MRB_SYM(__inject));
  enumerable.define<sum>(MRB_SYM(sum));
  enumerable.define<minimum>(MRB_SYM(min));
  enumerable.define<maximum>(MRB_SYM(max));
  enumerable.define<minmax>(MRB_SYM(minmax));
  enumerable.define<best_by<1>>(MRB_SYM(min_by));
  enumerable.define<best_by<-1>>(MRB_SYM(max_by));
  enumerable.define<minmax_by>(MRB_SYM(minmax_by));
}

void define_array_reductions(const Methods& array, mrb_state* mrb) {
  array.define_direct<counts_to<false, 0>>(MRB_SYM_Q(__all));
  array.define_direct<counts_to<true, 1>>(MRB_SYM_Q(one));
  array.define_direct<any>(MRB_SYM_Q(__any));
  array.define_direct<count_items>(MRB_SYM(__count));
  array.define_direct<sum>(MRB_SYM(__sum));
  array.define_direct<minimum>(MRB_SYM(min));
  array.define_direct<maximum>(MRB_SYM(max));
  array.define_direct<minmax>(MRB_SYM(minmax));
  array.define<best_of_literal<1>>(MRB_SYM(__min));
  array.define<best_of_literal<-1>>(MRB_SYM(__max));
  array.define<add_term>(MRB_SYM(__add_term));
  array.define<total_of>(MRB_SYM(__total));
  array.define<best_by_keys<1>>(MRB_SYM(__min_by_keys));
  array.define<best_by_keys<-1>>(MRB_SYM(__max_by_keys));
}

}  // namespace collections
