#include <mruby/collections/support.h>
#include <string.h>

namespace collections {

mrb_value yield_all(mrb_state* mrb, Block block, Rest values) {
  if (!values.keywords) return mrb_vm_yield(mrb, block.proc, values.size, values.values);
  int arena = mrb_gc_arena_save(mrb);
  mrb_value result = mrb_vm_call(mrb, block.proc, values.size, values.values, values.keywords, nil());
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

mrb_value send_with(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values,
                    Function<mrb_value(Rest)> block) {
  auto relay = [](mrb_state*, const mrb_call* call, void* data) {
    return (*static_cast<decltype(block)*>(data))({call->argc, call->argv, call->keywords != 0});
  };
  return mrb_vm_iterate(mrb, receiver, name, values.size, values.values, values.keywords, relay, &block);
}

void ensure(mrb_state* mrb, Function<void()> body, Function<void()> cleanup) {
  auto run = [](void* data) {
    (*static_cast<decltype(body)*>(data))();
    return nil();
  };
  mrb_value thrown;
  bool unwinding = mrb_undef_p(mrb_vm_try(mrb, run, &body, &thrown));
  cleanup();
  if (unwinding) mrb_vm_rethrow(mrb, thrown);
}

bool responds(mrb_state* mrb, mrb_value object, mrb_sym name) {
  mrb_sym ask = MRB_SYM_Q(respond_to);
  if (!mrb_vm_builtin_p(mrb, object, ask) && mrb_respond_to(mrb, object, ask))
    return mrb_test(send(mrb, object, ask, mrb_symbol_value(name)));
  if (mrb_respond_to(mrb, object, name)) return true;
  mrb_sym hook = MRB_SYM_Q(respond_to_missing);
  if (!mrb_respond_to(mrb, object, hook) || mrb_vm_builtin_p(mrb, object, hook)) return false;
  return mrb_test(send(mrb, object, hook, mrb_symbol_value(name), mrb_true_value()));
}

mrb_value guard_recursion(mrb_state* mrb, mrb_sym name, mrb_value object, mrb_value other, mrb_value on_cycle,
                          Function<mrb_value()> body) {
  if (mrb_vm_recursing(mrb, name, object, other)) return on_cycle;
  auto run = [](mrb_state*, void* data) { return (*static_cast<decltype(body)*>(data))(); };
  return mrb_vm_guard_recursion(mrb, name, object, other, run, &body);
}

namespace {

bool has_type(mrb_state* mrb, mrb_value object, RClass* type) {
  return mrb_obj_is_kind_of(mrb, object, type);
}

[[noreturn]] void bad_conversion(mrb_state* mrb, mrb_value object, RClass* type, mrb_sym method,
                                 mrb_value result) {
  mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T to %C (%T#%n gives %T)", object, type, object, method,
             result);
}

}  // namespace

mrb_value try_convert(mrb_state* mrb, mrb_value object, RClass* type, mrb_sym method) {
  if (has_type(mrb, object, type)) return object;
  mrb_value result = try_send(mrb, object, method).or_nil();
  if (!mrb_nil_p(result) && !has_type(mrb, result, type)) bad_conversion(mrb, object, type, method, result);
  return result;
}

mrb_value convert(mrb_state* mrb, mrb_value object, RClass* type, mrb_sym method) {
  if (has_type(mrb, object, type)) return object;
  Optional result = try_send(mrb, object, method);
  if (!result) mrb_raisef(mrb, E_TYPE_ERROR, "no implicit conversion of %Y into %C", object, type);
  if (!has_type(mrb, result.value, type)) bad_conversion(mrb, object, type, method, result.value);
  return result.value;
}

mrb_int convert_to_int(mrb_state* mrb, mrb_value object) {
  if (mrb_nil_p(object)) mrb_raise(mrb, E_TYPE_ERROR, "no implicit conversion from nil to integer");
  if (mrb_float_p(object)) {
    mrb_float number = mrb_float(object);
    if (number >= -0x1p63 && number < 0x1p63) return static_cast<mrb_int>(number);
    mrb_raisef(mrb, E_RANGE_ERROR, "float %v out of range of integer", object);
  }
  object = convert(mrb, object, mrb->integer_class, MRB_SYM(to_int));
  if (mrb_integer_p(object)) return mrb_integer(object);
  return mrb_as_int(mrb, object);
}

mrb_int to_count(mrb_state* mrb, mrb_value object, const char* complaint) {
  mrb_int count = to_int(mrb, object);
  if (count < 0) mrb_raisef(mrb, E_ARGUMENT_ERROR, complaint, count);
  return count;
}

bool is_numeric(mrb_state* mrb, mrb_value object) {
  return mrb_fixnum_p(object) || mrb_float_p(object) ||
         has_type(mrb, object, mrb_class_get_id(mrb, MRB_SYM(Numeric)));
}

void comparison_failed(mrb_state* mrb, mrb_value a, mrb_value b) {
  if (mrb_immediate_p(b) || mrb_float_p(b)) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "comparison of %T with %!v failed", a, b);
  }
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "comparison of %T with %T failed", a, b);
}

