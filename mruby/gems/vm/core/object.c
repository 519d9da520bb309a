/* The methods of every object, and of nil, true and false. */
#include <mruby/bigint_layout.h>
#include <mruby/vm_internal.h>

mrb_value mrb_vm_return_nil(mrb_state *mrb, mrb_value self) { return NIL; }
mrb_value mrb_vm_return_false(mrb_state *mrb, mrb_value self) { return mrb_false_value(); }
mrb_value mrb_vm_return_self(mrb_state *mrb, mrb_value self) { return self; }
static mrb_value return_true(mrb_state *mrb, mrb_value self) { return mrb_true_value(); }

/* Equality */

/* Compiled code may box a number more than once, so those of up to 64 bits have no identity but their value.
 */
MRB_API mrb_bool mrb_obj_eq(mrb_state *mrb, mrb_value a, mrb_value b) {
  if (identical(a, b) || mrb_immediate_p(a)) return identical(a, b);
  if (mrb_integer_p(a)) return mrb_integer_p(b) && mrb_integer(a) == mrb_integer(b);
  if (mrb_bigint_word_p(a)) return mrb_bigint_word_p(b) && mrb_bigint_word(a) == mrb_bigint_word(b);
  return mrb_float_p(a) && mrb_float_p(b) && !mrb_immediate_p(b) && mrb_float(a) == mrb_float(b);
}

MRB_API mrb_bool mrb_obj_equal(mrb_state *mrb, mrb_value a, mrb_value b) { return mrb_obj_eq(mrb, a, b); }

mrb_value mrb_obj_equal_m(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_obj_eq(mrb, self, mrb_get_arg1(mrb)));
}

static mrb_bool compare_by(mrb_state *mrb, mrb_sym name, mrb_value a, mrb_value b) {
  return !mrb_func_basic_p(mrb, a, name, mrb_obj_equal_m) && mrb_test(call_method(mrb, a, name, 1, &b));
}

MRB_API mrb_bool mrb_equal(mrb_state *mrb, mrb_value a, mrb_value b) {
  if (identical(a, b)) return TRUE;
  if (mrb_fixnum_p(a) && mrb_fixnum_p(b) && !(mrb->redefined & MRB_REDEFINED_INTEGER)) return FALSE;
  if (mrb_symbol_p(a) && !(mrb->redefined & MRB_REDEFINED_SYMBOL)) return FALSE;
  return compare_by(mrb, MRB_OPSYM(eq), a, b);
}

MRB_API mrb_bool mrb_eql(mrb_state *mrb, mrb_value a, mrb_value b) {
  return identical(a, b) || compare_by(mrb, MRB_SYM_Q(eql), a, b);
}

static mrb_value object_not(mrb_state *mrb, mrb_value self) { return mrb_bool_value(!mrb_test(self)); }

static mrb_value object_not_equal(mrb_state *mrb, mrb_value self) {
  return object_not(mrb, call_method(mrb, self, MRB_OPSYM(eq), 1, &ARG(0)));
}

static mrb_value object_not_match(mrb_state *mrb, mrb_value self) {
  return object_not(mrb, call_method(mrb, self, MRB_OPSYM(match), 1, &ARG(0)));
}

static mrb_value object_case_equal(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_equal(mrb, self, ARG(0)));
}

static mrb_value compare_by_equality(mrb_state *mrb, void *self) {
  return mrb_equal(mrb, *(mrb_value *)self, ARG(0)) ? mrb_fixnum_value(0) : NIL;
}

/* Comparable's == calls this in turn. */
static mrb_value object_compare(mrb_state *mrb, mrb_value self) {
  if (mrb_vm_recursing(mrb, MRB_SYM(Kernel), self, ARG(0))) return NIL;
  return mrb_vm_guard_recursion(mrb, MRB_SYM(Kernel), self, ARG(0), compare_by_equality, &self);
}

/* `when *self` and `rescue *self` */
static mrb_value any_case_equal(mrb_state *mrb, mrb_value self) {
  mrb_value patterns = mrb_array_p(self) ? self : mrb_vm_array_append(mrb, NIL, self);
  for (mrb_int i = 0; !mrb_break_p(ARG(0)) && i < RARRAY_LEN(patterns); i++) {
    if (mrb_test(call_method(mrb, RARRAY_PTR(patterns)[i], MRB_OPSYM(eqq), 1, &ARG(0))))
      return mrb_true_value();
  }
  return mrb_false_value();
}

