/* Method and UnboundMethod. One that only respond_to_missing? vouches for has a missing target. */
#include <mruby/vm_internal.h>

static struct RMethod *method_of(mrb_value value) { return mrb_ptr(value); }
static struct RProc *proc_of(const struct RMethod *method) {
  return has_proc(&method->target) ? method->target.u.proc : NULL;
}

static mrb_value new_method(mrb_state *mrb, mrb_value receiver, mrb_target target,
                            struct RClass *found_from) {
  struct RClass *c = mrb_undef_p(receiver) ? mrb->vm->unbound_method_class : mrb->method_class;
  struct RMethod *method = mrb_heap_alloc(mrb, sizeof(struct RMethod), MRB_TT_METHOD, c, 0, 0);
  method->receiver = receiver;
  method->target = target;
  method->found_from = found_from;
  return mrb_obj_value(method);
}

static mrb_noreturn void raise_not_public(mrb_state *mrb, struct RClass *c, const mrb_target *target) {
  mrb_vm_name_error(mrb, mrb_obj_value(c), target->name, "method '%n' for %s '%C' is %s", target->name,
                    module_kind(c), c, target->visibility == MRB_PRIVATE ? "private" : "protected");
}

static mrb_value bound_method(mrb_state *mrb, mrb_value self, mrb_bool include_private) {
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  struct RClass *c = class_of(mrb, self);
  mrb_target target = *cached_method(mrb, c, name);
  if (target.kind == MRB_TARGET_MISSING) {
    if (!mrb_vm_responds(mrb, self, name, include_private)) {
      mrb_vm_name_error(mrb, self, name, "undefined method '%n' for %v", name, mrb_vm_describe(mrb, self));
    }
    target.owner = c;
  } else if (!include_private && target.visibility != MRB_PUBLIC) {
    raise_not_public(mrb, c, &target);
  }
  return new_method(mrb, self, target, c);
}

static mrb_value object_method(mrb_state *mrb, mrb_value self) { return bound_method(mrb, self, TRUE); }
static mrb_value public_method(mrb_state *mrb, mrb_value self) { return bound_method(mrb, self, FALSE); }

static mrb_value singleton_method(mrb_state *mrb, mrb_value self) {
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  struct RClass *singleton = mrb_vm_own_singleton(self);
  mrb_target target = *cached_method(mrb, class_of(mrb, self), name);
  if (!singleton || target.kind == MRB_TARGET_MISSING ||
      mrb_vm_find_ancestor(mrb_vm_superclass(singleton), target.owner)) {
    mrb_vm_name_error(mrb, self, name, "undefined singleton method '%n' for %!v", name, self);
  }
  return new_method(mrb, self, target, singleton);
}

static mrb_value instance_method(mrb_state *mrb, mrb_value self) {
  struct RClass *c = mrb_class_ptr(self);
  return new_method(mrb, UNDEF, mrb_vm_instance_method(mrb, c, mrb_obj_to_sym(mrb, ARG(0))), c);
}

static mrb_value public_instance_method(mrb_state *mrb, mrb_value self) {
  mrb_value method = instance_method(mrb, self);
  if (method_of(method)->target.visibility != MRB_PUBLIC)
    raise_not_public(mrb, mrb_class_ptr(self), &method_of(method)->target);
  return method;
}

static mrb_value method_call(mrb_state *mrb, mrb_value self) {
  return mrb_vm_invoke(mrb, &method_of(self)->target, method_of(self)->receiver, ARGC, ARGS->argv,
                       ARGS->keywords, BLOCK);
}

mrb_value mrb_vm_method_proc_call(mrb_state *mrb, mrb_value self) {
  return method_call(mrb, ARGS->proc->self);
}

static mrb_value method_to_proc(mrb_state *mrb, mrb_value self) {
  struct RProc *proc = mrb_proc_new_cfunc(mrb, mrb_vm_method_proc_call);
  proc->flags |= MRB_PROC_STRICT;
  proc->self = self;
  mrb_gc_barrier_all(mrb, proc);
  return mrb_obj_value(proc);
}

static void check_bindable(mrb_state *mrb, mrb_value self, mrb_value receiver) {
  struct RClass *owner = method_of(self)->target.owner;
  if (owner->tt == MRB_TT_MODULE || mrb_obj_is_kind_of(mrb, receiver, owner)) return;
  if (owner->tt == MRB_TT_SCLASS)
    mrb_raise(mrb, E_TYPE_ERROR, "singleton method called for a different object");
  mrb_raisef(mrb, E_TYPE_ERROR, "bind argument must be an instance of %C", owner);
}

