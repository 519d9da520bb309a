/* Constants. They share a module's `iv` table with its other variables. */
#include <mruby/vm_internal.h>

void mrb_vm_constant_changed(mrb_state *mrb, mrb_sym name) {
  mrb->constant_serial++;
  if (mrb->constant_changed) mrb->constant_changed(mrb, name);
}

/* A module's `constant_notes` holds true for a private constant, and the feature to require for one that is
 * loaded on first use. */
static mrb_value note_on(const struct RClass *c, mrb_sym name) {
  const mrb_value *note = mrb_iv_table_find(c->constant_notes, name);
  return note ? *note : NIL;
}

static void set_note(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_value note) {
  if (!c->constant_notes) c->constant_notes = mrb_iv_table_new(mrb);
  mrb_iv_table_put(mrb, c->constant_notes, name, note);
  mrb_gc_barrier(mrb, c, note);
  mrb_vm_constant_changed(mrb, name);
}

static mrb_bool holds(const struct RClass *c, mrb_sym name) {
  return mrb_iv_table_find(c->iv, name) || (c->constant_notes && mrb_string_p(note_on(c, name)));
}

static mrb_value value_in(const struct RClass *holder, mrb_sym name) {
  const mrb_value *value = holder ? mrb_iv_table_find(holder->iv, name) : NULL;
  return value ? *value : UNDEF;
}

static mrb_value load_value(mrb_state *mrb, struct RClass *holder, mrb_sym name) {
  mrb_value value = value_in(holder, name);
  if (!holder || !mrb_undef_p(value)) return value;
  mrb_value feature = note_on(holder, name);
  set_note(mrb, holder, name, NIL);
  call_method(mrb, mrb_top_self(mrb), MRB_SYM(require), 1, &feature);
  return value_in(holder, name);
}

static struct RClass *holder_among_ancestors(struct RClass *c, mrb_sym name) {
  for (; c; c = c->super) {
    struct RClass *module = c->tt == MRB_TT_ICLASS ? c->c : c;
    if (holds(module, name)) return module;
  }
  return NULL;
}

static struct RClass *inherited_holder(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  struct RClass *holder = holder_among_ancestors(c, name);
  return holder || c->tt != MRB_TT_MODULE ? holder : holder_among_ancestors(mrb->object_class, name);
}

/* For c::Name, which does not see the top level through c. */
static struct RClass *scoped_holder(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  struct RClass *holder = holder_among_ancestors(c, name);
  return holder == mrb->object_class && c != holder ? NULL : holder;
}

static struct RClass *innermost_module(mrb_state *mrb, struct RProc *running) {
  struct RProc *cref = mrb_vm_context(running)->cref;
  return cref ? cref->definee : mrb->object_class;
}

static struct RClass *lexical_holder(mrb_state *mrb, struct RProc *running, mrb_sym name) {
  for (struct RProc *cref = mrb_vm_context(running)->cref; cref; cref = cref->upper) {
    if (holds(cref->definee, name)) return cref->definee;
  }
  struct RClass *c = innermost_module(mrb, running);
  struct RClass *holder = inherited_holder(mrb, c, name);
  if (!holder && c->tt == MRB_TT_SCLASS && is_module(c->attached)) {
    return inherited_holder(mrb, mrb_class_ptr(c->attached), name);
  }
  return holder;
}

static mrb_value value_or_missing(mrb_state *mrb, struct RClass *scope, struct RClass *holder, mrb_sym name) {
  mrb_value value = load_value(mrb, holder, name);
  if (!mrb_undef_p(value)) return value;
  mrb_value symbol = mrb_symbol_value(name);
  return call_method(mrb, mrb_obj_value(scope), MRB_SYM(const_missing), 1, &symbol);
}

MRB_API mrb_value mrb_vm_constant_find(mrb_state *mrb, struct RProc *running, mrb_sym name) {
  return value_in(lexical_holder(mrb, running, name), name);
}

MRB_API mrb_value mrb_vm_constant(mrb_state *mrb, struct RProc *running, mrb_sym name) {
  return value_or_missing(mrb, innermost_module(mrb, running), lexical_holder(mrb, running, name), name);
}

static mrb_bool is_private(const struct RClass *holder, mrb_sym name) {
  return holder && mrb_true_p(note_on(holder, name));
}

static mrb_value public_value(mrb_state *mrb, struct RClass *scope, struct RClass *holder, mrb_sym name) {
  if (is_private(holder, name)) {
    if (mrb_vm_builtin_p(mrb, mrb_obj_value(scope), MRB_SYM(const_missing))) {
      mrb_vm_name_error(mrb, mrb_obj_value(holder), name, "private constant %C::%n referenced", holder, name);
    }
    holder = NULL;
  }
  return value_or_missing(mrb, scope, holder, name);
}

