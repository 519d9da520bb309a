// Array: comparing, searching, filtering and set operations.
#include <string.h>

#include "array.h"

namespace collections {

mrb_value shrink_to(mrb_state* mrb, mrb_value array, mrb_value kept) {
  if (length(kept) == length(array)) return nil();
  mrb_ary_replace(mrb, array, kept);
  return array;
}

namespace {

// Walks two Arrays side by side. `differ` gives undef to go on, and so does this on reaching an end.
// The recursion guard is paid for only from the first element that needs it.
template <class Differ>
mrb_value first_difference(mrb_state* mrb, mrb_sym name, mrb_value a, mrb_value b, const Differ& differ) {
  mrb_int i = 0;
  auto walk = [&](bool guarded) {
    for (; i < length(a) && i < length(b) && (guarded || !may_recurse(elements(a)[i])); i++) {
      mrb_value difference = differ(elements(a)[i], elements(b)[i]);
      if (!mrb_undef_p(difference)) return difference;
    }
    return mrb_undef_value();
  };
  mrb_value difference = walk(false);
  if (!mrb_undef_p(difference) || i >= length(a) || i >= length(b)) return difference;
  guard_recursion(mrb, name, a, b, nil(), [&] {
    difference = walk(true);
    return nil();
  });
  return difference;
}

template <bool (*same)(mrb_state*, mrb_value, mrb_value)>
bool same_elements(mrb_state* mrb, mrb_sym name, mrb_value self, mrb_value other) {
  if (identical(self, other)) return true;
  if (length(self) != length(other)) return false;
  if (elements(self) == elements(other) ||
      memcmp(elements(self), elements(other), length(self) * sizeof(mrb_value)) == 0)
    return true;
  auto differ = [&](mrb_value a, mrb_value b) { return same(mrb, a, b) ? mrb_undef_value() : nil(); };
  return mrb_undef_p(first_difference(mrb, name, self, other, differ)) && length(self) == length(other);
}

bool equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!mrb_array_p(other)) return responds(mrb, other, MRB_SYM(to_ary)) && equal(mrb, other, self);
  return same_elements<equal>(mrb, MRB_OPSYM(eq), self, other);
}

bool is_eql(mrb_state* mrb, mrb_value self, mrb_value other) {
  return mrb_array_p(other) && same_elements<eql>(mrb, MRB_SYM_Q(eql), self, other);
}

mrb_value compare(mrb_state* mrb, mrb_value self, mrb_value other) {
  other = try_array(mrb, other);
  if (mrb_nil_p(other)) return nil();
  if (identical(self, other)) return fixnum(0);
  if (Optional order = compare_plainly(mrb, self, other)) return order.value;
  mrb_value difference = first_difference(mrb, MRB_OPSYM(cmp), self, other, [&](mrb_value a, mrb_value b) {
    mrb_value order = mrb_fixnum_p(a) && mrb_fixnum_p(b)
                          ? fixnum((mrb_fixnum(a) > mrb_fixnum(b)) - (mrb_fixnum(a) < mrb_fixnum(b)))
                          : send(mrb, a, MRB_OPSYM(cmp), b);
    return identical(order, fixnum(0)) ? mrb_undef_value() : order;
  });
  if (!mrb_undef_p(difference)) return difference;
  return fixnum((length(self) > length(other)) - (length(self) < length(other)));
}

mrb_value index_of(mrb_state* mrb, mrb_value self, mrb_value wanted) {
  for (mrb_int i = 0; i < length(self); i++) {
    if (equal(mrb, elements(self)[i], wanted)) return fixnum(i);
  }
  return nil();
}

bool includes(mrb_state* mrb, mrb_value self, mrb_value wanted) {
  return !mrb_nil_p(index_of(mrb, self, wanted));
}

mrb_value rindex(mrb_state* mrb, mrb_value self, Optional wanted, Block block) {
  if (!wanted && !block) return enumerator(mrb, self);
  for (mrb_int i = length(self); i-- > 0;) {
    mrb_value element = elements(self)[i];
    if (wanted ? equal(mrb, element, wanted.value) : mrb_test(yield(mrb, block, element))) return fixnum(i);
    if (i > length(self)) i = length(self);
  }
  return nil();
}

mrb_value rfind(mrb_state* mrb, mrb_value self, Optional if_none, Block block) {
  if (!block) return enumerator(mrb, self);
  for (mrb_int i = length(self); i-- > 0;) {
    mrb_value element = elements(self)[i];
    if (mrb_test(yield(mrb, block, element))) return element;
    if (i > length(self)) i = length(self);
  }
  return if_none.given_and_not_nil() ? send(mrb, if_none.value, MRB_SYM(call)) : nil();
}