static mrb_value method_bind(mrb_state *mrb, mrb_value self) {
  check_bindable(mrb, self, ARG(0));
  return new_method(mrb, ARG(0), method_of(self)->target, class_of(mrb, ARG(0)));
}

static mrb_value method_bind_call(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 1, VARIADIC);
  check_bindable(mrb, self, ARG(0));
  return mrb_vm_invoke(mrb, &method_of(self)->target, ARG(0), ARGC - 1, ARGS->argv + 1,
                       ARGS->keywords && ARGC > 1, BLOCK);
}

static mrb_value method_unbind(mrb_state *mrb, mrb_value self) {
  return new_method(mrb, UNDEF, method_of(self)->target, method_of(self)->found_from);
}

static mrb_sym original_name(const struct RMethod *method) {
  return proc_of(method) && proc_of(method)->name ? proc_of(method)->name : method->target.name;
}

static mrb_value super_method(mrb_state *mrb, mrb_value self) {
  const struct RMethod *method = method_of(self);
  struct RClass *owner =
      proc_of(method) && has_body(proc_of(method)) ? proc_of(method)->owner : method->target.owner;
  struct RClass *link = mrb_vm_find_ancestor(method->found_from, owner);
  mrb_target target;
  mrb_vm_resolve(link ? link->super : NULL, original_name(method), &target);
  return target.kind == MRB_TARGET_MISSING ? NIL
                                           : new_method(mrb, method->receiver, target, method->found_from);
}

static mrb_value method_arity(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb_vm_target_arity(&method_of(self)->target));
}
static mrb_value method_parameters(mrb_state *mrb, mrb_value self) {
  return mrb_vm_target_parameters(mrb, &method_of(self)->target);
}
static mrb_value method_name(mrb_state *mrb, mrb_value self) {
  return mrb_symbol_value(method_of(self)->target.name);
}
static mrb_value method_original_name(mrb_state *mrb, mrb_value self) {
  return mrb_symbol_value(original_name(method_of(self)));
}
static mrb_value method_owner(mrb_state *mrb, mrb_value self) {
  return mrb_obj_value(method_of(self)->target.owner);
}
static mrb_value method_receiver(mrb_state *mrb, mrb_value self) { return method_of(self)->receiver; }
static mrb_value method_source_location(mrb_state *mrb, mrb_value self) {
  return mrb_vm_source_location(mrb, proc_of(method_of(self)));
}

static uintptr_t definition_of(const mrb_target *target) {
  if (has_proc(target)) return (uintptr_t)target->u.proc->body.code ^ (uintptr_t)target->u.proc->env;
  return target->kind == MRB_TARGET_CFUNC     ? (uintptr_t)target->u.func
         : target->kind == MRB_TARGET_MISSING ? target->name
                                              : target->u.ivar;
}

static mrb_value method_equal(mrb_state *mrb, mrb_value self) {
  if (mrb_type(ARG(0)) != MRB_TT_METHOD) return mrb_false_value();
  const struct RMethod *a = method_of(self), *b = method_of(ARG(0));
  return mrb_bool_value(
      identical(a->receiver, b->receiver) && a->target.kind == b->target.kind &&
      definition_of(&a->target) == definition_of(&b->target) &&
      (a->target.owner == b->target.owner || (proc_of(a) && proc_of(a)->owner == proc_of(b)->owner)));
}

static mrb_value method_hash(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value((mrb_int)(definition_of(&method_of(self)->target) >> 2));
}

static mrb_value show_parameter(mrb_state *mrb, mrb_value parameter) {
  mrb_sym kind = mrb_symbol(mrb_ary_entry(parameter, 0));
  mrb_value name = mrb_ary_entry(parameter, 1);
  if (kind == MRB_SYM(req)) return mrb_format(mrb, mrb_nil_p(name) ? "_" : "%v", name);
  if (!mrb_nil_p(name) && strchr("*&", mrb_sym_name_len(mrb, mrb_symbol(name), NULL)[0])) name = NIL;
  return mrb_format(mrb,
                    kind == MRB_SYM(opt)       ? "%v=..."
                    : kind == MRB_SYM(keyreq)  ? "%v:"
                    : kind == MRB_SYM(key)     ? "%v: ..."
                    : kind == MRB_SYM(rest)    ? "*%v"
                    : kind == MRB_SYM(keyrest) ? "**%v"
                                               : "&%v",
                    name);
}

