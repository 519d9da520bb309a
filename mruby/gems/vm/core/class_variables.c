/* Class variables. */
#include <mruby/vm_internal.h>

/* A singleton class shares the variables of the module that it belongs to. */
static struct RClass *next_to_search(struct RClass *link) {
  return link->tt == MRB_TT_SCLASS && is_module(link->attached) ? mrb_class_ptr(link->attached) : link->super;
}

static struct RClass *module_of(struct RClass *link) { return link->tt == MRB_TT_ICLASS ? link->c : link; }

static struct RClass *holder_of(struct RClass *c, mrb_sym name) {
  struct RClass *holder = NULL;
  for (; c; c = next_to_search(c)) {
    if (mrb_iv_table_find(module_of(c)->iv, name)) holder = module_of(c);
  }
  return holder;
}

mrb_value mrb_mod_cv_get(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  struct RClass *holder = holder_of(c, name);
  if (!holder)
    mrb_vm_name_error(mrb, mrb_obj_value(c), name, "uninitialized class variable %n in %C", name, c);
  return *mrb_iv_table_find(holder->iv, name);
}

MRB_API void mrb_mod_cv_set(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_value value) {
  struct RClass *holder = holder_of(c, name);
  mrb_obj_iv_set(mrb, (struct RObject *)(holder ? holder : c), name, value);
  if (!holder) mrb_vm_constant_changed(mrb, name); /* A subclass's variable of that name is now hidden. */
}

MRB_API mrb_value mrb_cv_get(mrb_state *mrb, mrb_value module, mrb_sym name) {
  return mrb_mod_cv_get(mrb, mrb_class_ptr(module), name);
}

MRB_API void mrb_cv_set(mrb_state *mrb, mrb_value module, mrb_sym name, mrb_value value) {
  mrb_mod_cv_set(mrb, mrb_class_ptr(module), name, value);
}

MRB_API mrb_bool mrb_cv_defined(mrb_state *mrb, mrb_value module, mrb_sym name) {
  return holder_of(mrb_class_ptr(module), name) != NULL;
}

static struct RClass *lexical_class(struct RProc *running) {
  struct RProc *cref = mrb_vm_context(running)->cref;
  while (cref && (cref->definee->tt == MRB_TT_SCLASS || cref->flags & MRB_PROC_CONSTANTS_ONLY))
    cref = cref->upper;
  return cref ? cref->definee : NULL;
}

static struct RClass *required_lexical_class(mrb_state *mrb, struct RProc *running) {
  struct RClass *c = lexical_class(running);
  if (!c) mrb_raise(mrb, E_RUNTIME_ERROR, "class variable access from toplevel");
  return c;
}

MRB_API struct RClass *mrb_vm_class_variable_holder(struct RProc *running, mrb_sym name) {
  return holder_of(lexical_class(running), name);
}

MRB_API mrb_value mrb_vm_class_variable(mrb_state *mrb, struct RProc *running, mrb_sym name) {
  return mrb_mod_cv_get(mrb, required_lexical_class(mrb, running), name);
}

MRB_API void mrb_vm_class_variable_set(mrb_state *mrb, struct RProc *running, mrb_sym name, mrb_value value) {
  mrb_mod_cv_set(mrb, required_lexical_class(mrb, running), name, value);
}

static mrb_bool is_variable_name(mrb_state *mrb, mrb_sym name) {
  mrb_int length;
  const char *text = mrb_sym_name_len(mrb, name, &length);
  return length > 2 && text[0] == '@' && text[1] == '@' && !ISDIGIT(text[2]) &&
         mrb_ident_p(text + 2, length - 2);
}

static mrb_sym name_argument(mrb_state *mrb, mrb_value self) {
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  if (!is_variable_name(mrb, name)) {
    mrb_vm_name_error(mrb, self, name, "'%n' is not allowed as a class variable name", name);
  }
  return name;
}

static mrb_value variable_get(mrb_state *mrb, mrb_value self) {
  return mrb_cv_get(mrb, self, name_argument(mrb, self));
}

static mrb_value variable_set(mrb_state *mrb, mrb_value self) {
  mrb_cv_set(mrb, self, name_argument(mrb, self), ARG(1));
  return ARG(1);
}

static mrb_value variable_defined(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_cv_defined(mrb, self, name_argument(mrb, self)));
}

static mrb_value variable_remove(mrb_state *mrb, mrb_value self) {
  mrb_sym name = name_argument(mrb, self);
  mrb_value value = mrb_iv_remove(mrb, self, name);
  if (mrb_undef_p(value))
    mrb_vm_name_error(mrb, self, name, "class variable %n not defined for %v", name, self);
  return value;
}

static mrb_value variable_names(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, 1);
  mrb_value names = mrb_hash_new(mrb);
  for (struct RClass *link = mrb_class_ptr(self); link; link = next_to_search(link)) {
    const iv_tbl *table = module_of(link)->iv;
    for (uint32_t i = 0; table && i < table->used; i++) {
      mrb_sym name = table->keys[i];
      if (name && is_variable_name(mrb, name)) mrb_hash_set(mrb, names, mrb_symbol_value(name), NIL);
    }
    if (!mrb_test(ARG_OR(0, mrb_true_value()))) break;
  }
  return mrb_hash_keys(mrb, names);
}

static mrb_value defined_variable(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  return mrb_bool_value(scope && holder_of(lexical_class(scope->proc), mrb_obj_to_sym(mrb, ARG(0))));
}

void mrb_vm_init_class_variables(mrb_state *mrb) {
  struct RClass *module = mrb->module_class;
  PUBLIC(module, MRB_SYM_Q(class_variable_defined), variable_defined, 1);
  PUBLIC(module, MRB_SYM(class_variable_get), variable_get, 1);
  PUBLIC(module, MRB_SYM(class_variable_set), variable_set, 2);
  PUBLIC(module, MRB_SYM(class_variables), variable_names, VARIADIC);
  PUBLIC(module, MRB_SYM(remove_class_variable), variable_remove, 1);
  PUBLIC(mrb->vm->basic_object_class, MRB_SYM_Q(__defined_cvar), defined_variable, 1);
}
