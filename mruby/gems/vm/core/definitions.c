/* The methods that make classes and change them. */
#include <mruby/vm_internal.h>

/* The main object's methods act on Object. */
static struct RClass *subject(mrb_state *mrb, mrb_value self) {
  return is_module(self) ? mrb_class_ptr(self) : mrb->object_class;
}

static struct RProc *calling_proc(mrb_state *mrb) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  return scope ? scope->proc : NULL;
}

/* Classes */

static mrb_value module_initialize(mrb_state *mrb, mrb_value self) {
  if (!mrb_nil_p(BLOCK)) mrb_vm_call_under(mrb, BLOCK, self, mrb_class_ptr(self), 1, &self, FALSE);
  return self;
}

static mrb_value new_class(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, 1);
  struct RClass *c = mrb_vm_subclass(mrb, ARG_OR(0, mrb_obj_value(mrb->object_class)));
  mrb_vm_run_hook(mrb, mrb_obj_value(c->super), MRB_SYM(inherited), mrb_obj_value(c));
  return module_initialize(mrb, mrb_obj_value(c));
}

static mrb_value class_initialize(mrb_state *mrb, mrb_value self) {
  mrb_raise(mrb, E_TYPE_ERROR, "already initialized class");
}

/* Mixins */

static mrb_value mix_in(mrb_state *mrb, mrb_value target, mrb_sym action, mrb_sym hook) {
  check_argc(mrb, 1, VARIADIC);
  for (mrb_int i = 0; i < ARGC; i++) mrb_check_type(mrb, ARG(i), MRB_TT_MODULE);
  for (mrb_int i = ARGC; i-- > 0;) {
    call_method(mrb, ARG(i), action, 1, &target);
    mrb_vm_run_hook(mrb, ARG(i), hook, target);
  }
  return target;
}

static mrb_value module_include(mrb_state *mrb, mrb_value self) {
  return mix_in(mrb, mrb_obj_value(subject(mrb, self)), MRB_SYM(append_features), MRB_SYM(included));
}

static mrb_value module_prepend(mrb_state *mrb, mrb_value self) {
  return mix_in(mrb, self, MRB_SYM(prepend_features), MRB_SYM(prepended));
}
static mrb_value object_extend(mrb_state *mrb, mrb_value self) {
  return mix_in(mrb, self, MRB_SYM(extend_object), MRB_SYM(extended));
}

static struct RClass *as_mixin(mrb_state *mrb, mrb_value self) {
  mrb_check_type(mrb, self, MRB_TT_MODULE);
  return mrb_class_ptr(self);
}

static mrb_value append_features(mrb_state *mrb, mrb_value self) {
  mrb_include_module(mrb, mrb_vm_as_module(mrb, ARG(0)), as_mixin(mrb, self));
  return self;
}

static mrb_value prepend_features(mrb_state *mrb, mrb_value self) {
  mrb_prepend_module(mrb, mrb_vm_as_module(mrb, ARG(0)), as_mixin(mrb, self));
  return self;
}

static mrb_value extend_object(mrb_state *mrb, mrb_value self) {
  mrb_include_module(mrb, mrb_class_ptr(mrb_singleton_class(mrb, ARG(0))), as_mixin(mrb, self));
  return ARG(0);
}

/* Visibility */

static void apply_visibility(mrb_state *mrb, struct RClass *c, int mode) {
  mrb_value names =
      ARGC == 1 && mrb_array_p(ARG(0)) ? ARG(0) : mrb_ary_new_from_values(mrb, ARGC, ARGS->argv);
  for (mrb_int i = 0; i < RARRAY_LEN(names); i++) {
    mrb_sym name = mrb_obj_to_sym(mrb, RARRAY_PTR(names)[i]);
    if (mode == MODULE_FUNCTION) {
      mrb_vm_make_module_function(mrb, c, name);
    } else {
      mrb_vm_set_visibility(mrb, c, name, mode);
    }
  }
}

static mrb_value set_visibility(mrb_state *mrb, mrb_value self, int mode) {
  if (ARGC > 0) {
    apply_visibility(mrb, subject(mrb, self), mode);
    return ARGC == 1 ? ARG(0) : mrb_ary_new_from_values(mrb, ARGC, ARGS->argv);
  }
  struct RProc *caller = calling_proc(mrb), *context = caller ? live_context(caller) : NULL;
  if (context && !(context->flags & MRB_PROC_METHOD))
    context->flags = (context->flags & ~MRB_PROC_VISIBILITY) | mode;
  return NIL;
}

