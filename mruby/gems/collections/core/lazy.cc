// Enumerator::Lazy. Each step is a producer that walks the step before it, so a chain runs as nested C calls.
#include "enumerable.h"

namespace collections {
namespace {

mrb_value pass_on(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return iterate(mrb, recipe.source, out);
}

mrb_value map(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return iterate(mrb, recipe.source,
                 [&](Rest values) { return emit(out, yield_all(mrb, recipe.block, values)); });
}

mrb_value filter_map(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return map(mrb, recipe, [&](Rest mapped) { return !mrb_test(mapped[0]) || out(mapped); });
}

mrb_value flat_map(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return map(mrb, recipe, [&](Rest mapped) {
    mrb_value value = mapped[0];
    bool lazy =
        !mrb_array_p(value) && responds(mrb, value, MRB_SYM(force)) && responds(mrb, value, MRB_SYM(each));
    mrb_value inner = lazy ? value : try_array(mrb, value);
    if (mrb_nil_p(inner)) return out(mapped);
    bool wanted = true;
    iterate(mrb, {inner, !lazy}, [&](Rest values) { return wanted = out(values); });
    return wanted;
  });
}

template <class Keep>
mrb_value filter(mrb_state* mrb, const Recipe& recipe, Visitor out, const Keep& keep) {
  return iterate(mrb, recipe.source, [&](Rest values) {
    mrb_value item = packed(mrb, values);
    return !keep(item) || emit(out, item);
  });
}

template <bool keep_when>
mrb_value select(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return filter(mrb, recipe, out,
                [&](mrb_value item) { return mrb_test(yield(mrb, recipe.block, item)) == keep_when; });
}

template <bool keep_when>
mrb_value grep(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  auto transform = [&](Rest kept) {
    return recipe.block ? emit(out, yield_all(mrb, recipe.block, kept)) : out(kept);
  };
  return filter(mrb, recipe, transform,
                [&](mrb_value item) { return matches(mrb, recipe.argument, item) == keep_when; });
}

mrb_value compact(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return filter(mrb, recipe, out, [](mrb_value item) { return !mrb_nil_p(item); });
}

mrb_value uniq(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_value seen = mrb_hash_new(mrb);
  return filter(mrb, recipe, out, [&](mrb_value item) {
    return add_key(mrb, seen, recipe.block ? yield(mrb, recipe.block, item) : item);
  });
}

mrb_value take(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_int left = to_int(mrb, recipe.argument);
  return left == 0 ? nil() : iterate(mrb, recipe.source, [&](Rest values) {
    return emit(out, packed(mrb, values)) && --left > 0;
  });
}

mrb_value drop(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_int left = to_int(mrb, recipe.argument);
  return iterate(mrb, recipe.source,
                 [&](Rest values) { return left-- > 0 || emit(out, packed(mrb, values)); });
}

mrb_value take_while(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return iterate(mrb, recipe.source, [&](Rest values) {
    return mrb_test(yield_all(mrb, recipe.block, values)) && emit(out, packed(mrb, values));
  });
}

mrb_value drop_while(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  bool dropping = true;
  return iterate(mrb, recipe.source, [&](Rest values) {
    dropping = dropping && mrb_test(yield_all(mrb, recipe.block, values));
    return dropping || emit(out, packed(mrb, values));
  });
}

mrb_value zip(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_value sources = zip_sources(mrb, spread(recipe.argument));
  mrb_int index = 0;
  return iterate(mrb, recipe.source,
                 [&](Rest values) { return emit(out, zip_row(mrb, sources, index++, packed(mrb, values))); });
}

mrb_value number(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_value next = recipe.argument;
  return iterate(mrb, recipe.source, [&](Rest values) {
    mrb_value item = packed(mrb, values);
    mrb_value index = std::exchange(next, add(mrb, next, fixnum(1)));
    if (!recipe.block) return emit(out, pair(mrb, item, index));
    yield(mrb, recipe.block, item, index);
    return emit(out, item);
  });
}

// For Lazy.new, whose block takes a Yielder and an element.
mrb_value custom(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  return with_yielder(mrb, out, [&](mrb_value yielder) {
    return iterate(mrb, recipe.source, [&](Rest values) {
      mrb_value all = array_of(mrb, values);
      mrb_ary_unshift(mrb, all, yielder);
      yield_all(mrb, recipe.block, spread(all));
      return true;
    });
  });
}

enum Size { kUnknown, kKnown };

// The Lazy that the running method returns.
mrb_value step(mrb_state* mrb, Producer producer, Recipe recipe, Size size, Rest shown = {}) {
  mrb_value lazy = generated(mrb, enumerator_class(mrb, MRB_SYM(Lazy)), producer, recipe,
                             size == kKnown ? size_by_name() : nil());
  return describe(mrb, lazy, recipe.source, mrb_vm_args(mrb)->mid, shown);
}

template <Producer producer, Size size = kUnknown>
mrb_value with_block(mrb_state* mrb, mrb_value self, Block block) {
  if (!block)
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "tried to call lazy %n without a block", mrb_vm_args(mrb)->mid);
  return step(mrb, producer, {self, nil(), block}, size);
}

template <Producer producer>
mrb_value with_any_block(mrb_state* mrb, mrb_value self, Block block) {
  return step(mrb, producer, {self, nil(), block}, kUnknown);
}

template <Producer producer>
mrb_value with_pattern(mrb_state* mrb, mrb_value self, mrb_value pattern, Block block) {
  return step(mrb, producer, {self, pattern, block}, kUnknown, {1, &pattern});
}

template <bool taking>
mrb_value with_count(mrb_state* mrb, mrb_value self, mrb_value count) {
  count = mrb_int_value(
      mrb, to_count(mrb, count, taking ? "attempt to take negative size" : "attempt to drop negative size"));
  return step(mrb, taking ? take : drop, {self, count, {}}, kKnown, {1, &count});
}

mrb_value lazy_zip(mrb_state* mrb, mrb_value self, Rest others, Block block) {
  if (block) return send_all(mrb, send(mrb, self, MRB_SYM(eager)), MRB_SYM(zip), others, block);
  mrb_value sources = mrb_ary_new_capa(mrb, others.size);
  for (mrb_value other : others) {
    mrb_value array = try_array(mrb, other);
    if (mrb_nil_p(array)) check_zippable(mrb, other);
    mrb_ary_push(mrb, sources, mrb_nil_p(array) ? other : array);
  }
  return step(mrb, zip, {self, sources, {}}, kKnown, others);
}

mrb_value with_index(mrb_state* mrb, mrb_value self, Optional offset, Block block) {
  mrb_value first = first_index(mrb, offset);
  return step(mrb, number, {self, first, block}, kKnown, {1, &first});
}

mrb_value each_with_index(mrb_state* mrb, mrb_value self, Block block) {
  return step(mrb, number, {self, fixnum(0), block}, kKnown);
}

mrb_value initialize(mrb_state* mrb, mrb_value self, mrb_value source, Optional size, Block block) {
  if (!block) mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to call lazy new without a block");
  generate_with(mrb, self, custom, {source, nil(), block}, size.or_nil());
  return describe(mrb, self, source, MRB_SYM(each), {});
}

mrb_value lazy(mrb_state* mrb, mrb_value self) {
  RClass* type = enumerator_class(mrb, MRB_SYM(Lazy));
  mrb_value result = generated(mrb, type, pass_on, {self, nil(), {}}, size_by_name());
  return describe(mrb, result, self, 0, {});
}

mrb_value eager(mrb_state* mrb, mrb_value self) {
  return new_enumerator(mrb, enumerator_class(mrb), self, MRB_SYM(each), {}, size_by_name());
}

mrb_value itself(mrb_state* mrb, mrb_value self) { return self; }

}  // namespace

