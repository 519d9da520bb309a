/* The methods that ask about classes and what they define. */
#include <stdlib.h>

#include <mruby/vm_internal.h>

/* Ancestry */

static mrb_value list_ancestors(mrb_state *mrb, mrb_value self, mrb_bool mixins_only) {
  mrb_value list = mrb_ary_new(mrb);
  EACH_ANCESTOR(ancestor, mrb_class_ptr(self)) {
    if (!mixins_only || (ancestor->tt == MRB_TT_MODULE && ancestor != mrb_class_ptr(self)))
      mrb_ary_push(mrb, list, mrb_obj_value(ancestor));
  }
  return list;
}

static mrb_value module_ancestors(mrb_state *mrb, mrb_value self) { return list_ancestors(mrb, self, FALSE); }
static mrb_value included_modules(mrb_state *mrb, mrb_value self) { return list_ancestors(mrb, self, TRUE); }

static mrb_bool descends(mrb_value from, mrb_value to) {
  return mrb_vm_find_ancestor(mrb_class_ptr(from), mrb_class_ptr(to)) != NULL;
}

static mrb_value module_includes(mrb_state *mrb, mrb_value self) {
  mrb_check_type(mrb, ARG(0), MRB_TT_MODULE);
  return mrb_bool_value(!identical(self, ARG(0)) && descends(self, ARG(0)));
}

static mrb_value module_case_equal(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_obj_is_kind_of(mrb, ARG(0), mrb_class_ptr(self)));
}

static mrb_value module_compare(mrb_state *mrb, mrb_value self) {
  if (!is_module(ARG(0))) return NIL;
  mrb_bool below = descends(self, ARG(0)), above = descends(ARG(0), self);
  return below || above ? mrb_fixnum_value(above - below) : NIL;
}

static mrb_value order_between(mrb_state *mrb, mrb_value self, int low, int high) {
  if (!is_module(ARG(0))) mrb_raise(mrb, E_TYPE_ERROR, "compared with non class/module");
  mrb_value order = module_compare(mrb, self);
  return mrb_nil_p(order) ? NIL : mrb_bool_value(low <= mrb_fixnum(order) && mrb_fixnum(order) <= high);
}

static mrb_value module_lt(mrb_state *mrb, mrb_value self) { return order_between(mrb, self, -1, -1); }
static mrb_value module_le(mrb_state *mrb, mrb_value self) { return order_between(mrb, self, -1, 0); }
static mrb_value module_ge(mrb_state *mrb, mrb_value self) { return order_between(mrb, self, 0, 1); }
static mrb_value module_gt(mrb_state *mrb, mrb_value self) { return order_between(mrb, self, 1, 1); }

static mrb_value class_superclass(mrb_state *mrb, mrb_value self) {
  return object_or_nil(mrb_vm_superclass(mrb_class_ptr(self)));
}

static mrb_bool is_subclass(struct RClass *c, struct RClass *super) {
  return c->tt == MRB_TT_CLASS && mrb_vm_superclass(c) == super;
}

static int newest_first(const void *a, const void *b) {
  return mrb_class_ptr(*(const mrb_value *)a)->aux < mrb_class_ptr(*(const mrb_value *)b)->aux ? 1 : -1;
}

static mrb_value class_subclasses(mrb_state *mrb, mrb_value self) {
  mrb_value list = mrb_vm_modules_where(mrb, is_subclass, mrb_class_ptr(self));
  qsort(RARRAY_PTR(list), (size_t)RARRAY_LEN(list), sizeof(mrb_value), newest_first);
  return list;
}

static mrb_value attached_object(mrb_state *mrb, mrb_value self) {
  if (!mrb_sclass_p(self)) mrb_raisef(mrb, E_TYPE_ERROR, "'%v' is not a singleton class", self);
  return mrb_class_ptr(self)->attached;
}

static mrb_value is_singleton_class(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_sclass_p(self));
}

/* Methods, chosen by a set of visibilities */