MRB_API mrb_value mrb_vm_constant_find_in(mrb_state *mrb, mrb_value scope, mrb_sym name) {
  struct RClass *holder = is_module(scope) ? scoped_holder(mrb, mrb_class_ptr(scope), name) : NULL;
  return is_private(holder, name) ? UNDEF : value_in(holder, name);
}

MRB_API mrb_value mrb_vm_constant_in(mrb_state *mrb, mrb_value scope, mrb_sym name) {
  struct RClass *c = mrb_vm_as_module(mrb, scope);
  return public_value(mrb, c, scoped_holder(mrb, c, name), name);
}

MRB_API mrb_value mrb_const_get(mrb_state *mrb, mrb_value scope, mrb_sym name) {
  struct RClass *c = mrb_vm_as_module(mrb, scope);
  return value_or_missing(mrb, c, inherited_holder(mrb, c, name), name);
}

MRB_API mrb_bool mrb_const_defined(mrb_state *mrb, mrb_value scope, mrb_sym name) {
  return holder_among_ancestors(mrb_class_ptr(scope), name) != NULL;
}

MRB_API mrb_bool mrb_const_defined_at(mrb_state *mrb, mrb_value scope, mrb_sym name) {
  struct RClass *c = mrb_class_ptr(scope);
  struct RClass *holder = c == mrb->object_class ? holder_among_ancestors(c, name)
                          : holds(c, name)       ? c
                                                 : NULL;
  return !mrb_undef_p(load_value(mrb, holder, name));
}

MRB_API void mrb_define_const_id(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_value value) {
  mrb_check_frozen(mrb, c);
  if (is_module(value)) mrb_class_name_class(mrb, c, mrb_class_ptr(value), name);
  if (!c->iv) c->iv = mrb_iv_table_new(mrb);
  mrb_iv_table_put(mrb, c->iv, name, value);
  mrb_gc_barrier(mrb, c, value);
  mrb_vm_constant_changed(mrb, name);
}

MRB_API void mrb_define_const(mrb_state *mrb, struct RClass *c, const char *name, mrb_value value) {
  mrb_define_const_id(mrb, c, mrb_intern_cstr(mrb, name), value);
}

MRB_API void mrb_define_global_const(mrb_state *mrb, const char *name, mrb_value value) {
  mrb_define_const(mrb, mrb->object_class, name, value);
}

static void warn_of_reassignment(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_value place = mrb_vm_caller_location(mrb);
  if (mrb_nil_p(place) || !mrb_respond_to(mrb, mrb_top_self(mrb), MRB_SYM(warn))) return;
  mrb_value constant = c == mrb->object_class ? mrb_symbol_value(name) : mrb_format(mrb, "%C::%n", c, name);
  mrb_value message = mrb_format(mrb, "%v:%v: warning: already initialized constant %v", RARRAY_PTR(place)[0],
                                 RARRAY_PTR(place)[1], constant);
  call_method(mrb, mrb_top_self(mrb), MRB_SYM(warn), 1, &message);
}

MRB_API void mrb_const_set(mrb_state *mrb, mrb_value scope, mrb_sym name, mrb_value value) {
  struct RClass *c = mrb_vm_as_module(mrb, scope);
  mrb_bool reassigned = !mrb_undef_p(value_in(c, name));
  mrb_define_const_id(mrb, c, name, value);
  if (reassigned) warn_of_reassignment(mrb, c, name);
  mrb_vm_run_hook(mrb, scope, MRB_SYM(const_added), mrb_symbol_value(name));
}

MRB_API void mrb_vm_constant_set(mrb_state *mrb, struct RProc *running, mrb_sym name, mrb_value value) {
  mrb_const_set(mrb, mrb_obj_value(innermost_module(mrb, running)), name, value);
}

MRB_API void mrb_const_remove(mrb_state *mrb, mrb_value scope, mrb_sym name) {
  struct RClass *c = mrb_vm_as_module(mrb, scope);
  mrb_check_frozen(mrb, c);
  if (c->iv) mrb_iv_table_remove(c->iv, name);
  if (c->constant_notes) mrb_iv_table_remove(c->constant_notes, name);
  mrb_vm_constant_changed(mrb, name);
}

/* Module's methods */

mrb_bool mrb_const_name_p(mrb_state *mrb, const char *name, mrb_int length) {
  return length > 0 && ISUPPER(name[0]) && mrb_ident_p(name + 1, length - 1);
}

static mrb_bool is_constant_name(mrb_state *mrb, mrb_sym name) {
  mrb_int length;
  const char *text = mrb_sym_name_len(mrb, name, &length);
  return mrb_const_name_p(mrb, text, length);
}

