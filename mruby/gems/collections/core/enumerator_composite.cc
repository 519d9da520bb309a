// Enumerator::Chain, Enumerator::Product and Enumerator.produce.
#include <math.h>

#include "enumerable.h"

namespace collections {
namespace {

mrb_value parts_of(mrb_state* mrb, mrb_value self) {
  mrb_value parts = mrb_iv_get(mrb, self, MRB_SYM(__parts));
  if (mrb_nil_p(parts)) mrb_raise(mrb, E_ARGUMENT_ERROR, "uninitialized enumerator");
  mrb_gc_protect(mrb, parts);
  return parts;
}

mrb_value set_parts(mrb_state* mrb, mrb_value self, Rest parts) {
  mrb_iv_set(mrb, self, MRB_SYM(__parts), array_of(mrb, parts));
  return self;
}

mrb_value inspect(mrb_state* mrb, mrb_value self) {
  if (!mrb_iv_defined(mrb, self, MRB_SYM(__parts))) return mrb_format(mrb, "#<%T: uninitialized>", self);
  mrb_value text = guard_recursion(mrb, MRB_SYM(inspect), self, nil(), nil(),
                                   [&] { return mrb_format(mrb, "#<%T: %!v>", self, parts_of(mrb, self)); });
  return mrb_nil_p(text) ? mrb_format(mrb, "#<%T: ...>", self) : text;
}

mrb_value chain(mrb_state* mrb, mrb_value self, Rest others) {
  mrb_value parts = array_of(mrb, others);
  mrb_ary_unshift(mrb, parts, self);
  mrb_value result = mrb_obj_new(mrb, enumerator_class(mrb, MRB_SYM(Chain)), length(parts), elements(parts));
  for (mrb_value part : spread(parts)) {
    if (mrb_obj_is_kind_of(mrb, part, enumerator_class(mrb, MRB_SYM(Lazy))))
      return send(mrb, result, MRB_SYM(lazy));
  }
  return result;
}

mrb_value plus(mrb_state* mrb, mrb_value self, mrb_value other) { return chain(mrb, self, {1, &other}); }

mrb_value chain_each(mrb_state* mrb, mrb_value self, Rest values, Block block) {
  if (!block) return values.size == 0 ? self : enumerator(mrb, self);
  mrb_int reached = 0;
  for (mrb_value part : spread(parts_of(mrb, self))) {
    if (!mrb_frozen_p(mrb_basic_ptr(self))) mrb_iv_set(mrb, self, MRB_SYM(__reached), fixnum(++reached));
    send_all(mrb, part, MRB_SYM(each), values, block);
  }
  return self;
}

mrb_value chain_rewind(mrb_state* mrb, mrb_value self) {
  mrb_value reached = mrb_iv_remove(mrb, self, MRB_SYM(__reached));
  for (mrb_int i = mrb_fixnum_p(reached) ? mrb_fixnum(reached) : 0; i-- > 0;) {
    try_send(mrb, mrb_ary_entry(parts_of(mrb, self), i), MRB_SYM(rewind));
  }
  return send(mrb, self, MRB_SYM(__rewind));
}

mrb_value chain_size(mrb_state* mrb, mrb_value self) {
  mrb_value total = fixnum(0);
  for (mrb_value part : spread(parts_of(mrb, self))) {
    mrb_value size = try_send(mrb, part, MRB_SYM(size)).or_nil();
    if (!is_integer(size)) return size;
    total = add(mrb, total, size);
  }
  return total;
}

void extend_row(mrb_state* mrb, mrb_value parts, mrb_value row, Block block) {
  mrb_int place = length(row);
  if (place == length(parts)) {
    yield(mrb, block, copy_of(mrb, row));
    return;
  }
  send_with(mrb, elements(parts)[place], MRB_SYM(each_entry), {}, [&](Rest values) {
    int arena = mrb_gc_arena_save(mrb);
    mrb_ary_resize(mrb, row, place);
    mrb_ary_push(mrb, row, packed(mrb, values));
    extend_row(mrb, parts, row, block);
    mrb_gc_arena_restore(mrb, arena);
    return nil();
  });
}

mrb_value product_each(mrb_state* mrb, mrb_value self, Block block) {
  if (block) extend_row(mrb, parts_of(mrb, self), mrb_ary_new(mrb), block);
  return self;
}

mrb_value product_rewind(mrb_state* mrb, mrb_value self) {
  for (mrb_value part : spread(parts_of(mrb, self))) try_send(mrb, part, MRB_SYM(rewind));
  return send(mrb, self, MRB_SYM(__rewind));
}

mrb_value product_size(mrb_state* mrb, mrb_value self) {
  mrb_value total = fixnum(1);
  for (mrb_value part : spread(parts_of(mrb, self))) {
    mrb_value size = try_send(mrb, part, MRB_SYM(size)).or_nil();
    if (identical(size, fixnum(0))) return size;
    bool known = !mrb_nil_p(total) && (is_integer(size) || (mrb_float_p(size) && isinf(mrb_float(size))));
    total = known ? send(mrb, total, MRB_OPSYM(mul), size) : nil();
  }
  return total;
}

mrb_value product(mrb_state* mrb, mrb_value type, Rest parts, Block block) {
  take_keyword(mrb, &parts, 0);
  mrb_value result = mrb_obj_new(mrb, enumerator_class(mrb, MRB_SYM(Product)), parts.size, parts.values);
  product_each(mrb, result, block);
  return block ? nil() : result;
}

// The recipe's argument is an Array of the first value, if one was given.
mrb_value produce_successors(mrb_state* mrb, const Recipe& recipe, Visitor out) {
  mrb_value stop = until_stopped(mrb, [&] {
    mrb_value value = length(recipe.argument) > 0 ? elements(recipe.argument)[0] : yield(mrb, recipe.block);
    int arena = mrb_gc_arena_save(mrb);
    while (emit(out, value)) {
      mrb_gc_arena_restore(mrb, arena);
      value = yield(mrb, recipe.block, value);
    }
  });
  return mrb_nil_p(stop) ? stop : send(mrb, stop, MRB_SYM(result));
}

mrb_value produce(mrb_state* mrb, mrb_value type, Rest initial, Block block) {
  if (!block) mrb_raise(mrb, E_ARGUMENT_ERROR, "no block given");
  Optional size = take_keyword(mrb, &initial, MRB_SYM(size));
  if (initial.size > 1) mrb_argnum_error(mrb, initial.size, 0, 1);
  mrb_value producer = generator_of(mrb, enumerator_class(mrb, MRB_SYM(Producer)), produce_successors,
                                    {nil(), array_of(mrb, initial), block});
  return new_enumerator(mrb, enumerator_class(mrb), producer, MRB_SYM(each), {},
                        size ? size.value : mrb_float_value(mrb, INFINITY));
}

}  // namespace

void define_composite_enumerators(mrb_state* mrb) {
  RClass* base = enumerator_class(mrb);
  Methods(mrb, mrb_module_get_id(mrb, MRB_SYM(Enumerable))).define<chain>(MRB_SYM(chain));
  Methods enumerator(mrb, base);
  enumerator.define<plus>(MRB_OPSYM(add));
  enumerator.singleton().define<product>(MRB_SYM(product));
  enumerator.singleton().define<produce>(MRB_SYM(produce));

  Methods chains = define_nested(mrb, MRB_SYM(Chain), base);
  chains.define<set_parts>(MRB_SYM(initialize));
  chains.define<inspect>(MRB_SYM(inspect));
  chains.define<chain_each>(MRB_SYM(each));
  chains.define<chain_rewind>(MRB_SYM(rewind));
  chains.define<chain_size>(MRB_SYM(size));

  Methods products = define_nested(mrb, MRB_SYM(Product), base);
  products.define<set_parts>(MRB_SYM(initialize));
  products.define<inspect>(MRB_SYM(inspect));
  products.define<product_each>(MRB_SYM(each));
  products.define<product_rewind>(MRB_SYM(rewind));
  products.define<product_size>(MRB_SYM(size));
}

}  // namespace collections