static mrb_value object_id(mrb_state *mrb, mrb_value self) {
  return mrb_bigint_word_p(self) ? self : mrb_int_value(mrb, mrb_obj_id(self));
}

/* Text */

MRB_API mrb_value mrb_any_to_s(mrb_state *mrb, mrb_value self) {
  return mrb_format(mrb, "#<%s:%v>", mrb_obj_classname(mrb, self), mrb_vm_address(mrb, self));
}

MRB_API mrb_value mrb_inspect(mrb_state *mrb, mrb_value self) {
  return mrb_vm_to_s(mrb, mrb_funcall_argv(mrb, self, MRB_SYM(inspect), 0, NULL));
}

static mrb_value inspect_variables(mrb_state *mrb, void *data) {
  mrb_value self = *(mrb_value *)data, text = mrb_str_new(mrb, NULL, 0),
            names = mrb_obj_instance_variables(mrb, self);
  mrb_value wanted = mrb_vm_try_send(mrb, self, MRB_SYM(instance_variables_to_inspect), 0, NULL);
  for (mrb_int i = 0; i < RARRAY_LEN(names); i++) {
    mrb_value name = RARRAY_PTR(names)[i];
    if (mrb_array_p(wanted) && !mrb_test(call_method(mrb, wanted, MRB_SYM_Q(include), 1, &name))) continue;
    mrb_str_cat_str(mrb, text,
                    mrb_format(mrb, RSTRING_LEN(text) ? ", %v=%!v" : " %v=%!v", name,
                               mrb_iv_get(mrb, self, mrb_symbol(name))));
  }
  return text;
}

MRB_API mrb_value mrb_obj_inspect(mrb_state *mrb, mrb_value self) {
  mrb_value variables =
      mrb_vm_recursing(mrb, MRB_SYM(instance_variables), self, NIL)
          ? mrb_str_new_lit(mrb, " ...")
          : mrb_vm_guard_recursion(mrb, MRB_SYM(instance_variables), self, NIL, inspect_variables, &self);
  return mrb_format(mrb, "#<%s:%v%v>", mrb_obj_classname(mrb, self), mrb_vm_address(mrb, self), variables);
}

static mrb_value main_to_s(mrb_state *mrb, mrb_value self) { return mrb_str_new_lit(mrb, "main"); }

/* Class and state */

static mrb_value object_class(mrb_state *mrb, mrb_value self) {
  return mrb_obj_value(mrb_obj_class(mrb, self));
}

static struct RClass *class_argument(mrb_state *mrb) {
  if (!is_module(ARG(0))) mrb_raise(mrb, E_TYPE_ERROR, "class or module required");
  return mrb_class_ptr(ARG(0));
}

static mrb_value object_is_a(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_obj_is_kind_of(mrb, self, class_argument(mrb)));
}
static mrb_value object_instance_of(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_obj_class(mrb, self) == class_argument(mrb));
}

static mrb_value object_frozen(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_immediate_p(self) || mrb_frozen_p(mrb_basic_ptr(self)) || mrb_vm_is_number(self));
}

MRB_API mrb_value mrb_obj_freeze(mrb_state *mrb, mrb_value self) {
  if (mrb_immediate_p(self)) return self;
  MRB_SET_FROZEN_FLAG(mrb_basic_ptr(self));
  struct RClass *singleton = mrb_vm_own_singleton(self);
  if (singleton) singleton->flags |= MRB_FL_OBJ_IS_FROZEN;
  return self;
}

static mrb_sym variable_name(mrb_state *mrb, mrb_value self) {
  mrb_sym name = mrb_vm_to_symbol(mrb, ARG(0));
  const mrb_short_name *known = mrb_vm_short_name(mrb, name);
  if (!(known ? known->names_ivar : mrb_iv_name_sym_p(mrb, name)))
    mrb_vm_name_error(mrb, self, name, "'%n' is not allowed as an instance variable name", name);
  return name;
}

static mrb_value variable_get(mrb_state *mrb, mrb_value self) {
  return mrb_iv_get(mrb, self, variable_name(mrb, self));
}

static mrb_value variable_set(mrb_state *mrb, mrb_value self) {
  mrb_iv_set(mrb, self, variable_name(mrb, self), ARG(1));
  return ARG(1);
}

static mrb_value variable_defined(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_iv_defined(mrb, self, variable_name(mrb, self)));
}