int sign_of_order(mrb_state* mrb, mrb_value order, mrb_value a, mrb_value b) {
  if (mrb_fixnum_p(order)) return (mrb_fixnum(order) > 0) - (mrb_fixnum(order) < 0);
  if (mrb_nil_p(order)) comparison_failed(mrb, a, b);
  if (mrb_test(send(mrb, order, MRB_OPSYM(gt), fixnum(0)))) return 1;
  return mrb_test(send(mrb, order, MRB_OPSYM(lt), fixnum(0))) ? -1 : 0;
}

namespace {

constexpr int kUndecided = 2;

__attribute__((noinline)) int compare_symbols(mrb_state* mrb, mrb_sym a, mrb_sym b) {
  const mrb_short_name* name = mrb_vm_short_name(mrb, a);
  if (!name) return kUndecided;
  mrb_short_name first = *name;
  if (!(name = mrb_vm_short_name(mrb, b))) return kUndecided;
  int order = memcmp(first.text, name->text, sizeof first.text);
  return (order ? order : first.length - name->length) < 0 ? -1 : 1;
}

// The order of two elements that are not both fixnums.
int compare_elements(mrb_state* mrb, mrb_value a, mrb_value b) {
  if (mrb_string_p(a) && mrb_string_p(b) && mrb_basic_ptr(a)->c == mrb->string_class)
    return mrb->redefined & MRB_REDEFINED_STRING ? kUndecided : mrb_str_cmp(mrb, a, b);
  if (mrb_symbol_p(a) && mrb_symbol_p(b) && !(mrb->redefined & MRB_REDEFINED_SYMBOL))
    return identical(a, b) ? 0 : compare_symbols(mrb, mrb_symbol(a), mrb_symbol(b));
  if (!mrb_float_p(a) || !mrb_float_p(b) || mrb->redefined & MRB_REDEFINED_FLOAT) return kUndecided;
  mrb_float x = mrb_float(a), y = mrb_float(b);
  return x < y ? -1 : x >= y ? x > y : kUndecided;
}

__attribute__((noinline)) Optional compare_from(mrb_state* mrb, mrb_value a, mrb_value b, mrb_int i) {
  for (; i < length(a) && i < length(b); i++) {
    mrb_value x = elements(a)[i], y = elements(b)[i];
    int order = mrb_fixnum_p(x) && mrb_fixnum_p(y)
                    ? (mrb_fixnum(x) > mrb_fixnum(y)) - (mrb_fixnum(x) < mrb_fixnum(y))
                    : compare_elements(mrb, x, y);
    if (order) return order == kUndecided ? Optional{} : Optional{fixnum(order)};
  }
  return {fixnum((length(a) > length(b)) - (length(a) < length(b)))};
}

}  // namespace

Optional compare_plainly(mrb_state* mrb, mrb_value a, mrb_value b) {
  mrb_int i = 0;
  for (; i < length(a) && i < length(b) && mrb_fixnum_p(elements(a)[i]) && mrb_fixnum_p(elements(b)[i]);
       i++) {
    mrb_int x = mrb_fixnum(elements(a)[i]), y = mrb_fixnum(elements(b)[i]);
    if (x != y) return {fixnum(x < y ? -1 : 1)};
  }
  return compare_from(mrb, a, b, i);
}