template <int column>
mrb_value assoc(mrb_state* mrb, mrb_value self, mrb_value wanted) {
  for (mrb_int i = 0; i < length(self); i++) {
    mrb_value row = try_array(mrb, elements(self)[i]);
    if (!mrb_nil_p(row) && length(row) > column && equal(mrb, elements(row)[column], wanted)) return row;
  }
  return nil();
}

mrb_value bsearch_index(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  return bisect(mrb, 0, length(self), [&](mrb_int i) { return yield(mrb, block, mrb_ary_entry(self, i)); })
      .or_nil();
}

mrb_value bsearch(mrb_state* mrb, mrb_value self, Block block) {
  mrb_value index = bsearch_index(mrb, self, block);
  return mrb_fixnum_p(index) ? mrb_ary_entry(self, mrb_fixnum(index)) : index;
}

template <class Keep>
mrb_value filter(mrb_state* mrb, mrb_value array, const Keep& keep) {
  mrb_value kept = mrb_ary_new(mrb);
  for (mrb_int i = 0; i < length(array); i++) {
    mrb_value element = elements(array)[i];
    if (keep(element)) mrb_ary_push(mrb, kept, element);
  }
  return kept;
}

// Filters in place. If the block leaves early, what it has rejected so far is still removed.
template <bool keep_when, bool nil_if_unchanged>
mrb_value filter_in_place(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  check_frozen(mrb, self);
  mrb_int seen = 0;
  mrb_int kept = 0;
  ensure(
      mrb,
      [&] {
        for (; seen < length(self); seen++) {
          mrb_value element = elements(self)[seen];
          if (mrb_test(yield(mrb, block, element)) != keep_when) continue;
          if (kept != seen) mrb_ary_set(mrb, self, kept, element);
          kept++;
        }
      },
      [&] {
        mrb_int end = seen < length(self) ? seen : length(self);
        if (kept < end) mrb_ary_splice(mrb, self, kept, end - kept, mrb_ary_new(mrb));
      });
  return nil_if_unchanged && kept == seen ? nil() : self;
}

mrb_value delete_value(mrb_state* mrb, mrb_value self, mrb_value unwanted, Block block) {
  Optional found;
  mrb_int kept = 0;
  for (mrb_int i = 0; i < length(self); i++) {
    mrb_value element = elements(self)[i];
    if (equal(mrb, element, unwanted)) {
      found.value = element;
    } else if (kept++ != i) {
      mrb_ary_set(mrb, self, kept - 1, element);
    }
  }
  if (!found) return block ? yield(mrb, block, unwanted) : nil();
  mrb_ary_resize(mrb, self, kept);
  return found.value;
}

mrb_value compact(mrb_state* mrb, mrb_value self) {
  mrb_value kept = mrb_ary_new_capa(mrb, length(self));
  mrb_value* out = elements(kept);
  for (mrb_value element : spread(self)) {
    if (!mrb_nil_p(element)) *out++ = element;
  }
  ARY_SET_LEN(RARRAY(kept), out - elements(kept));
  return kept;
}

mrb_value compact_in_place(mrb_state* mrb, mrb_value self) {
  check_frozen(mrb, self);
  return shrink_to(mrb, self, compact(mrb, self));
}

mrb_value drop_while(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  mrb_int i = 0;
  while (i < length(self) && mrb_test(yield(mrb, block, elements(self)[i]))) i++;
  return subarray(mrb, self, i, MRB_INT_MAX);
}

mrb_value uniq(mrb_state* mrb, mrb_value self, Block block) {
  if (length(self) < 2) return copy_of(mrb, self);
  mrb_value seen = new_hash_for(mrb, length(self));
  return filter(mrb, self, [&](mrb_value element) {
    return add_key(mrb, seen, block ? yield(mrb, block, element) : element);
  });
}

mrb_value uniq_in_place(mrb_state* mrb, mrb_value self, Block block) {
  check_frozen(mrb, self);
  return shrink_to(mrb, self, uniq(mrb, self, block));
}

// Membership by `eql?`. A short Array is searched as it is; a long one through a Hash.
class Members {
 public:
  Members(mrb_state* mrb, mrb_value array, mrb_int queries) : mrb_(mrb), source_(array) {
    constexpr mrb_int kShort = 16;
    if (length(array) <= kShort || queries <= 2) return;
    source_ = mrb_hash_new_capa(mrb, length(array));
    for (mrb_int i = 0; i < length(array); i++) add_key(mrb, source_, elements(array)[i]);
  }

  bool operator()(mrb_value value) const {
    if (mrb_hash_p(source_)) return mrb_hash_key_p(mrb_, source_, value);
    for (mrb_int i = 0; i < length(source_); i++) {
      if (eql(mrb_, value, elements(source_)[i])) return true;
    }
    return false;
  }

