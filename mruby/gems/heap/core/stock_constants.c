// Constants and class variables for mruby's own VM.
#include "collector.h"

#include <mruby/presym.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/internal.h>

mrb_value mrb_vm_special_get(mrb_state *mrb, mrb_sym name) { return mrb_fixnum_value(0); }
void mrb_vm_special_set(mrb_state *mrb, mrb_sym name, mrb_value value) {}

static struct RClass *attached_class(mrb_state *mrb, struct RClass *c) {
  while (c->tt == MRB_TT_SCLASS) {
    mrb_value owner = mrb_iv_get(mrb, mrb_obj_value(c), MRB_SYM(__attached__));
    if (!mrb_class_p(owner) && !mrb_module_p(owner) && !mrb_sclass_p(owner)) break;
    c = mrb_class_ptr(owner);
  }
  return c;
}

static struct RClass *cv_owner(mrb_state *mrb, struct RClass *start, mrb_sym name) {
  struct RClass *owner = NULL;
  for (struct RClass *c = attached_class(mrb, start); c; c = c->super) {
    if (mrb_iv_table_find(c->iv, name)) owner = c->tt == MRB_TT_ICLASS ? c->c : c;
  }
  return owner;
}

mrb_value mrb_mod_cv_get(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  struct RClass *owner = cv_owner(mrb, c, name);
  if (!owner) mrb_name_error(mrb, name, "uninitialized class variable %n in %C", name, c);
  return mrb_iv_get(mrb, mrb_obj_value(owner), name);
}

MRB_API void mrb_mod_cv_set(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_value value) {
  struct RClass *owner = cv_owner(mrb, c, name);
  mrb_iv_set(mrb, mrb_obj_value(owner ? owner : attached_class(mrb, c)), name, value);
}

mrb_bool mrb_mod_cv_defined(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  return cv_owner(mrb, c, name) != NULL;
}
MRB_API mrb_value mrb_cv_get(mrb_state *mrb, mrb_value c, mrb_sym name) {
  return mrb_mod_cv_get(mrb, mrb_class_ptr(c), name);
}
MRB_API void mrb_cv_set(mrb_state *mrb, mrb_value c, mrb_sym name, mrb_value value) {
  mrb_mod_cv_set(mrb, mrb_class_ptr(c), name, value);
}
MRB_API mrb_bool mrb_cv_defined(mrb_state *mrb, mrb_value c, mrb_sym name) {
  return mrb_mod_cv_defined(mrb, mrb_class_ptr(c), name);
}

static struct RClass *scope_class(mrb_state *mrb, const struct RProc *proc) {
  return MRB_PROC_TARGET_CLASS(proc) ? MRB_PROC_TARGET_CLASS(proc) : mrb->object_class;
}

static struct RClass *cv_scope(mrb_state *mrb) {
  const struct RProc *proc = mrb->c->ci->proc;
  while (proc->upper && (!MRB_PROC_TARGET_CLASS(proc) || MRB_PROC_TARGET_CLASS(proc)->tt == MRB_TT_SCLASS))
    proc = proc->upper;
  return scope_class(mrb, proc);
}

mrb_value mrb_vm_cv_get(mrb_state *mrb, mrb_sym name) { return mrb_mod_cv_get(mrb, cv_scope(mrb), name); }
void mrb_vm_cv_set(mrb_state *mrb, mrb_sym name, mrb_value value) {
  mrb_mod_cv_set(mrb, cv_scope(mrb), name, value);
}

static mrb_value list_names(mrb_state *mrb, mrb_value self, mrb_bool constants) {
  mrb_bool inherit = TRUE;
  mrb_get_args(mrb, "|b", &inherit);
  mrb_value names = mrb_ary_new(mrb);
  for (struct RClass *c = mrb_class_ptr(self); c; c = c->super) {
    for (uint32_t i = 0; c->iv && i < c->iv->used; i++) {
      if (!c->iv->keys[i]) continue;
      const char *text = mrb_sym_name_len(mrb, c->iv->keys[i], NULL);
      mrb_bool wanted = constants ? ISUPPER(text[0]) : text[0] == '@' && text[1] == '@';
      for (mrb_int j = 0; j < RARRAY_LEN(names); j++)
        wanted &= mrb_symbol(RARRAY_PTR(names)[j]) != c->iv->keys[i];
      if (wanted) mrb_ary_push(mrb, names, mrb_symbol_value(c->iv->keys[i]));
    }
    if (!inherit || (constants && c->super == mrb->object_class)) break;
  }
  return names;
}

mrb_value mrb_mod_class_variables(mrb_state *mrb, mrb_value self) { return list_names(mrb, self, FALSE); }
mrb_value mrb_mod_constants(mrb_state *mrb, mrb_value self) { return list_names(mrb, self, TRUE); }

