/* dup and clone. */
#include <mruby/vm_internal.h>
#include <mruby/istruct.h>

static void copy_module(mrb_state *mrb, struct RClass *copy, struct RClass *original) {
  mrb_vm_copy_module(mrb, copy, original);
  for (uint32_t i = 0; original->constant_notes && i < original->constant_notes->used; i++) {
    if (!copy->constant_notes) copy->constant_notes = mrb_iv_table_new(mrb);
    mrb_sym name = original->constant_notes->keys[i];
    if (name) mrb_iv_table_put(mrb, copy->constant_notes, name, original->constant_notes->values[i]);
    mrb_gc_barrier_all(mrb, copy);
  }
}

static void copy_fields(mrb_state *mrb, mrb_value copy, mrb_value original) {
  if (mrb_exception_p(copy)) {
    mrb_exc_ptr(copy)->mesg = mrb_exc_ptr(original)->mesg;
    mrb_exc_ptr(copy)->backtrace = mrb_exc_ptr(original)->backtrace;
    mrb_exc_ptr(copy)->flags |= mrb_exc_ptr(original)->flags & (EXCEPTION_PACKED | EXCEPTION_RAISED);
  } else if (mrb_istruct_p(copy)) {
    mrb_istruct_copy(copy, original);
  } else if (mrb_type(copy) == MRB_TT_METHOD) {
    memcpy(mrb_basic_ptr(copy) + 1, mrb_basic_ptr(original) + 1,
           sizeof(struct RMethod) - sizeof(struct RBasic));
  }
  mrb_gc_barrier_all(mrb, mrb_ptr(copy));
  mrb_iv_copy(mrb, copy, original);
}

static mrb_value bare_copy(mrb_state *mrb, mrb_value self, mrb_bool with_singleton) {
  struct RClass *c = mrb_obj_class(mrb, self), *singleton = mrb_vm_own_singleton(self);
  mrb_value copy;
  if (mrb_sclass_p(self)) mrb_raise(mrb, E_TYPE_ERROR, "can't copy singleton class");
  if (mrb_class_p(self)) {
    struct RClass *super = mrb_vm_superclass(mrb_class_ptr(self));
    if (!super) mrb_raise(mrb, E_TYPE_ERROR, "can't copy the root class");
    copy = mrb_obj_value(mrb_class_new(mrb, super));
    mrb_class_ptr(copy)->flags = mrb_class_ptr(self)->flags & (MRB_INSTANCE_TT_MASK | MRB_FL_UNDEF_ALLOCATE);
  } else if (mrb_proc_p(self)) {
    copy = mrb_obj_value(mrb_vm_copy_proc(mrb, mrb_proc_ptr(self)));
    mrb_basic_ptr(copy)->c = c;
  } else {
    copy = mrb_obj_value(mrb_obj_alloc(mrb, mrb_type(self), c));
  }
  if (is_module(self)) {
    copy_module(mrb, mrb_class_ptr(copy), mrb_class_ptr(self));
  } else {
    copy_fields(mrb, copy, self);
  }
  if (singleton && (with_singleton || is_module(self)))
    copy_module(mrb, mrb_singleton_class_ptr(mrb, copy), singleton);
  return copy;
}

static mrb_bool is_its_own_copy(mrb_value value) { return mrb_immediate_p(value) || mrb_vm_is_number(value); }

MRB_API mrb_value mrb_obj_dup(mrb_state *mrb, mrb_value self) {
  if (is_its_own_copy(self)) return self;
  mrb_value copy = bare_copy(mrb, self, FALSE);
  mrb_bool direct = mrb_vm_builtin_p(mrb, copy, MRB_SYM(initialize_dup));
  call_method(mrb, copy, direct ? MRB_SYM(initialize_copy) : MRB_SYM(initialize_dup), 1, &self);
  return copy;
}

/* `freeze` is nil to do as the original does. */
static mrb_value clone(mrb_state *mrb, mrb_value self, mrb_value freeze) {
  if (is_its_own_copy(self)) {
    if (mrb_false_p(freeze)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "can't unfreeze %T", self);
    return self;
  }
  mrb_value copy = bare_copy(mrb, self, TRUE), arguments[] = {self, NIL};
  mrb_bool keywords = !mrb_nil_p(freeze);
  if (keywords)
    mrb_hash_set(mrb, arguments[1] = mrb_hash_new(mrb), mrb_symbol_value(MRB_SYM(freeze)), freeze);
  mrb_vm_send(mrb, UNDEF, copy, MRB_SYM(initialize_clone), 1 + keywords, arguments, keywords, NIL);
  return (keywords ? mrb_test(freeze) : mrb_frozen_p(mrb_basic_ptr(self)) != 0) ? mrb_obj_freeze(mrb, copy)
                                                                                : copy;
}

MRB_API mrb_value mrb_obj_clone(mrb_state *mrb, mrb_value self) { return clone(mrb, self, NIL); }

static mrb_value object_clone(mrb_state *mrb, mrb_value self) {
  mrb_value freeze;
  mrb_get_args(mrb, ":", &(mrb_kwargs){1, 0, &(mrb_sym){MRB_SYM(freeze)}, &freeze, NULL});
  if (mrb_undef_p(freeze)) freeze = NIL;
  if (mrb_test(freeze) && !mrb_true_p(freeze))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "unexpected value for freeze: %T", freeze);
  return clone(mrb, self, freeze);
}

static mrb_value initialize_copy(mrb_state *mrb, mrb_value self) {
  if (identical(self, ARG(0))) return self;
  mrb_check_frozen_value(mrb, self);
  if (mrb_obj_class(mrb, self) != mrb_obj_class(mrb, ARG(0)))
    mrb_raise(mrb, E_TYPE_ERROR, "initialize_copy should take same class object");
  return self;
}

static mrb_value initialize_through_copy(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 1, 1 + ARGS->keywords);
  call_method(mrb, self, MRB_SYM(initialize_copy), 1, &ARG(0));
  return self;
}

void mrb_vm_init_copying(mrb_state *mrb) {
  struct RClass *kernel = mrb->kernel_module;
  PUBLIC(kernel, MRB_SYM(clone), object_clone, VARIADIC);
  PUBLIC(kernel, MRB_SYM(dup), mrb_obj_dup, 0);
  PRIVATE(kernel, MRB_SYM(initialize_clone), initialize_through_copy, VARIADIC);
  PRIVATE(kernel, MRB_SYM(initialize_copy), initialize_copy, 1);
  PRIVATE(kernel, MRB_SYM(initialize_dup), initialize_through_copy, 1);
}