 private:
  mrb_state* mrb_;
  mrb_value source_;
};

mrb_value minus(mrb_state* mrb, mrb_value self, mrb_value other) {
  Members unwanted(mrb, to_array(mrb, other), length(self));
  return filter(mrb, self, [&](mrb_value element) { return !unwanted(element); });
}

mrb_value common(mrb_state* mrb, mrb_value self, mrb_value other) {
  return uniq(mrb, filter(mrb, self, Members(mrb, to_array(mrb, other), length(self))), {});
}

template <mrb_value (*operation)(mrb_state*, mrb_value, mrb_value)>
mrb_value fold_arrays(mrb_state* mrb, mrb_value self, Rest others) {
  if (others.size == 0) return copy_of(mrb, self);
  for (mrb_value other : others) self = operation(mrb, self, other);
  return self;
}

mrb_value union_of(mrb_state* mrb, mrb_value self, Rest others) {
  mrb_value all = copy_of(mrb, self);
  for (mrb_value other : others) mrb_ary_concat(mrb, all, to_array(mrb, other));
  return uniq(mrb, all, {});
}

mrb_value either(mrb_state* mrb, mrb_value self, mrb_value other) { return union_of(mrb, self, {1, &other}); }

bool intersects(mrb_state* mrb, mrb_value self, mrb_value other) {
  Members wanted(mrb, to_array(mrb, other), length(self));
  for (mrb_int i = 0; i < length(self); i++) {
    if (wanted(elements(self)[i])) return true;
  }
  return false;
}

}  // namespace

bool arrays_eql(mrb_state* mrb, mrb_value a, mrb_value b) {
  bool same = mrb_array_p(b) && length(a) == length(b);
  for (mrb_int i = 0; same && i < length(a); i++) same = identical(elements(a)[i], elements(b)[i]);
  return same || is_eql(mrb, a, b);
}

mrb_value array_hash(mrb_state* mrb, mrb_value self) {
  uint64_t hash = length(self);
  mrb_int hashed = 0;
  // Most Arrays that are keys hold only immediate values, which run no code and close no cycle.
  for (; hashed < length(self) && mrb_immediate_p(elements(self)[hashed]); hashed++) {
    hash = combine(hash, mix(elements(self)[hashed].w));
  }
  if (hashed == length(self)) return hash_result(hash);
  hash = length(self), hashed = 0;
  first_difference(mrb, MRB_SYM(hash), self, self, [&](mrb_value element, mrb_value) {
    hash = combine(hash, hash_of(mrb, element));
    hashed++;
    return hash == kCyclic ? nil() : mrb_undef_value();
  });
  return hash_result(hashed < length(self) ? kCyclic : hash);
}

void define_array_search(const Methods& array, mrb_state* mrb) {
  array.define<equals>(MRB_OPSYM(eq));
  array.define<is_eql>(MRB_SYM_Q(eql));
  array.define<array_hash>(MRB_SYM(hash));
  array.define<compare>(MRB_OPSYM(cmp));
  array.define<index_of>(MRB_SYM(__index));
  array.define<includes>(MRB_SYM_Q(include));
  array.define<rindex>(MRB_SYM(rindex));
  array.define<rfind>(MRB_SYM(rfind));
  array.define<assoc<0>>(MRB_SYM(assoc));
  array.define<assoc<1>>(MRB_SYM(rassoc));
  array.define<bsearch>(MRB_SYM(bsearch));
  array.define<bsearch_index>(MRB_SYM(bsearch_index));
  array.define<filter_in_place<true, true>>(MRB_SYM_B(select), MRB_SYM_B(filter));
  array.define<filter_in_place<true, false>>(MRB_SYM(keep_if));
  array.define<filter_in_place<false, true>>(MRB_SYM_B(reject));
  array.define<filter_in_place<false, false>>(MRB_SYM(delete_if));
  array.define<delete_value>(MRB_SYM(delete));
  array.define<compact>(MRB_SYM(compact));
  array.define<compact_in_place>(MRB_SYM_B(compact));
  array.define<drop_while>(MRB_SYM(drop_while));
  array.define<uniq>(MRB_SYM(uniq));
  array.define<uniq_in_place>(MRB_SYM_B(uniq));
  array.define<minus>(MRB_OPSYM(sub));
  array.define<fold_arrays<minus>>(MRB_SYM(difference));
  array.define<common>(MRB_OPSYM(and));
  array.define<fold_arrays<common>>(MRB_SYM(intersection));
  array.define<either>(MRB_OPSYM(or));
  array.define<union_of>(MRB_SYM(union));
  array.define<intersects>(MRB_SYM_Q(intersect));
}

}  // namespace collections