static mrb_value module_public(mrb_state *mrb, mrb_value self) {
  return set_visibility(mrb, self, MRB_PUBLIC);
}
static mrb_value module_protected(mrb_state *mrb, mrb_value self) {
  return set_visibility(mrb, self, MRB_PROTECTED);
}
static mrb_value module_private(mrb_state *mrb, mrb_value self) {
  return set_visibility(mrb, self, MRB_PRIVATE);
}
static mrb_value module_function(mrb_state *mrb, mrb_value self) {
  return set_visibility(mrb, mrb_obj_value(as_mixin(mrb, self)), MODULE_FUNCTION);
}

static mrb_value public_class_method(mrb_state *mrb, mrb_value self) {
  apply_visibility(mrb, mrb_singleton_class_ptr(mrb, self), MRB_PUBLIC);
  return self;
}

static mrb_value private_class_method(mrb_state *mrb, mrb_value self) {
  apply_visibility(mrb, mrb_singleton_class_ptr(mrb, self), MRB_PRIVATE);
  return self;
}

/* Methods */

/* The visibility in force applies only to calls from the class's own body, and never from the top level. */
static struct RProc *body_of(mrb_state *mrb, mrb_value module) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  return scope && identical(scope->self, module) ? scope->proc : NULL;
}

static mrb_sym add_attribute(mrb_state *mrb, mrb_value self, mrb_sym name, enum mrb_target_kind kind) {
  mrb_sym ivar = mrb_intern_str(mrb, mrb_format(mrb, "@%n", name));
  if (!mrb_iv_name_sym_p(mrb, ivar)) mrb_vm_name_error(mrb, self, name, "invalid attribute name '%n'", name);
  if (kind == MRB_TARGET_WRITER) name = mrb_intern_str(mrb, mrb_format(mrb, "%n=", name));
  mrb_vm_add_method(mrb, mrb_class_ptr(self), name, (mrb_target){.u.ivar = ivar, .kind = kind},
                    body_of(mrb, self));
  return name;
}

static mrb_value add_attributes(mrb_state *mrb, mrb_value self, mrb_int count, enum mrb_target_kind first,
                                enum mrb_target_kind last) {
  mrb_value names = mrb_ary_new(mrb);
  for (mrb_int i = 0; i < count; i++) {
    for (enum mrb_target_kind kind = first; kind <= last; kind++) {
      mrb_ary_push(mrb, names, mrb_symbol_value(add_attribute(mrb, self, mrb_obj_to_sym(mrb, ARG(i)), kind)));
    }
  }
  return names;
}

static mrb_value attr_reader(mrb_state *mrb, mrb_value self) {
  return add_attributes(mrb, self, ARGC, MRB_TARGET_READER, MRB_TARGET_READER);
}
static mrb_value attr_writer(mrb_state *mrb, mrb_value self) {
  return add_attributes(mrb, self, ARGC, MRB_TARGET_WRITER, MRB_TARGET_WRITER);
}
static mrb_value attr_accessor(mrb_state *mrb, mrb_value self) {
  return add_attributes(mrb, self, ARGC, MRB_TARGET_READER, MRB_TARGET_WRITER);
}

/* Also the old form, attr(name, writable). */
static mrb_value attr(mrb_state *mrb, mrb_value self) {
  if (ARGC != 2 || !(mrb_true_p(ARG(1)) || mrb_false_p(ARG(1)))) return attr_reader(mrb, self);
  return add_attributes(mrb, self, 1, MRB_TARGET_READER,
                        mrb_test(ARG(1)) ? MRB_TARGET_WRITER : MRB_TARGET_READER);
}

