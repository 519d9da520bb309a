// Enumerator, with its Generator and Yielder. An Enumerator is a call that lacks only its block.
#include <math.h>
#include <mruby/collections/table.h>

#include <algorithm>
#include <iterator>

#include "enumerable.h"

namespace collections {
namespace {

// A call is kept as [receiver, name, whether the last argument is keywords, *arguments].
enum { kReceiver, kName, kKeywords, kArguments };

mrb_value pack_call(mrb_state* mrb, mrb_value receiver, mrb_value name, Rest values) {
  const mrb_value head[] = {receiver, name, mrb_bool_value(values.keywords)};
  mrb_value call = mrb_ary_new_capa(mrb, kArguments + values.size);
  mrb_ary_cat(mrb, call, head, kArguments);
  mrb_ary_cat(mrb, call, values.values, values.size);
  if (values.keywords) mrb_ary_set(mrb, call, -1, mrb_hash_dup(mrb, values[values.size - 1]));
  return call;
}

struct Call {
  mrb_value receiver;
  mrb_sym name;  // 0 in the description of `source.lazy`
  Rest values;
};

Call unpack_call(mrb_state* mrb, mrb_value call) {
  if (!mrb_array_p(call)) mrb_raise(mrb, E_ARGUMENT_ERROR, "uninitialized enumerator");
  mrb_gc_protect(mrb, call);
  const mrb_value* parts = elements(call);
  return {parts[kReceiver],
          mrb_nil_p(parts[kName]) ? 0 : mrb_symbol(parts[kName]),
          {length(call) - kArguments, parts + kArguments, mrb_test(parts[kKeywords])}};
}

Call call_of(mrb_state* mrb, mrb_value self) {
  return unpack_call(mrb, mrb_iv_get(mrb, self, MRB_SYM(__call)));
}

Call description_of(mrb_state* mrb, mrb_value self) {
  mrb_value description = mrb_iv_get(mrb, self, MRB_SYM(__description));
  return mrb_nil_p(description) ? call_of(mrb, self) : unpack_call(mrb, description);
}

mrb_value set_call(mrb_state* mrb, mrb_value self, mrb_value receiver, mrb_sym name, Rest values,
                   mrb_value size) {
  mrb_iv_set(mrb, self, MRB_SYM(__call), pack_call(mrb, receiver, mrb_symbol_value(name), values));
  mrb_iv_set(mrb, self, MRB_SYM(__size), size);
  return self;
}

mrb_value allocate(mrb_state* mrb, RClass* type) {
  return mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, type));
}

// A recipe is kept as [source, argument, block, producer].
mrb_value follow_recipe(mrb_state* mrb, mrb_value recipe, Visitor out) {
  const mrb_value* parts = elements(recipe);
  return reinterpret_cast<Producer>(mrb_cptr(parts[3]))(mrb, {parts[0], parts[1], {parts[2]}}, out);
}

mrb_value new_yielder(mrb_state* mrb, Block block) {
  mrb_value yielder = allocate(mrb, enumerator_class(mrb, MRB_SYM(Yielder)));
  mrb_iv_set(mrb, yielder, MRB_SYM(__block), block.kept(mrb));
  return yielder;
}

mrb_value keep_block(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) mrb_raise(mrb, mrb_exc_get_id(mrb, MRB_SYM(LocalJumpError)), "no block given");
  mrb_iv_set(mrb, self, MRB_SYM(__block), block.kept(mrb));
  return self;
}

mrb_value yielder_yield(mrb_state* mrb, mrb_value self, Rest values) {
  return yield_all(mrb, {mrb_iv_get(mrb, self, MRB_SYM(__block))}, values);
}

mrb_value yielder_push(mrb_state* mrb, mrb_value self, mrb_value value) {
  yielder_yield(mrb, self, {1, &value});
  return self;
}

mrb_value yield_from_proc(mrb_state* mrb, mrb_value self) {
  return yielder_yield(mrb, mrb_proc_cfunc_env_get(mrb, 0), arguments(mrb, 0, -1).all);
}