static mrb_sym constant_name(mrb_state *mrb, mrb_value self, mrb_value value) {
  mrb_sym name = mrb_obj_to_sym(mrb, value);
  if (!is_constant_name(mrb, name)) mrb_vm_name_error(mrb, self, name, "wrong constant name %n", name);
  return name;
}

/* The names in a Symbol, or in a String such as "A::B". */
static mrb_value split_path(mrb_state *mrb, mrb_value self, mrb_value path, struct RClass **start) {
  mrb_value names = mrb_ary_new(mrb);
  *start = mrb_class_ptr(self);
  if (mrb_symbol_p(path)) {
    mrb_ary_push(mrb, names, mrb_symbol_value(constant_name(mrb, self, path)));
    return names;
  }
  path = mrb_ensure_string_type(mrb, path);
  for (mrb_int from = 0, to; from <= RSTRING_LEN(path); from = to + 2) {
    to = mrb_str_index_lit(mrb, path, "::", from);
    if (to == 0) {
      *start = mrb->object_class;
      continue;
    }
    if (to < 0) to = RSTRING_LEN(path);
    mrb_sym name = mrb_intern(mrb, RSTRING_PTR(path) + from, to - from);
    if (!is_constant_name(mrb, name)) mrb_vm_name_error(mrb, self, name, "wrong constant name %v", path);
    mrb_ary_push(mrb, names, mrb_symbol_value(name));
  }
  return names;
}

/* const_get, or with `probing` const_defined?, for which it gives undef if there is none. */
static mrb_value follow_path(mrb_state *mrb, mrb_value self, mrb_bool probing) {
  check_argc(mrb, 1, 2);
  mrb_bool inherit = mrb_test(ARG_OR(1, mrb_true_value()));
  struct RClass *c;
  mrb_value names = split_path(mrb, self, ARG(0), &c), value = mrb_obj_value(c);
  for (mrb_int i = 0; i < RARRAY_LEN(names); i++) {
    mrb_sym name = mrb_symbol(RARRAY_PTR(names)[i]);
    if (!is_module(value)) mrb_raisef(mrb, E_TYPE_ERROR, "%!v does not refer to class/module", value);
    c = mrb_class_ptr(value);
    struct RClass *holder = inherit          ? (i ? scoped_holder : inherited_holder)(mrb, c, name)
                            : holds(c, name) ? c
                                             : NULL;
    if (probing && !holder) return UNDEF;
    if (probing && i == RARRAY_LEN(names) - 1) break;
    value = value_or_missing(mrb, c, holder, name);
  }
  return value;
}

static mrb_value module_const_get(mrb_state *mrb, mrb_value self) { return follow_path(mrb, self, FALSE); }

static mrb_value module_const_defined(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(!mrb_undef_p(follow_path(mrb, self, TRUE)));
}

static mrb_value module_const_set(mrb_state *mrb, mrb_value self) {
  mrb_const_set(mrb, self, constant_name(mrb, self, ARG(0)), ARG(1));
  return ARG(1);
}

static mrb_value module_const_missing(mrb_state *mrb, mrb_value self) {
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  if (mrb_class_ptr(self) == mrb->object_class)
    mrb_vm_name_error(mrb, self, name, "uninitialized constant %n", name);
  mrb_vm_name_error(mrb, self, name, "uninitialized constant %v::%n", self, name);
}

static mrb_sym own_constant_name(mrb_state *mrb, mrb_value self, mrb_value value) {
  mrb_sym name = constant_name(mrb, self, value);
  if (!holds(mrb_class_ptr(self), name))
    mrb_vm_name_error(mrb, self, name, "constant %v::%n not defined", self, name);
  return name;
}

static mrb_value module_remove_const(mrb_state *mrb, mrb_value self) {
  mrb_check_frozen_value(mrb, self);
  mrb_sym name = own_constant_name(mrb, self, ARG(0));
  mrb_value value = value_in(mrb_class_ptr(self), name);
  mrb_const_remove(mrb, self, name);
  return mrb_undef_p(value) ? NIL : value;
}

static mrb_value set_privacy(mrb_state *mrb, mrb_value self, mrb_bool hidden) {
  for (mrb_int i = 0; i < ARGC; i++) {
    mrb_sym name = own_constant_name(mrb, self, ARG(i));
    load_value(mrb, mrb_class_ptr(self), name);
    set_note(mrb, mrb_class_ptr(self), name, mrb_bool_value(hidden));
  }
  return NIL;
}