static mrb_value define_method(mrb_state *mrb, struct RClass *c, struct RProc *running) {
  check_argc(mrb, 1, 2);
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  mrb_value body = ARG_OR(1, BLOCK);
  mrb_target target = {.u.proc = mrb_proc_ptr(body), .kind = MRB_TARGET_OTHER};
  if (mrb_type(body) == MRB_TT_METHOD) {
    target = ((struct RMethod *)mrb_ptr(body))->target;
    if (target.kind == MRB_TARGET_MISSING) {
      target = (mrb_target){.u.proc = mrb_proc_ptr(mrb_vm_to_block(mrb, body)), .kind = MRB_TARGET_OTHER};
    } else if (target.owner->tt != MRB_TT_MODULE && !mrb_vm_find_ancestor(c, target.owner)) {
      mrb_raisef(mrb, E_TYPE_ERROR,
                 target.owner->tt == MRB_TT_SCLASS ? "can't bind singleton method to a different class"
                                                   : "bind argument must be a subclass of %C",
                 target.owner);
    }
  } else if (ARGC == 1 && mrb_nil_p(body)) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to create Proc object without a block");
  } else if (!mrb_proc_p(body)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Proc/Method/UnboundMethod)", body);
  } else {
    target.u.proc = mrb_vm_copy_proc(mrb, target.u.proc);
  }
  mrb_vm_add_method(mrb, c, name, target, running);
  return mrb_symbol_value(name);
}

static mrb_value module_define_method(mrb_state *mrb, mrb_value self) {
  return define_method(mrb, subject(mrb, self), is_module(self) ? body_of(mrb, self) : NULL);
}

static mrb_value define_singleton_method(mrb_state *mrb, mrb_value self) {
  return define_method(mrb, mrb_class_ptr(mrb_singleton_class(mrb, self)), NULL);
}

static mrb_value alias_method(mrb_state *mrb, mrb_value self) {
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  mrb_alias_method(mrb, mrb_class_ptr(self), name, mrb_obj_to_sym(mrb, ARG(1)));
  mrb_method_added(mrb, mrb_class_ptr(self), name);
  return mrb_symbol_value(name);
}

static mrb_value undef_method(mrb_state *mrb, mrb_value self) {
  for (mrb_int i = 0; i < ARGC; i++) mrb_vm_undefine(mrb, mrb_class_ptr(self), mrb_obj_to_sym(mrb, ARG(i)));
  return self;
}

static mrb_value remove_method(mrb_state *mrb, mrb_value self) {
  for (mrb_int i = 0; i < ARGC; i++) mrb_remove_method(mrb, mrb_class_ptr(self), mrb_obj_to_sym(mrb, ARG(i)));
  return self;
}

/* Running a block with another self */

static mrb_value evaluate(mrb_state *mrb, mrb_value self, struct RClass *definee) {
  if (mrb_nil_p(BLOCK)) {
    check_argc(mrb, 1, 3);
    if (!mrb->vm->evaluate_string) mrb_vm_eval_missing(mrb);
    return mrb->vm->evaluate_string(mrb, self, definee);
  }
  check_argc(mrb, 0, 0);
  return mrb_vm_call_under(mrb, BLOCK, self, definee, 1, &self, FALSE);
}

static mrb_value execute(mrb_state *mrb, mrb_value self, struct RClass *definee) {
  return mrb_vm_call_under(mrb, BLOCK, self, definee, ARGC, ARGS->argv, ARGS->keywords);
}

static mrb_value instance_eval(mrb_state *mrb, mrb_value self) { return evaluate(mrb, self, NULL); }
static mrb_value instance_exec(mrb_state *mrb, mrb_value self) { return execute(mrb, self, NULL); }
static mrb_value module_eval(mrb_state *mrb, mrb_value self) {
  return evaluate(mrb, self, mrb_class_ptr(self));
}
static mrb_value module_exec(mrb_state *mrb, mrb_value self) {
  return execute(mrb, self, mrb_class_ptr(self));
}

static void define_hooks(mrb_state *mrb) {
  mrb_sym of_objects[] = {MRB_SYM(singleton_method_added), MRB_SYM(singleton_method_removed),
                          MRB_SYM(singleton_method_undefined)};
  mrb_sym of_modules[] = {MRB_SYM(extended),     MRB_SYM(included),       MRB_SYM(prepended),
                          MRB_SYM(method_added), MRB_SYM(method_removed), MRB_SYM(method_undefined)};
  for (int i = 0; i < 3; i++) PRIVATE(mrb->vm->basic_object_class, of_objects[i], mrb_vm_return_nil, 1);
  for (int i = 0; i < 6; i++) PRIVATE(mrb->module_class, of_modules[i], mrb_vm_return_nil, 1);
  PRIVATE(mrb->class_class, MRB_SYM(inherited), mrb_vm_return_nil, 1);
}