static mrb_value variable_remove(mrb_state *mrb, mrb_value self) {
  mrb_sym name = variable_name(mrb, self);
  mrb_check_frozen_value(mrb, self);
  mrb_value value = mrb_iv_remove(mrb, self, name);
  if (mrb_undef_p(value))
    mrb_vm_name_error(mrb, self, name, "instance variable %n not defined for %v", name,
                      mrb_any_to_s(mrb, self));
  return value;
}

/* The caller's scope */

mrb_value mrb_vm_block_given(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  return mrb_bool_value(scope && !mrb_nil_p(root_env(scope->env)->vars[MRB_ENV_BLOCK]));
}

static mrb_value kernel_method_name(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  mrb_sym name = scope ? mrb_vm_context(scope->proc)->name : 0;
  return name ? mrb_symbol_value(name) : NIL;
}

static mrb_value kernel_callee(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  mrb_sym alias = scope ? mrb_vm_context(scope->proc)->callee : 0;
  return alias ? mrb_symbol_value(alias) : kernel_method_name(mrb, self);
}

mrb_value mrb_vm_local_variables(mrb_state *mrb, const struct REnv *env) {
  mrb_value names = mrb_hash_new(mrb);
  for (; env; env = env->up) {
    if (!(env->flags & MRB_ENV_FULL)) mrb_vm_eval_missing(mrb);
    for (const char *name = env->body->locals; name && *name; name += *name == ' ') {
      size_t length = strcspn(name, " ");
      if (length && mrb_ident_p(name, (mrb_int)length))
        mrb_hash_set(mrb, names, mrb_symbol_value(mrb_intern(mrb, name, length)), NIL);
      name += length;
    }
  }
  return mrb_hash_keys(mrb, names);
}

static mrb_value kernel_local_variables(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  return mrb_vm_local_variables(mrb, scope ? scope->env : NULL);
}

void mrb_vm_eval_missing(mrb_state *mrb) {
  mrb_raisef(
      mrb, E_NOTIMP_ERROR,
      "'%n' needs the eval gem: add gems = [\"@rules_mruby//mruby:eval\"] to the target, or pass --gem eval",
      ARGS->mid);
}

mrb_value mrb_vm_needs_eval(mrb_state *mrb, mrb_value self) { mrb_vm_eval_missing(mrb); }

/* nil, true and false */

static mrb_value test_argument(mrb_state *mrb, mrb_value self) { return mrb_bool_value(mrb_test(ARG(0))); }
static mrb_value negate_argument(mrb_state *mrb, mrb_value self) { return object_not(mrb, ARG(0)); }

static mrb_value special_inspect(mrb_state *mrb, mrb_value self) {
  return mrb_str_new_cstr(mrb, mrb_nil_p(self) ? "nil" : mrb_test(self) ? "true" : "false");
}

static mrb_value special_to_s(mrb_state *mrb, mrb_value self) {
  return mrb_obj_freeze(mrb, mrb_nil_p(self) ? mrb_str_new(mrb, NULL, 0) : special_inspect(mrb, self));
}

static mrb_value nil_to_a(mrb_state *mrb, mrb_value self) { return mrb_ary_new(mrb); }
static mrb_value nil_to_h(mrb_state *mrb, mrb_value self) { return mrb_hash_new(mrb); }
static mrb_value nil_to_i(mrb_state *mrb, mrb_value self) { return mrb_fixnum_value(0); }
static mrb_value nil_to_f(mrb_state *mrb, mrb_value self) { return mrb_float_value(mrb, 0); }

static struct RClass *special_class(mrb_state *mrb, mrb_sym name, mrb_bool truth) {
  struct RClass *c = mrb_define_class_id(mrb, name, mrb->object_class);
  MRB_UNDEF_ALLOCATOR(c);
  mrb_undef_class_method_id(mrb, c, MRB_SYM(new));
  PUBLIC(c, MRB_OPSYM(and), truth ? test_argument : mrb_vm_return_false, 1);
  PUBLIC(c, MRB_OPSYM(or), truth ? return_true : test_argument, 1);
  PUBLIC(c, MRB_OPSYM(xor), truth ? negate_argument : test_argument, 1);
  PUBLIC(c, MRB_SYM(inspect), special_inspect, 0);
  PUBLIC(c, MRB_SYM(to_s), special_to_s, 0);
  return c;
}