mrb_value yielder_to_proc(mrb_state* mrb, mrb_value self) {
  return mrb_obj_value(mrb_proc_new_cfunc_with_env(mrb, yield_from_proc, 1, &self));
}

mrb_value generate(mrb_state* mrb, mrb_value self, Rest values, Block block) {
  mrb_value recipe = mrb_iv_get(mrb, self, MRB_SYM(__recipe));
  if (!mrb_nil_p(recipe)) {
    return follow_recipe(mrb, recipe, [&](Rest produced) {
      yield_all(mrb, block, produced);
      return true;
    });
  }
  mrb_value all = array_of(mrb, values);
  mrb_ary_unshift(mrb, all, new_yielder(mrb, block));
  return yield_all(mrb, {mrb_iv_get(mrb, self, MRB_SYM(__block))},
                   {length(all), elements(all), values.keywords});
}

// Gives its block a Yielder's face, for `with_yielder`.
mrb_value lend_yielder(mrb_state* mrb, mrb_value self, Rest values, Block block) {
  auto* body =
      static_cast<Function<mrb_value(mrb_value)>*>(mrb_cptr(mrb_iv_get(mrb, self, MRB_SYM(__borrower))));
  return (*body)(new_yielder(mrb, block));
}

mrb_value generator_each(mrb_state* mrb, mrb_value self, Rest values, Block block) {
  return mrb_iv_defined(mrb, self, MRB_SYM(__borrower)) ? lend_yielder(mrb, self, values, block)
                                                        : generate(mrb, self, values, block);
}

mrb_value checked_size(mrb_state* mrb, mrb_value size) {
  if (mrb_nil_p(size) || responds(mrb, size, MRB_SYM(call))) return size;
  if (mrb_float_p(size) && mrb_float(size) == INFINITY) return size;
  return convert(mrb, size, mrb->integer_class, MRB_SYM(to_int));
}

mrb_value initialize(mrb_state* mrb, mrb_value self, Optional size, Block block) {
  if (!block) mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to create Proc object without a block");
  mrb_value generator = keep_block(mrb, allocate(mrb, enumerator_class(mrb, MRB_SYM(Generator))), block);
  return set_call(mrb, self, generator, MRB_SYM(each), {}, checked_size(mrb, size.or_nil()));
}

mrb_value each(mrb_state* mrb, mrb_value self, Rest more, Block block) {
  Call call = call_of(mrb, self);
  if (more.size == 0) return block ? send_all(mrb, call.receiver, call.name, call.values, block) : self;
  mrb_value all = array_of(mrb, call.values);
  mrb_ary_cat(mrb, all, more.values, more.size);
  Rest values{length(all), elements(all), more.keywords};
  if (block) return send_all(mrb, call.receiver, call.name, values, block);
  return new_enumerator(mrb, mrb_obj_class(mrb, self), call.receiver, call.name, values, nil());
}

// Whether the call is one of the common ones that do not keep their block.
bool only_yields(mrb_state* mrb, const Call& call) {
  const mrb_sym names[] = {MRB_SYM(each), MRB_SYM(map), MRB_SYM(select), MRB_SYM(times), MRB_SYM(each_char)};
  return !mrb_object_p(call.receiver) && std::count(std::begin(names), std::end(names), call.name) &&
         mrb_vm_builtin_p(mrb, call.receiver, call.name);
}

// The block that `relay` passes on. It holds [the caller's block, its second argument].
template <bool counting>
mrb_value yield_with_second(mrb_state* mrb, mrb_value) {
  mrb_value state = mrb_proc_cfunc_env_get(mrb, 0);
  mrb_value second = elements(state)[1];
  if (counting) mrb_ary_set(mrb, state, 1, add(mrb, second, fixnum(1)));
  return yield(mrb, {elements(state)[0]}, packed(mrb, arguments(mrb, 0, -1).all), second);
}

