// The methods of Enumerable that cut a sequence into runs.
#include "enumerable.h"

namespace collections {
namespace {

mrb_value each_slice(mrb_state* mrb, Items items, mrb_value size, Block block) {
  constexpr mrb_int kMostReserved = 1024;
  mrb_int wanted = to_int(mrb, size);
  if (wanted <= 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid slice size");
  if (!block) return enumerator(mrb, items.source);
  mrb_value slice = nil();
  for_each(mrb, items, [&](mrb_value item) {
    if (mrb_nil_p(slice)) slice = mrb_ary_new_capa(mrb, wanted < kMostReserved ? wanted : kMostReserved);
    mrb_ary_push(mrb, slice, item);
    if (length(slice) == wanted) yield(mrb, block, std::exchange(slice, nil()));
  });
  if (!mrb_nil_p(slice)) yield(mrb, block, slice);
  return items.source;
}

mrb_value each_cons(mrb_state* mrb, Items items, mrb_value size, Block block) {
  mrb_int wanted = to_int(mrb, size);
  if (wanted <= 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid size");
  if (!block) return enumerator(mrb, items.source);
  mrb_value window = mrb_ary_new(mrb);
  for_each(mrb, items, [&](mrb_value item) {
    if (length(window) == wanted) mrb_ary_shift(mrb, window);
    mrb_ary_push(mrb, window, item);
    if (length(window) == wanted) yield(mrb, block, copy_of(mrb, window));
  });
  return items.source;
}

// The run of elements being gathered.
class Run {
 public:
  Run(mrb_state* mrb, Visitor out) : mrb_(mrb), out_(out) {}
  bool empty() const { return mrb_nil_p(items_); }

  void add(mrb_value item) {
    if (empty()) items_ = mrb_ary_new(mrb_);
    mrb_ary_push(mrb_, items_, item);
  }

  // Passes it on, after its key if it has one. False once the consumer has had enough.
  bool finish(Optional key = {}) {
    if (empty() || !wanted_) return wanted_;
    mrb_value items = std::exchange(items_, nil());
    return wanted_ = emit(out_, key ? pair(mrb_, key.value, items) : items);
  }

 private:
  mrb_state* mrb_;
  Visitor out_;
  mrb_value items_ = nil();
  bool wanted_ = true;
};

bool is_reserved(mrb_state* mrb, mrb_value key) {
  return mrb_symbol_p(key) && mrb_sym_name(mrb, mrb_symbol(key))[0] == '_';
}

mrb_value produce_chunks(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_value alone = mrb_symbol_value(MRB_SYM(_alone));
  Run run(mrb, out);
  Optional current;
  for_each(mrb, recipe.source, [&](mrb_value item) {
    mrb_value key = yield(mrb, recipe.block, item);
    if (mrb_nil_p(key) || identical(key, mrb_symbol_value(MRB_SYM(_separator)))) return run.finish(current);
    if (!identical(key, alone) && is_reserved(mrb, key)) {
      mrb_raise(mrb, E_RUNTIME_ERROR, "symbols beginning with an underscore are reserved");
    }
    if (run.empty() || identical(key, alone) || !equal(mrb, current.value, key)) {
      if (!run.finish(current)) return false;
      current.value = key;
    }
    run.add(item);
    return true;
  });
  run.finish(current);
  return nil();
}

template <bool cut_when>
mrb_value produce_between(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  Run run(mrb, out);
  mrb_value previous = nil();
  for_each(mrb, recipe.source, [&](mrb_value item) {
    if (!run.empty() && mrb_test(yield(mrb, recipe.block, previous, item)) == cut_when && !run.finish())
      return false;
    run.add(previous = item);
    return true;
  });
  run.finish();
  return nil();
}

template <bool before>
mrb_value produce_around(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  Run run(mrb, out);
  for_each(mrb, recipe.source, [&](mrb_value item) {
    bool cut = recipe.block ? mrb_test(yield(mrb, recipe.block, item)) : matches(mrb, recipe.argument, item);
    if (before && cut && !run.finish()) return false;
    run.add(item);
    return before || !cut || run.finish();
  });
  run.finish();
  return nil();
}

mrb_value runs(mrb_state* mrb, Producer producer, Recipe recipe) {
  mrb_value result = generated(mrb, enumerator_class(mrb), producer, recipe);
  bool lazy = mrb_obj_is_kind_of(mrb, recipe.source, enumerator_class(mrb, MRB_SYM(Lazy)));
  return lazy ? send(mrb, result, MRB_SYM(lazy)) : result;
}

mrb_value chunk(mrb_state* mrb, mrb_value self, Block block) {
  return block ? runs(mrb, produce_chunks, {self, nil(), block}) : enumerator(mrb, self);
}

template <bool cut_when>
mrb_value slice_between(mrb_state* mrb, mrb_value self, Block block) {
  if (!block)
    mrb_raise(mrb, E_ARGUMENT_ERROR,
              cut_when ? "tried to create Proc object without a block" : "no block given");
  return runs(mrb, produce_between<cut_when>, {self, nil(), block});
}

template <bool before>
mrb_value slice_around(mrb_state* mrb, mrb_value self, Optional pattern, Block block) {
  if (pattern && block) mrb_raise(mrb, E_ARGUMENT_ERROR, "both pattern and block are given");
  if (!pattern && !block) mrb_argnum_error(mrb, 0, 1, 1);
  return runs(mrb, produce_around<before>, {self, pattern.or_nil(), block});
}

}  // namespace

void define_slicing(const Methods& enumerable, mrb_state* mrb) {
  enumerable.define<each_slice>(MRB_SYM(each_slice));
  enumerable.define<each_cons>(MRB_SYM(each_cons));
  enumerable.define<chunk>(MRB_SYM(chunk));
  enumerable.define<slice_between<true>>(MRB_SYM(slice_when));
  enumerable.define<slice_between<false>>(MRB_SYM(chunk_while));
  enumerable.define<slice_around<true>>(MRB_SYM(slice_before));
  enumerable.define<slice_around<false>>(MRB_SYM(slice_after));
}

}  // namespace collections