void mrb_init_object(mrb_state *mrb) {
  mrb->true_class = special_class(mrb, MRB_SYM(TrueClass), TRUE);
  mrb->false_class = special_class(mrb, MRB_SYM(FalseClass), FALSE);
  struct RClass *nil = mrb->nil_class = special_class(mrb, MRB_SYM(NilClass), FALSE);
  PUBLIC(nil, MRB_OPSYM(match), mrb_vm_return_nil, 1);
  PUBLIC(nil, MRB_SYM_Q(nil), return_true, 0);
  PUBLIC(nil, MRB_SYM(to_a), nil_to_a, 0);
  PUBLIC(nil, MRB_SYM(to_f), nil_to_f, 0);
  PUBLIC(nil, MRB_SYM(to_h), nil_to_h, 0);
  PUBLIC(nil, MRB_SYM(to_i), nil_to_i, 0);
}

void mrb_init_kernel(mrb_state *mrb) {
  struct RClass *basic = mrb->vm->basic_object_class, *kernel = mrb->kernel_module;
  PRIVATE(basic, MRB_SYM(initialize), mrb_vm_return_nil, 0);
  PUBLIC(basic, MRB_OPSYM(eq), mrb_obj_equal_m, 1);
  PUBLIC(basic, MRB_OPSYM(neq), object_not_equal, 1);
  PUBLIC(basic, MRB_OPSYM(not ), object_not, 0);
  PUBLIC(basic, MRB_SYM(__case_eqq), any_case_equal, 1);
  PUBLIC(basic, MRB_SYM(__id__), object_id, 0);
  PUBLIC(basic, MRB_SYM_Q(equal), mrb_obj_equal_m, 1);
  PUBLIC(kernel, MRB_OPSYM(cmp), object_compare, 1);
  PUBLIC(kernel, MRB_OPSYM(eqq), object_case_equal, 1);
  PUBLIC(kernel, MRB_OPSYM(nmatch), object_not_match, 1);
  PUBLIC(kernel, MRB_SYM(class), object_class, 0);
  PUBLIC(kernel, MRB_SYM_Q(eql), mrb_obj_equal_m, 1);
  PUBLIC(kernel, MRB_SYM(freeze), mrb_obj_freeze, 0);
  PUBLIC(kernel, MRB_SYM_Q(frozen), object_frozen, 0);
  PUBLIC(kernel, MRB_SYM(hash), object_id, 0);
  PUBLIC(kernel, MRB_SYM(inspect), mrb_obj_inspect, 0);
  PUBLIC(kernel, MRB_SYM_Q(instance_of), object_instance_of, 1);
  PUBLIC(kernel, MRB_SYM_Q(instance_variable_defined), variable_defined, 1);
  PUBLIC(kernel, MRB_SYM(instance_variable_get), variable_get, 1);
  PUBLIC(kernel, MRB_SYM(instance_variable_set), variable_set, 2);
  PUBLIC(kernel, MRB_SYM(instance_variables), mrb_obj_instance_variables, 0);
  PUBLIC(kernel, MRB_SYM_Q(is_a), object_is_a, 1);
  PUBLIC(kernel, MRB_SYM(itself), mrb_vm_return_self, 0);
  PUBLIC(kernel, MRB_SYM_Q(kind_of), object_is_a, 1);
  PUBLIC(kernel, MRB_SYM_Q(nil), mrb_vm_return_false, 0);
  PUBLIC(kernel, MRB_SYM(object_id), object_id, 0);
  PUBLIC(kernel, MRB_SYM(remove_instance_variable), variable_remove, 1);
  PUBLIC(kernel, MRB_SYM(singleton_class), mrb_singleton_class, 0);
  PUBLIC(kernel, MRB_SYM(to_s), mrb_any_to_s, 0);
  GLOBAL_FUNCTION(MRB_SYM(__callee__), kernel_callee, 0);
  GLOBAL_FUNCTION(MRB_SYM(__method__), kernel_method_name, 0);
  GLOBAL_FUNCTION(MRB_SYM(binding), mrb_vm_needs_eval, 0);
  GLOBAL_FUNCTION(MRB_SYM_Q(block_given), mrb_vm_block_given, 0);
  GLOBAL_FUNCTION(MRB_SYM(eval), mrb_vm_needs_eval, VARIADIC);
  GLOBAL_FUNCTION(MRB_SYM(global_variables), mrb_f_global_variables, 0);
  GLOBAL_FUNCTION(MRB_SYM(local_variables), kernel_local_variables, 0);
  SINGLETON(mrb->top_self, MRB_SYM(inspect), main_to_s, 0);
  SINGLETON(mrb->top_self, MRB_SYM(to_s), main_to_s, 0);
  mrb_vm_init_calls(mrb);
  mrb_vm_init_catch(mrb);
  mrb_vm_init_conversions(mrb);
  mrb_vm_init_copying(mrb);
}