static mrb_value show_owner(mrb_state *mrb, const struct RMethod *method) {
  struct RClass *owner = method->target.owner;
  if (mrb_undef_p(method->receiver)) return mrb_format(mrb, "%C#", owner);
  if (owner->tt == MRB_TT_SCLASS) {
    return mrb_format(mrb, identical(method->receiver, owner->attached) ? "%!v." : "%!v(%!v).",
                      method->receiver, owner->attached);
  }
  struct RClass *c = is_module(method->receiver) ? method->found_from : mrb_class_real(method->found_from);
  return mrb_format(mrb, c == owner ? "%C#" : "%C(%C)#", c, owner);
}

static mrb_value method_inspect(mrb_state *mrb, mrb_value self) {
  const struct RMethod *method = method_of(self);
  mrb_value parameters = method_parameters(mrb, self);
  mrb_value text =
      mrb_format(mrb, original_name(method) == method->target.name ? "#<%T: %v%n(" : "#<%T: %v%n(%n)(", self,
                 show_owner(mrb, method), method->target.name, original_name(method));
  for (mrb_int i = 0; i < RARRAY_LEN(parameters); i++) {
    mrb_str_cat_str(mrb, mrb_str_cat_cstr(mrb, text, i ? ", " : ""),
                    show_parameter(mrb, RARRAY_PTR(parameters)[i]));
  }
  return mrb_format(mrb, "%v)%v>", text, mrb_vm_location_suffix(mrb, proc_of(method)));
}

static struct RClass *define_class(mrb_state *mrb, mrb_sym name) {
  struct RClass *c = mrb_define_class_id(mrb, name, mrb->object_class);
  MRB_SET_INSTANCE_TT(c, MRB_TT_METHOD);
  MRB_UNDEF_ALLOCATOR(c);
  mrb_undef_class_method_id(mrb, c, MRB_SYM(new));
  PUBLIC(c, MRB_OPSYM(eq), method_equal, 1);
  PUBLIC(c, MRB_SYM(arity), method_arity, 0);
  PUBLIC(c, MRB_SYM_Q(eql), method_equal, 1);
  PUBLIC(c, MRB_SYM(hash), method_hash, 0);
  PUBLIC(c, MRB_SYM(inspect), method_inspect, 0);
  PUBLIC(c, MRB_SYM(name), method_name, 0);
  PUBLIC(c, MRB_SYM(original_name), method_original_name, 0);
  PUBLIC(c, MRB_SYM(owner), method_owner, 0);
  PUBLIC(c, MRB_SYM(parameters), method_parameters, 0);
  PUBLIC(c, MRB_SYM(source_location), method_source_location, 0);
  PUBLIC(c, MRB_SYM(super_method), super_method, 0);
  PUBLIC(c, MRB_SYM(to_s), method_inspect, 0);
  return c;
}

void mrb_vm_init_method(mrb_state *mrb) {
  struct RClass *bound = mrb->method_class = define_class(mrb, MRB_SYM(Method));
  struct RClass *unbound = mrb->vm->unbound_method_class = define_class(mrb, MRB_SYM(UnboundMethod));
  PUBLIC(bound, MRB_OPSYM(aref), method_call, VARIADIC);
  PUBLIC(bound, MRB_OPSYM(eqq), method_call, VARIADIC);
  PUBLIC(bound, MRB_SYM(call), method_call, VARIADIC);
  PUBLIC(bound, MRB_SYM(receiver), method_receiver, 0);
  PUBLIC(bound, MRB_SYM(to_proc), method_to_proc, 0);
  PUBLIC(bound, MRB_SYM(unbind), method_unbind, 0);
  mrb_vm_define_composition(mrb, bound);
  PUBLIC(unbound, MRB_SYM(bind), method_bind, 1);
  PUBLIC(unbound, MRB_SYM(bind_call), method_bind_call, VARIADIC);
  PUBLIC(mrb->kernel_module, MRB_SYM(method), object_method, 1);
  PUBLIC(mrb->kernel_module, MRB_SYM(public_method), public_method, 1);
  PUBLIC(mrb->kernel_module, MRB_SYM(singleton_method), singleton_method, 1);
  PUBLIC(mrb->module_class, MRB_SYM(instance_method), instance_method, 1);
  PUBLIC(mrb->module_class, MRB_SYM(public_instance_method), public_instance_method, 1);
}