static mrb_value module_private_constant(mrb_state *mrb, mrb_value self) {
  return set_privacy(mrb, self, TRUE);
}
static mrb_value module_public_constant(mrb_state *mrb, mrb_value self) {
  return set_privacy(mrb, self, FALSE);
}

/* Deprecation warnings are off, as they are by default in CRuby. */
static mrb_value module_deprecate_constant(mrb_state *mrb, mrb_value self) {
  for (mrb_int i = 0; i < ARGC; i++) own_constant_name(mrb, self, ARG(i));
  return self;
}

static struct RClass *autoload_holder(mrb_state *mrb, mrb_value self) {
  return is_module(self) ? mrb_class_ptr(self) : mrb->object_class;
}

static mrb_value module_autoload(mrb_state *mrb, mrb_value self) {
  struct RClass *c = autoload_holder(mrb, self);
  mrb_sym name = constant_name(mrb, self, ARG(0));
  mrb_value feature = mrb_str_dup(mrb, mrb_ensure_string_type(mrb, ARG(1)));
  mrb_check_frozen(mrb, c);
  if (!holds(c, name)) set_note(mrb, c, name, mrb_obj_freeze(mrb, feature));
  return NIL;
}

static mrb_value module_autoload_p(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 1, 2);
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  struct RClass *holder = holder_among_ancestors(autoload_holder(mrb, self), name);
  return holder && mrb_undef_p(value_in(holder, name)) ? note_on(holder, name) : NIL;
}

static void add_public_names(mrb_state *mrb, mrb_value names, struct RClass *c, const iv_tbl *table) {
  for (uint32_t i = 0; table && i < table->used; i++) {
    mrb_sym name = table->keys[i];
    if (name && is_constant_name(mrb, name) && holds(c, name) && !is_private(c, name)) {
      mrb_hash_set(mrb, names, mrb_symbol_value(name), NIL);
    }
  }
}

static mrb_value module_constants(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, 1);
  mrb_value names = mrb_hash_new(mrb);
  struct RClass *c = mrb_class_ptr(self);
  if (c == mrb->module_class && ARGC == 0) c = mrb->object_class;
  for (struct RClass *link = c; link && (link == c || link != mrb->object_class); link = link->super) {
    struct RClass *module = link->tt == MRB_TT_ICLASS ? link->c : link;
    add_public_names(mrb, names, module, module->iv);
    add_public_names(mrb, names, module, module->constant_notes);
    if (!mrb_test(ARG_OR(0, mrb_true_value()))) break;
  }
  return mrb_hash_keys(mrb, names);
}

static mrb_value module_nesting(mrb_state *mrb, mrb_value self) {
  mrb_value nesting = mrb_ary_new(mrb);
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  for (struct RProc *cref = scope ? mrb_vm_context(scope->proc)->cref : NULL; cref; cref = cref->upper) {
    mrb_ary_push(mrb, nesting, mrb_obj_value(cref->definee));
  }
  return nesting;
}

static mrb_value defined_constant(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  return mrb_bool_value(scope && lexical_holder(mrb, scope->proc, mrb_obj_to_sym(mrb, ARG(0))));
}

void mrb_vm_init_constants(mrb_state *mrb) {
  struct RClass *module = mrb->module_class;
  PUBLIC(module, MRB_SYM(autoload), module_autoload, 2);
  PUBLIC(module, MRB_SYM_Q(autoload), module_autoload_p, VARIADIC);
  PUBLIC(module, MRB_SYM_Q(const_defined), module_const_defined, VARIADIC);
  PUBLIC(module, MRB_SYM(const_get), module_const_get, VARIADIC);
  PUBLIC(module, MRB_SYM(const_missing), module_const_missing, 1);
  PUBLIC(module, MRB_SYM(const_set), module_const_set, 2);
  PUBLIC(module, MRB_SYM(constants), module_constants, VARIADIC);
  PUBLIC(module, MRB_SYM(deprecate_constant), module_deprecate_constant, VARIADIC);
  PUBLIC(module, MRB_SYM(private_constant), module_private_constant, VARIADIC);
  PUBLIC(module, MRB_SYM(public_constant), module_public_constant, VARIADIC);
  PRIVATE(module, MRB_SYM(const_added), mrb_vm_return_nil, 1);
  PRIVATE(module, MRB_SYM(remove_const), module_remove_const, 1);
  SINGLETON(module, MRB_SYM(nesting), module_nesting, 0);
  PRIVATE(mrb->kernel_module, MRB_SYM(autoload), module_autoload, 2);
  PRIVATE(mrb->kernel_module, MRB_SYM_Q(autoload), module_autoload_p, VARIADIC);
  PUBLIC(mrb->vm->basic_object_class, MRB_SYM_Q(__defined_const), defined_constant, 1);
}