enum {
  OF_PUBLIC = 1 << MRB_PUBLIC,
  OF_PROTECTED = 1 << MRB_PROTECTED,
  OF_PRIVATE = 1 << MRB_PRIVATE,
  OF_VISIBLE = OF_PUBLIC | OF_PROTECTED
};

/* Such as __case_eqq, which only generated code and core Ruby call. */
static mrb_bool is_internal(mrb_state *mrb, const mrb_target *entry) {
  mrb_int length;
  const char *name = mrb_sym_name_len(mrb, entry->name, &length);
  return entry->builtin && length > 2 && name[0] == '_' && name[1] == '_' && name[length - 1] != '_';
}

static mrb_value list_methods(mrb_state *mrb, struct RClass *first, const struct RClass *end, int wanted) {
  mrb_value names = mrb_ary_new(mrb), seen = mrb_hash_new(mrb);
  EACH_ANCESTOR(ancestor, first) {
    EACH_METHOD(entry, ancestor) {
      mrb_value name = mrb_symbol_value(entry->name);
      if (mrb_hash_key_p(mrb, seen, name)) continue;
      mrb_hash_set(mrb, seen, name, NIL);
      if (entry->kind != MRB_TARGET_MISSING && wanted >> entry->visibility & 1 && !is_internal(mrb, entry))
        mrb_ary_push(mrb, names, name);
    }
    if (link_->super == end) break;
  }
  return names;
}

static mrb_value own_methods(mrb_state *mrb, struct RClass *c, int wanted) {
  struct RClass *link = mrb_vm_find_ancestor(c, c);
  return list_methods(mrb, link, link->super, wanted);
}

static mrb_bool with_inherited(mrb_state *mrb, int position) {
  check_argc(mrb, position, position + 1);
  return mrb_test(ARG_OR(position, mrb_true_value()));
}

static mrb_value of_instances(mrb_state *mrb, mrb_value self, int wanted) {
  return with_inherited(mrb, 0) ? list_methods(mrb, mrb_class_ptr(self), NULL, wanted)
                                : own_methods(mrb, mrb_class_ptr(self), wanted);
}

static mrb_value of_object(mrb_state *mrb, mrb_value self, int wanted) {
  struct RClass *real = mrb_obj_class(mrb, self);
  return list_methods(mrb, class_of(mrb, self),
                      with_inherited(mrb, 0) ? NULL : mrb_vm_find_ancestor(real, real)->super, wanted);
}

static mrb_value is_defined(mrb_state *mrb, mrb_value self, int wanted) {
  mrb_bool inherited = with_inherited(mrb, 1);
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  const mrb_target *target = inherited ? cached_method(mrb, mrb_class_ptr(self), name)
                                       : mrb_vm_own_method(mrb_class_ptr(self), name);
  return mrb_bool_value(target && target->kind != MRB_TARGET_MISSING && wanted >> target->visibility & 1);
}

#define BY_VISIBILITY(query)                                                                              \
  static mrb_value query##_public(mrb_state *mrb, mrb_value self) { return query(mrb, self, OF_PUBLIC); } \
  static mrb_value query##_protected(mrb_state *mrb, mrb_value self) {                                    \
    return query(mrb, self, OF_PROTECTED);                                                                \
  }                                                                                                       \
  static mrb_value query##_private(mrb_state *mrb, mrb_value self) { return query(mrb, self, OF_PRIVATE); }
BY_VISIBILITY(of_instances)
BY_VISIBILITY(of_object)
BY_VISIBILITY(is_defined)

static mrb_value instance_methods(mrb_state *mrb, mrb_value self) {
  return of_instances(mrb, self, OF_VISIBLE);
}
static mrb_value method_defined(mrb_state *mrb, mrb_value self) { return is_defined(mrb, self, OF_VISIBLE); }