// What the block returns goes back to the method, so that `map.with_index` maps. The method may also keep
// its block, as `chunk` does.
template <bool counting>
mrb_value relay(mrb_state* mrb, mrb_value self, Block block, mrb_value second) {
  if (Call call = call_of(mrb, self); mrb_vm_builtin_p(mrb, self, MRB_SYM(each)) && only_yields(mrb, call)) {
    auto pass = [&](Rest values) {
      mrb_value given = counting ? std::exchange(second, add(mrb, second, fixnum(1))) : second;
      return yield(mrb, block, packed(mrb, values), given);
    };
    if (call.name != MRB_SYM(map) || !mrb_array_p(call.receiver) || call.values.size > 0)
      return send_with(mrb, call.receiver, call.name, call.values, pass);
    mrb_value result = mrb_ary_new_capa(mrb, length(call.receiver));
    for_each(mrb, {call.receiver, true}, [&](mrb_value item) {
      mrb_ary_push(mrb, result, pass({1, &item}));
    });
    return result;
  }
  mrb_value state = pair(mrb, block.kept(mrb), second);
  Block relayed{mrb_obj_value(mrb_proc_new_cfunc_with_env(mrb, yield_with_second<counting>, 1, &state))};
  return send_all(mrb, self, MRB_SYM(each), {}, relayed);
}

mrb_value with_index(mrb_state* mrb, mrb_value self, Optional offset, Block block) {
  return block ? relay<true>(mrb, self, block, first_index(mrb, offset)) : enumerator(mrb, self);
}

mrb_value each_with_index(mrb_state* mrb, mrb_value self, Block block) {
  return with_index(mrb, self, {}, block);
}

mrb_value with_object(mrb_state* mrb, mrb_value self, mrb_value memo, Block block) {
  if (!block) return enumerator(mrb, self);
  relay<false>(mrb, self, block, memo);
  return memo;
}

mrb_value size(mrb_state* mrb, mrb_value self) {
  mrb_value known = mrb_iv_get(mrb, self, MRB_SYM(__size));
  if (identical(known, size_by_name())) {
    Call call = description_of(mrb, self);
    return size_of_call(mrb, call.receiver, call.name, call.values);
  }
  return responds(mrb, known, MRB_SYM(call)) ? send_all(mrb, known, MRB_SYM(call), call_of(mrb, self).values)
                                             : known;
}

mrb_value inspect(mrb_state* mrb, mrb_value self) {
  if (!mrb_iv_defined(mrb, self, MRB_SYM(__call))) return mrb_format(mrb, "#<%T: uninitialized>", self);
  mrb_value text = guard_recursion(mrb, MRB_SYM(inspect), self, nil(), nil(), [&] {
    Call call = description_of(mrb, self);
    mrb_value shown = mrb_format(mrb, "#<%T: %!v", self, call.receiver);
    if (call.name != 0) append_call(mrb, mrb_str_cat_lit(mrb, shown, ":"), self);
    return mrb_str_cat_lit(mrb, shown, ">");
  });
  return mrb_nil_p(text) ? mrb_format(mrb, "#<%T: ...>", self) : text;
}

mrb_value inspect_opaque(mrb_state* mrb, mrb_value self) { return mrb_any_to_s(mrb, self); }

mrb_value enumerator_with_size(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values,
                               mrb_value size) {
  RClass* lazy = mrb_object_p(receiver) ? enumerator_class(mrb, MRB_SYM(Lazy)) : nullptr;
  if (!lazy || !mrb_obj_is_kind_of(mrb, receiver, lazy))
    return new_enumerator(mrb, enumerator_class(mrb), receiver, name, values, size);
  // Lazy's own `map` and the like would not iterate, so Enumerable's are called.
  bool overridden =
      mrb_obj_respond_to(mrb, enumerator_class(mrb), name) && mrb_vm_builtin_p(mrb, receiver, name);
  mrb_value target = overridden ? send(mrb, receiver, MRB_SYM(eager)) : receiver;
  return describe(mrb, new_enumerator(mrb, lazy, target, name, values, size), receiver, name, values);
}