int Order::compare(mrb_value a, mrb_value b) const {
  mrb_state* mrb = mrb_;
  if (block_) {
    const mrb_value both[] = {a, b};
    return sign_of_order(mrb, mrb_vm_yield(mrb, block_.proc, 2, both), a, b);
  }
  if (mrb_float_p(a) && mrb_float_p(b)) {
    mrb_float x = mrb_float(a);
    mrb_float y = mrb_float(b);
    if (x < y) return -1;
    if (x >= y) return x > y;
  } else if (mrb_string_p(a) && mrb_string_p(b) && mrb_basic_ptr(a)->c == mrb->string_class) {
    return mrb_str_cmp(mrb, a, b);
  } else if (mrb_array_p(a) && mrb_array_p(b) && mrb_basic_ptr(a)->c == mrb->array_class &&
             !(mrb->redefined & MRB_REDEFINED_ARRAY)) {
    if (Optional order = compare_plainly(mrb, a, b)) return static_cast<int>(mrb_fixnum(order.value));
  }
  return sign_of_order(mrb, send(mrb, a, MRB_OPSYM(cmp), b), a, b);
}

int bsearch_direction(mrb_state* mrb, mrb_value answer) {
  if (mrb_true_p(answer)) return -1;
  if (!mrb_test(answer)) return 1;
  if (!is_numeric(mrb, answer)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (must be numeric, true, false or nil)", answer);
  }
  return sign_of_order(mrb, answer, answer, fixnum(0));
}

Optional bisect(mrb_state* mrb, mrb_int low, mrb_int high, Function<mrb_value(mrb_int)> probe) {
  Optional found;
  while (low < high) {
    mrb_int middle = low + static_cast<mrb_int>((static_cast<uint64_t>(high) - low) / 2);
    mrb_value answer = probe(middle);
    int direction = bsearch_direction(mrb, answer);
    if (direction == 0 || mrb_true_p(answer)) found.value = mrb_int_value(mrb, middle);
    if (direction == 0) break;
    if (direction < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return found;
}

mrb_value dig(mrb_state* mrb, mrb_value object, Rest keys) {
  if (keys.size == 0 || mrb_nil_p(object)) return object;
  if (!responds(mrb, object, MRB_SYM(dig)))
    mrb_raisef(mrb, E_TYPE_ERROR, "%T does not have #dig method", object);
  return send_all(mrb, object, MRB_SYM(dig), keys);
}

void append_inspection(mrb_state* mrb, mrb_value text, mrb_value object) {
  int arena = mrb_gc_arena_save(mrb);
  mrb_str_cat_str(mrb, text, mrb_obj_as_string(mrb, send(mrb, object, MRB_SYM(inspect))));
  mrb_gc_arena_restore(mrb, arena);
}

void store_pair(mrb_state* mrb, mrb_value hash, mrb_value pair, mrb_int index) {
  mrb_value array = try_array(mrb, pair);
  if (mrb_nil_p(array)) {
    if (index < 0) mrb_raisef(mrb, E_TYPE_ERROR, "wrong element type %T (expected array)", pair);
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong element type %T at %i (expected array)", pair, index);
  }
  if (length(array) != 2) {
    if (index < 0) {
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "element has wrong array length (expected 2, was %i)", length(array));
    }
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "wrong array length at %i (expected 2, was %i)", index, length(array));
  }
  mrb_hash_set(mrb, hash, elements(array)[0], elements(array)[1]);
}

Optional take_keyword(mrb_state* mrb, Rest* values, mrb_sym name) {
  if (!values->keywords) return {};
  mrb_value keywords = (*values)[values->size - 1];
  *values = {values->size - 1, values->values};
  for (mrb_value key : spread(mrb_hash_keys(mrb, keywords))) {
    if (!identical(key, mrb_symbol_value(name)))
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown keyword: %!v", key);
  }
  return {mrb_hash_fetch(mrb, keywords, mrb_symbol_value(name), mrb_undef_value())};
}

}  // namespace collections