void define_lazy(mrb_state* mrb) {
  Methods(mrb, mrb_module_get_id(mrb, MRB_SYM(Enumerable))).define<lazy>(MRB_SYM(lazy));
  Methods steps = define_nested(mrb, MRB_SYM(Lazy), enumerator_class(mrb));
  steps.define<initialize>(MRB_SYM(initialize));
  steps.define<itself>(MRB_SYM(lazy));
  steps.define<eager>(MRB_SYM(eager));
  steps.define<all_items>(MRB_SYM(force));
  steps.define<with_block<map, kKnown>>(MRB_SYM(map), MRB_SYM(collect));
  steps.define<with_block<flat_map>>(MRB_SYM(flat_map), MRB_SYM(collect_concat));
  steps.define<with_block<filter_map>>(MRB_SYM(filter_map));
  steps.define<with_block<select<true>>>(MRB_SYM(select), MRB_SYM(filter), MRB_SYM(find_all));
  steps.define<with_block<select<false>>>(MRB_SYM(reject));
  steps.define<with_block<take_while>>(MRB_SYM(take_while));
  steps.define<with_block<drop_while>>(MRB_SYM(drop_while));
  steps.define<with_any_block<compact>>(MRB_SYM(compact));
  steps.define<with_any_block<uniq>>(MRB_SYM(uniq));
  steps.define<with_pattern<grep<true>>>(MRB_SYM(grep));
  steps.define<with_pattern<grep<false>>>(MRB_SYM(grep_v));
  steps.define<with_count<true>>(MRB_SYM(take));
  steps.define<with_count<false>>(MRB_SYM(drop));
  steps.define<lazy_zip>(MRB_SYM(zip));
  steps.define<with_index>(MRB_SYM(with_index));
  steps.define<each_with_index>(MRB_SYM(each_with_index));
}

}  // namespace collections