void mrb_init_class(mrb_state *mrb) {
  mrb_vm_boot_classes(mrb);
  struct RClass *module = mrb->module_class, *c = mrb->class_class;
  struct RClass *main = mrb_singleton_class_ptr(mrb, mrb_top_self(mrb));
  define_hooks(mrb);
  PUBLIC(mrb->vm->basic_object_class, MRB_SYM(instance_eval), instance_eval, VARIADIC);
  PUBLIC(mrb->vm->basic_object_class, MRB_SYM(instance_exec), instance_exec, VARIADIC);
  PUBLIC(mrb->kernel_module, MRB_SYM(define_singleton_method), define_singleton_method, VARIADIC);
  PUBLIC(mrb->kernel_module, MRB_SYM(extend), object_extend, VARIADIC);
  PRIVATE(main, MRB_SYM(define_method), module_define_method, VARIADIC);
  PRIVATE(main, MRB_SYM(include), module_include, VARIADIC);
  PRIVATE(main, MRB_SYM(private), module_private, VARIADIC);
  PRIVATE(main, MRB_SYM(public), module_public, VARIADIC);
  PUBLIC(module, MRB_SYM(alias_method), alias_method, 2);
  PUBLIC(module, MRB_SYM(attr), attr, VARIADIC);
  PUBLIC(module, MRB_SYM(attr_accessor), attr_accessor, VARIADIC);
  PUBLIC(module, MRB_SYM(attr_reader), attr_reader, VARIADIC);
  PUBLIC(module, MRB_SYM(attr_writer), attr_writer, VARIADIC);
  PUBLIC(module, MRB_SYM(class_eval), module_eval, VARIADIC);
  PUBLIC(module, MRB_SYM(class_exec), module_exec, VARIADIC);
  PUBLIC(module, MRB_SYM(define_method), module_define_method, VARIADIC);
  PUBLIC(module, MRB_SYM(include), module_include, VARIADIC);
  PUBLIC(module, MRB_SYM(module_eval), module_eval, VARIADIC);
  PUBLIC(module, MRB_SYM(module_exec), module_exec, VARIADIC);
  PUBLIC(module, MRB_SYM(prepend), module_prepend, VARIADIC);
  PUBLIC(module, MRB_SYM(private_class_method), private_class_method, VARIADIC);
  PUBLIC(module, MRB_SYM(public_class_method), public_class_method, VARIADIC);
  PUBLIC(module, MRB_SYM(remove_method), remove_method, VARIADIC);
  PUBLIC(module, MRB_SYM(undef_method), undef_method, VARIADIC);
  PRIVATE(module, MRB_SYM(append_features), append_features, 1);
  PRIVATE(module, MRB_SYM(extend_object), extend_object, 1);
  PRIVATE(module, MRB_SYM(initialize), module_initialize, 0);
  PRIVATE(module, MRB_SYM(module_function), module_function, VARIADIC);
  PRIVATE(module, MRB_SYM(prepend_features), prepend_features, 1);
  PRIVATE(module, MRB_SYM(private), module_private, VARIADIC);
  PRIVATE(module, MRB_SYM(protected), module_protected, VARIADIC);
  PRIVATE(module, MRB_SYM(public), module_public, VARIADIC);
  PUBLIC(c, MRB_SYM(allocate), mrb_vm_allocate, 0);
  PUBLIC(c, MRB_SYM(new), mrb_instance_new, VARIADIC);
  PRIVATE(c, MRB_SYM(initialize), class_initialize, VARIADIC);
  SINGLETON(c, MRB_SYM(new), new_class, VARIADIC);
  mrb_sym of_mixins[] = {MRB_SYM(append_features), MRB_SYM(extend_object), MRB_SYM(module_function),
                         MRB_SYM(prepend_features)};
  for (int i = 0; i < 4; i++) mrb_undef_method_id(mrb, c, of_mixins[i]);
  mrb_vm_init_class_variables(mrb);
  mrb_vm_init_constants(mrb);
  mrb_vm_init_reflection(mrb);
}