mrb_value to_enum(mrb_state* mrb, mrb_value self, Optional name, Rest values, Block size) {
  mrb_sym method = MRB_SYM(each);
  if (name) method = mrb_obj_to_sym(mrb, name.value);
  return enumerator_with_size(mrb, self, method, values, size.kept(mrb));
}

mrb_value sized_enum(mrb_state* mrb, mrb_value self, mrb_value name, Rest values) {
  return enumerator(mrb, self, mrb_obj_to_sym(mrb, name), values);
}

}  // namespace

RClass* enumerator_class(mrb_state* mrb, mrb_sym nested) {
  RClass* outer = mrb_class_get_id(mrb, MRB_SYM(Enumerator));
  return nested ? mrb_class_get_under_id(mrb, outer, nested) : outer;
}

mrb_value new_enumerator(mrb_state* mrb, RClass* type, mrb_value receiver, mrb_sym name, Rest values,
                         mrb_value size) {
  return set_call(mrb, allocate(mrb, type), receiver, name, values, size);
}

mrb_value enumerator(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values) {
  return enumerator_with_size(mrb, receiver, name, values, size_by_name());
}

mrb_value enumerator(mrb_state* mrb, mrb_value receiver) {
  return enumerator(mrb, receiver, mrb_vm_args(mrb)->mid, arguments(mrb, 0, -1).all);
}

mrb_value generator_of(mrb_state* mrb, RClass* type, Producer producer, Recipe recipe) {
  const mrb_value parts[] = {recipe.source, recipe.argument, recipe.block.kept(mrb),
                             mrb_cptr_value(mrb, reinterpret_cast<void*>(producer))};
  mrb_value generator = allocate(mrb, type);
  mrb_iv_set(mrb, generator, MRB_SYM(__recipe), array_of(mrb, {4, parts}));
  return generator;
}

mrb_value generate_with(mrb_state* mrb, mrb_value enumerator, Producer producer, Recipe recipe,
                        mrb_value size) {
  mrb_value generator = generator_of(mrb, enumerator_class(mrb, MRB_SYM(Generator)), producer, recipe);
  return set_call(mrb, enumerator, generator, MRB_SYM(each), {}, size);
}

mrb_value generated(mrb_state* mrb, RClass* type, Producer producer, Recipe recipe, mrb_value size) {
  return generate_with(mrb, allocate(mrb, type), producer, recipe, size);
}

Optional iterate_generated(mrb_state* mrb, mrb_value enumerator, Visitor visit) {
  mrb_value call = mrb_object_p(enumerator) ? mrb_iv_get(mrb, enumerator, MRB_SYM(__call)) : nil();
  if (!mrb_array_p(call) || length(call) != kArguments) return {};
  if (mrb_value receiver = elements(call)[kReceiver]; !mrb_object_p(receiver))
    return iterate_by_name(mrb, receiver, mrb_symbol(elements(call)[kName]), visit) ? Optional{receiver}
                                                                                    : Optional{};
  if (!identical(elements(call)[kName], mrb_symbol_value(MRB_SYM(each)))) return {};
  mrb_value recipe = mrb_iv_get(mrb, elements(call)[kReceiver], MRB_SYM(__recipe));
  if (!mrb_array_p(recipe)) return {};
  if (static_cast<const void*>(__builtin_frame_address(0)) < mrb->stack_limit) mrb_vm_stack_overflow(mrb);
  return {follow_recipe(mrb, recipe, visit)};
}

mrb_value with_yielder(mrb_state* mrb, Visitor out, Function<mrb_value(mrb_value)> body) {
  mrb_value lender = allocate(mrb, enumerator_class(mrb, MRB_SYM(Generator)));
  mrb_iv_set(mrb, lender, MRB_SYM(__borrower), mrb_cptr_value(mrb, &body));
  return iterate(mrb, lender, out);
}

mrb_value describe(mrb_state* mrb, mrb_value enumerator, mrb_value receiver, mrb_sym name, Rest values) {
  mrb_iv_set(mrb, enumerator, MRB_SYM(__description),
             pack_call(mrb, receiver, name ? mrb_symbol_value(name) : nil(), values));
  return enumerator;
}

