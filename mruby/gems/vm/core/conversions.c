/* Implicit and explicit conversion between the core types. */
#include <mruby/vm_internal.h>
#include <mruby/numeric.h>

static const char *type_name(enum mrb_vtype type) {
#define NAME(tt, c_type, name) [tt] = name,
  static const char *const names[] = {MRB_VTYPE_FOREACH(NAME)};
#undef NAME
  return names[type];
}

MRB_API void mrb_check_type(mrb_state *mrb, mrb_value value, enum mrb_vtype type) {
  if (mrb_type(value) != type)
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected %s)", value, type_name(type));
}

static mrb_bool has_type(mrb_value value, enum mrb_vtype type) {
  return mrb_type(value) == type || (type == MRB_TT_INTEGER && mrb_bigint_p(value));
}

enum demand { IF_POSSIBLE, IMPLICIT, EXPLICIT };

static mrb_value convert(mrb_state *mrb, mrb_value value, enum mrb_vtype type, mrb_sym method,
                         enum demand demand) {
  if (has_type(value, type)) return value;
  mrb_value result = mrb_vm_try_send(mrb, value, method, 0, NULL);
  if (demand == IF_POSSIBLE && (mrb_undef_p(result) || mrb_nil_p(result))) return NIL;
  if (mrb_undef_p(result)) {
    mrb_raisef(mrb, E_TYPE_ERROR,
               demand == IMPLICIT ? "no implicit conversion of %Y into %s" : "can't convert %Y into %s",
               value, type_name(type));
  }
  if (!has_type(result, type)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T to %s (%T#%n gives %T)", value, type_name(type), value,
               method, result);
  }
  mrb_gc_protect(mrb, result);
  return result;
}

MRB_API mrb_value mrb_type_convert(mrb_state *mrb, mrb_value value, enum mrb_vtype type, mrb_sym method) {
  if (type == MRB_TT_STRING && method == MRB_SYM(to_s)) return mrb_vm_to_s(mrb, value);
  return convert(mrb, value, type, method, EXPLICIT);
}

MRB_API mrb_value mrb_type_convert_check(mrb_state *mrb, mrb_value value, enum mrb_vtype type,
                                         mrb_sym method) {
  return convert(mrb, value, type, method, IF_POSSIBLE);
}

#define CONVERTERS(kind, type, method)                                                              \
  MRB_API mrb_value mrb_ensure_##kind##_type(mrb_state *mrb, mrb_value value) {                     \
    return mrb_##kind##_p(value) ? value : convert(mrb, value, type, MRB_SYM(method), IMPLICIT);    \
  }                                                                                                 \
  MRB_API mrb_value mrb_check_##kind##_type(mrb_state *mrb, mrb_value value) {                      \
    return mrb_##kind##_p(value) ? value : convert(mrb, value, type, MRB_SYM(method), IF_POSSIBLE); \
  }
CONVERTERS(string, MRB_TT_STRING, to_str)
CONVERTERS(array, MRB_TT_ARRAY, to_ary)
CONVERTERS(hash, MRB_TT_HASH, to_hash)

MRB_API mrb_value mrb_ensure_integer_type(mrb_state *mrb, mrb_value value) {
  if (mrb_float_p(value)) return mrb_float_to_integer(mrb, value);
  if (mrb_nil_p(value)) mrb_raise(mrb, E_TYPE_ERROR, "no implicit conversion from nil to integer");
  return convert(mrb, value, MRB_TT_INTEGER, MRB_SYM(to_int), IMPLICIT);
}

MRB_API mrb_value mrb_ensure_int_type(mrb_state *mrb, mrb_value value) {
  if (mrb_fixnum_p(value)) return value;
  value = mrb_ensure_integer_type(mrb, value);
  return mrb_bigint_p(value) ? mrb_int_value(mrb, mrb_bint_as_int(mrb, value)) : value;
}

MRB_API mrb_value mrb_ensure_float_type(mrb_state *mrb, mrb_value value) {
  if (mrb_float_p(value)) return value;
  if (mrb_integer_p(value)) return mrb_float_value(mrb, (mrb_float)mrb_integer(value));
  if (!mrb_obj_is_kind_of(mrb, value, mrb_vm_superclass(mrb->float_class))) {
    mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %Y into Float", value);
  }
  return convert(mrb, value, MRB_TT_FLOAT, MRB_SYM(to_f), EXPLICIT);
}

static mrb_value kernel_string(mrb_state *mrb, mrb_value self) {
  mrb_value string = mrb_check_string_type(mrb, ARG(0));
  return mrb_nil_p(string) ? convert(mrb, ARG(0), MRB_TT_STRING, MRB_SYM(to_s), EXPLICIT) : string;
}

static mrb_value kernel_array(mrb_state *mrb, mrb_value self) {
  mrb_value array = mrb_check_array_type(mrb, ARG(0));
  if (mrb_nil_p(array)) array = convert(mrb, ARG(0), MRB_TT_ARRAY, MRB_SYM(to_a), IF_POSSIBLE);
  return mrb_nil_p(array) ? mrb_ary_new_from_values(mrb, 1, &ARG(0)) : array;
}

static mrb_value kernel_hash(mrb_state *mrb, mrb_value self) {
  if (mrb_nil_p(ARG(0)) || (mrb_array_p(ARG(0)) && RARRAY_LEN(ARG(0)) == 0)) return mrb_hash_new(mrb);
  return convert(mrb, ARG(0), MRB_TT_HASH, MRB_SYM(to_hash), EXPLICIT);
}

void mrb_vm_init_conversions(mrb_state *mrb) {
  GLOBAL_FUNCTION(MRB_SYM(Array), kernel_array, 1);
  GLOBAL_FUNCTION(MRB_SYM(Hash), kernel_hash, 1);
  GLOBAL_FUNCTION(MRB_SYM(String), kernel_string, 1);
  PUBLIC(mrb->kernel_module, MRB_SYM(__to_int), mrb_ensure_int_type, 0);
}