static mrb_value singleton_methods(mrb_state *mrb, mrb_value self) {
  struct RClass *singleton = mrb_vm_own_singleton(self);
  if (!singleton) return mrb_ary_new(mrb);
  return with_inherited(mrb, 0) ? list_methods(mrb, singleton, mrb_class_real(singleton), OF_VISIBLE)
                                : own_methods(mrb, singleton, OF_VISIBLE);
}

static mrb_value object_methods(mrb_state *mrb, mrb_value self) {
  return with_inherited(mrb, 0) ? of_object(mrb, self, OF_VISIBLE) : singleton_methods(mrb, self);
}

static mrb_value undefined_instance_methods(mrb_state *mrb, mrb_value self) {
  mrb_value names = mrb_ary_new(mrb);
  EACH_METHOD(entry, mrb_class_ptr(self)) {
    if (entry->kind == MRB_TARGET_MISSING) mrb_ary_push(mrb, names, mrb_symbol_value(entry->name));
  }
  return names;
}

void mrb_vm_init_reflection(mrb_state *mrb) {
  struct RClass *kernel = mrb->kernel_module, *module = mrb->module_class;
  PUBLIC(kernel, MRB_SYM(methods), object_methods, VARIADIC);
  PUBLIC(kernel, MRB_SYM(private_methods), of_object_private, VARIADIC);
  PUBLIC(kernel, MRB_SYM(protected_methods), of_object_protected, VARIADIC);
  PUBLIC(kernel, MRB_SYM(public_methods), of_object_public, VARIADIC);
  PUBLIC(kernel, MRB_SYM(singleton_methods), singleton_methods, VARIADIC);
  PUBLIC(module, MRB_OPSYM(cmp), module_compare, 1);
  PUBLIC(module, MRB_OPSYM(eq), mrb_obj_equal_m, 1);
  PUBLIC(module, MRB_OPSYM(eqq), module_case_equal, 1);
  PUBLIC(module, MRB_OPSYM(ge), module_ge, 1);
  PUBLIC(module, MRB_OPSYM(gt), module_gt, 1);
  PUBLIC(module, MRB_OPSYM(le), module_le, 1);
  PUBLIC(module, MRB_OPSYM(lt), module_lt, 1);
  PUBLIC(module, MRB_SYM(ancestors), module_ancestors, 0);
  PUBLIC(module, MRB_SYM_Q(include), module_includes, 1);
  PUBLIC(module, MRB_SYM(included_modules), included_modules, 0);
  PUBLIC(module, MRB_SYM(inspect), mrb_mod_to_s, 0);
  PUBLIC(module, MRB_SYM(instance_methods), instance_methods, VARIADIC);
  PUBLIC(module, MRB_SYM_Q(method_defined), method_defined, VARIADIC);
  PUBLIC(module, MRB_SYM(name), mrb_vm_module_name, 0);
  PUBLIC(module, MRB_SYM(private_instance_methods), of_instances_private, VARIADIC);
  PUBLIC(module, MRB_SYM_Q(private_method_defined), is_defined_private, VARIADIC);
  PUBLIC(module, MRB_SYM(protected_instance_methods), of_instances_protected, VARIADIC);
  PUBLIC(module, MRB_SYM_Q(protected_method_defined), is_defined_protected, VARIADIC);
  PUBLIC(module, MRB_SYM(public_instance_methods), of_instances_public, VARIADIC);
  PUBLIC(module, MRB_SYM_Q(public_method_defined), is_defined_public, VARIADIC);
  PUBLIC(module, MRB_SYM_Q(singleton_class), is_singleton_class, 0);
  PUBLIC(module, MRB_SYM(to_s), mrb_mod_to_s, 0);
  PUBLIC(module, MRB_SYM(undefined_instance_methods), undefined_instance_methods, 0);
  PUBLIC(mrb->class_class, MRB_SYM(attached_object), attached_object, 0);
  PUBLIC(mrb->class_class, MRB_SYM(subclasses), class_subclasses, 0);
  PUBLIC(mrb->class_class, MRB_SYM(superclass), class_superclass, 0);
}