static mrb_value *inherited_constant(struct RClass *c, const struct RClass *end, mrb_sym name) {
  mrb_value *found = mrb_iv_table_find(c->iv, name);
  while (!found && (c = c->super) && c != end) found = mrb_iv_table_find(c->iv, name);
  return found;
}

static mrb_value or_missing(mrb_state *mrb, const mrb_value *found, struct RClass *c, mrb_sym name) {
  return found ? *found
               : mrb_funcall_id(mrb, mrb_obj_value(c), MRB_SYM(const_missing), 1, mrb_symbol_value(name));
}

static struct RClass *check_module(mrb_state *mrb, mrb_value c) {
  if (!mrb_class_p(c) && !mrb_module_p(c) && !mrb_sclass_p(c))
    mrb_raisef(mrb, E_TYPE_ERROR, "%!v is not a class/module", c);
  return mrb_class_ptr(c);
}

MRB_API mrb_value mrb_const_get(mrb_state *mrb, mrb_value c, mrb_sym name) {
  return or_missing(mrb, inherited_constant(check_module(mrb, c), mrb->object_class, name), mrb_class_ptr(c),
                    name);
}

mrb_value mrb_vm_const_get(mrb_state *mrb, mrb_sym name) {
  mrb_value *found = NULL;
  for (const struct RProc *proc = mrb->c->ci->proc; proc && !found; proc = proc->upper) {
    found = mrb_iv_table_find(scope_class(mrb, proc)->iv, name);
  }
  struct RClass *c = attached_class(mrb, scope_class(mrb, mrb->c->ci->proc));
  if (!found) found = inherited_constant(c, NULL, name);
  if (!found && c->tt == MRB_TT_MODULE) found = inherited_constant(mrb->object_class, NULL, name);
  return or_missing(mrb, found, c, name);
}

MRB_API void mrb_const_set(mrb_state *mrb, mrb_value c, mrb_sym name, mrb_value value) {
  check_module(mrb, c);
  if (mrb_class_p(value) || mrb_module_p(value))
    mrb_class_name_class(mrb, mrb_class_ptr(c), mrb_class_ptr(value), name);
  mrb_iv_set(mrb, c, name, value);
}

void mrb_vm_const_set(mrb_state *mrb, mrb_sym name, mrb_value value) {
  mrb_define_const_id(mrb, scope_class(mrb, mrb->c->ci->proc), name, value);
}
MRB_API void mrb_const_remove(mrb_state *mrb, mrb_value c, mrb_sym name) {
  mrb_iv_remove(mrb, mrb_obj_value(check_module(mrb, c)), name);
}
MRB_API void mrb_define_const_id(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_value value) {
  mrb_iv_set(mrb, mrb_obj_value(c), name, value);
}
MRB_API void mrb_define_const(mrb_state *mrb, struct RClass *c, const char *name, mrb_value value) {
  mrb_define_const_id(mrb, c, mrb_intern_cstr(mrb, name), value);
}
MRB_API void mrb_define_global_const(mrb_state *mrb, const char *name, mrb_value value) {
  mrb_define_const(mrb, mrb->object_class, name, value);
}
MRB_API mrb_bool mrb_const_defined(mrb_state *mrb, mrb_value c, mrb_sym name) {
  return inherited_constant(mrb_class_ptr(c), NULL, name) != NULL;
}
MRB_API mrb_bool mrb_const_defined_at(mrb_state *mrb, mrb_value c, mrb_sym name) {
  return mrb_class_ptr(c) == mrb->object_class ? mrb_const_defined(mrb, c, name)
                                               : mrb_iv_defined(mrb, c, name);
}

static mrb_value outer_of(mrb_state *mrb, mrb_value c) { return mrb_iv_get(mrb, c, MRB_SYM(__outer__)); }

mrb_value mrb_class_find_path(mrb_state *mrb, struct RClass *c) {
  mrb_value self = mrb_obj_value(c), outer = outer_of(mrb, self);
  for (mrb_value slow = self, fast = outer; !mrb_nil_p(fast);
       fast = outer_of(mrb, outer_of(mrb, fast)), slow = outer_of(mrb, slow)) {
    if (mrb_ptr(slow) == mrb_ptr(fast)) return mrb_nil_value();
  }
  const iv_tbl *table = mrb_nil_p(outer) ? NULL : mrb_class_ptr(outer)->iv;
  for (uint32_t i = 0; table && i < table->used; i++) {
    if (mrb_ptr(table->values[i]) != c) continue;
    mrb_value path = mrb_format(mrb, "%s::%n", mrb_class_name(mrb, mrb_class_ptr(outer)), table->keys[i]);
    if (RSTRING_PTR(path)[0] == '#') return path;
    mrb_iv_table_remove(c->iv, MRB_SYM(__outer__));
    mrb_obj_iv_set_force(mrb, (struct RObject *)c, MRB_SYM(__classname__), path);
    return mrb_str_dup(mrb, path);
  }
  return mrb_nil_value();
}