mrb_value receiver_of(mrb_state* mrb, mrb_value enumerator) { return call_of(mrb, enumerator).receiver; }

mrb_value walked_array(mrb_state* mrb, mrb_value self) {
  mrb_value packed_call = mrb_iv_get(mrb, self, MRB_SYM(__call));
  if (mrb_nil_p(packed_call) || !mrb_vm_builtin_p(mrb, self, MRB_SYM(each))) return nil();
  Call call = unpack_call(mrb, packed_call);
  bool plain = mrb_array_p(call.receiver) && call.name == MRB_SYM(each) && call.values.size == 0;
  return plain && mrb_vm_builtin_p(mrb, call.receiver, call.name) ? call.receiver : nil();
}

void append_call(mrb_state* mrb, mrb_value text, mrb_value enumerator) {
  Call call = description_of(mrb, enumerator);
  mrb_str_cat_str(mrb, text, mrb_sym_str(mrb, call.name));
  for (mrb_int i = 0; i < call.values.size; i++) {
    mrb_str_cat_cstr(mrb, text, i == 0 ? "(" : ", ");
    mrb_value value = call.values[i];
    bool last = i + 1 == call.values.size;
    auto is_symbol = [](mrb_value key, mrb_value) { return mrb_symbol_p(key); };
    if (last && mrb_hash_p(value) && hash_size(value) > 0 && scan_entries(mrb, value, is_symbol)) {
      append_pairs(mrb, text, value);
    } else {
      append_inspection(mrb, text, value);
    }
    if (last) mrb_str_cat_lit(mrb, text, ")");
  }
}

Methods define_nested(mrb_state* mrb, mrb_sym name, RClass* super) {
  return {mrb, mrb_define_class_under_id(mrb, enumerator_class(mrb), name, super)};
}

void define_enumerator(mrb_state* mrb) {
  RClass* enumerable = mrb_module_get_id(mrb, MRB_SYM(Enumerable));
  RClass* type = mrb_define_class_id(mrb, MRB_SYM(Enumerator), mrb->object_class);
  mrb_include_module(mrb, type, enumerable);

  Methods enumerator(mrb, type);
  enumerator.define<initialize>(MRB_SYM(initialize));
  enumerator.define<each>(MRB_SYM(each));
  enumerator.define<with_index>(MRB_SYM(with_index));
  enumerator.define<each_with_index>(MRB_SYM(each_with_index));
  enumerator.define<with_object>(MRB_SYM(with_object), MRB_SYM(each_with_object));
  enumerator.define<size>(MRB_SYM(size));
  enumerator.define<inspect>(MRB_SYM(inspect));
  define_external_enumeration(enumerator, mrb);

  Methods generator = define_nested(mrb, MRB_SYM(Generator), mrb->object_class);
  mrb_include_module(mrb, enumerator_class(mrb, MRB_SYM(Generator)), enumerable);
  generator.define<keep_block>(MRB_SYM(initialize));
  generator.define<generator_each>(MRB_SYM(each));
  generator.define<inspect_opaque>(MRB_SYM(inspect));
  define_nested(mrb, MRB_SYM(Producer), enumerator_class(mrb, MRB_SYM(Generator)));

  Methods yielder = define_nested(mrb, MRB_SYM(Yielder), mrb->object_class);
  yielder.define<keep_block>(MRB_SYM(initialize));
  yielder.define<yielder_yield>(MRB_SYM(yield));
  yielder.define<yielder_push>(MRB_OPSYM(lshift));
  yielder.define<yielder_to_proc>(MRB_SYM(to_proc));

  Methods kernel(mrb, mrb->kernel_module);
  kernel.define<to_enum>(MRB_SYM(to_enum), MRB_SYM(enum_for));
  kernel.define<sized_enum>(MRB_SYM(__enum));
  define_composite_enumerators(mrb);
  define_lazy(mrb);
}

}  // namespace collections
