/* Method tables: lookup, and every way of changing one. */
#include <mruby/vm_internal.h>

/* A table's index follows its entries: 2 * capacity cells, each 0 or an entry's position plus 1. */
ALWAYS_INLINE uint32_t *index_cell(const mt_tbl *table, mrb_sym name) {
  uint32_t *index = (uint32_t *)(table->entries + table->capacity);
  uint32_t mask = 2 * table->capacity - 1;
  uint32_t at = (name * 2654435761u >> 12) & mask;
  while (index[at] && table->entries[index[at] - 1].name != name) at = (at + 1) & mask;
  return &index[at];
}

static size_t storage_size(uint32_t capacity) {
  return capacity * (sizeof(mrb_target) + 2 * sizeof(uint32_t));
}

static mrb_target *find_entry(const struct RClass *c, mrb_sym name) {
  if (!c->mt) return NULL;
  uint32_t position = *index_cell(c->mt, name);
  return position ? &c->mt->entries[position - 1] : NULL;
}

static NOINLINE void make_room(mrb_state *mrb, struct RClass *c) {
  uint32_t live = 0;
  EACH_METHOD(entry, c) live++;
  uint32_t capacity = mrb->vm->opened ? 4 : 16;
  while (capacity < 2 * live) capacity *= 4;
  mt_tbl *table = mrb_malloc(mrb, sizeof(mt_tbl) + storage_size(capacity));
  *table = (mt_tbl){(mrb_target *)(table + 1), 0, capacity};
  memset(table->entries + capacity, 0, 2 * capacity * sizeof(uint32_t));
  EACH_METHOD(entry, c) {
    table->entries[table->used++] = *entry;
    *index_cell(table, entry->name) = table->used;
  }
  mrb_free(mrb, c->mt);
  c->mt = table;
}

const mrb_target *mrb_vm_own_method(struct RClass *c, mrb_sym name) { return find_entry(c, name); }

void mrb_vm_resolve(struct RClass *chain, mrb_sym name, mrb_target *out) {
  const mrb_target *restated = NULL;
  EACH_ANCESTOR(ancestor, chain) {
    const mrb_target *entry = find_entry(ancestor, name);
    if (!entry) continue;
    if (entry->kind == TARGET_INHERITED) {
      if (!restated) restated = entry;
      continue;
    }
    *out = *entry;
    if (restated) {
      out->visibility = restated->visibility;
      out->builtin &= restated->builtin;
    }
    return;
  }
  *out = (mrb_target){.name = name, .kind = MRB_TARGET_MISSING};
}

MRB_API void mrb_vm_lookup(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_target *out) {
  *out = *cached_method(mrb, c, name);
}

MRB_API mrb_bool mrb_vm_builtin_p(mrb_state *mrb, mrb_value self, mrb_sym name) {
  return cached_method(mrb, class_of(mrb, self), name)->builtin;
}

mrb_target mrb_vm_instance_method(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_target target = *cached_method(mrb, c, name);
  if (target.kind == MRB_TARGET_MISSING) {
    mrb_vm_name_error(mrb, mrb_obj_value(c), name, "undefined method '%n' for %s '%C'", name, module_kind(c),
                      c);
  }
  return target;
}

/* A module may alias, or change the visibility of, a method of Object. */
static mrb_target method_to_restate(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  if (c->tt == MRB_TT_MODULE && !mrb_obj_respond_to(mrb, c, name) &&
      mrb_obj_respond_to(mrb, mrb->object_class, name)) {
    c = mrb->object_class;
  }
  return mrb_vm_instance_method(mrb, c, name);
}

static void note_if_redefined(mrb_state *mrb, struct RClass *changed, mrb_sym name, struct RClass *c,
                              uint32_t bit) {
  if (mrb_vm_find_ancestor(c, changed) && !cached_method(mrb, c, name)->builtin) mrb->redefined |= bit;
}

static void note_redefinitions(mrb_state *mrb, struct RClass *changed, mrb_sym name) {
  if (name == MRB_SYM(to_s)) {
    struct RClass *classes[] = {mrb->integer_class, mrb->symbol_class, mrb->nil_class, mrb->true_class,
                                mrb->false_class};
    for (int i = 0; i < 5; i++) note_if_redefined(mrb, changed, name, classes[i], MRB_REDEFINED_TO_S);
  } else if (strchr("+-*/%=!<>&|^[~", mrb_sym_name_len(mrb, name, NULL)[0])) {
    /* In the order of the MRB_REDEFINED bits. */
    struct RClass *classes[] = {mrb->integer_class, mrb->float_class,  mrb->array_class,
                                mrb->hash_class,    mrb->string_class, mrb->symbol_class};
    for (int i = 0; i < 6; i++) note_if_redefined(mrb, changed, name, classes[i], 1u << i);
  }
}

void mrb_vm_method_changed(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb->method_serial++;
  if (mrb->vm->opened) note_redefinitions(mrb, c, name);
  if (mrb->method_changed) mrb->method_changed(mrb, c, name);
}

void mrb_vm_check_modifiable(mrb_state *mrb, struct RClass *c) {
  if (c->tt == MRB_TT_SCLASS && mrb_frozen_p(c)) mrb_check_frozen_value(mrb, c->attached);
  mrb_check_frozen(mrb, c);
}

ALWAYS_INLINE void store(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_target target) {
  mrb_bool opened = mrb->vm->opened;
  if (opened) mrb_vm_check_modifiable(mrb, c);
  if (UNLIKELY(!c->mt || c->mt->used == c->mt->capacity)) make_room(mrb, c);
  uint32_t *cell = index_cell(c->mt, name);
  if (!*cell) *cell = ++c->mt->used;
  target.name = name;
  target.owner = c;
  target.builtin = !opened && target.kind != MRB_TARGET_MISSING;
  c->mt->entries[*cell - 1] = target;
  if (has_proc(&target)) mrb_gc_barrier(mrb, c, mrb_obj_value(target.u.proc));
  mrb->method_serial++;
  if (opened || mrb->method_changed) mrb_vm_method_changed(mrb, c, name);
}

void mrb_vm_store_method(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_target target) {
  store(mrb, c, name, target);
}

static mrb_bool is_always_private(mrb_state *mrb, const struct RClass *c, mrb_sym name) {
  return c->tt != MRB_TT_SCLASS && (name == MRB_SYM(initialize) || name == MRB_SYM(initialize_copy) ||
                                    name == MRB_SYM(initialize_dup) || name == MRB_SYM(initialize_clone) ||
                                    name == MRB_SYM_Q(respond_to_missing));
}

void mrb_vm_adopt_method(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_target target) {
  if (has_proc(&target) && has_body(target.u.proc)) {
    target.u.proc = mrb_vm_copy_proc(mrb, target.u.proc);
    target.u.proc->flags |= MRB_PROC_STRICT | MRB_PROC_METHOD;
    target.u.proc->owner = c;
    target.u.proc->name = name;
    target.u.proc->callee = 0;
  }
  mrb_vm_store_method(mrb, c, name, target);
}

static void run_method_hook(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_sym hook,
                            mrb_sym singleton_hook) {
  mrb_bool singleton = c->tt == MRB_TT_SCLASS;
  mrb_vm_run_hook(mrb, singleton ? c->attached : mrb_obj_value(c), singleton ? singleton_hook : hook,
                  mrb_symbol_value(name));
}

void mrb_method_added(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  run_method_hook(mrb, c, name, MRB_SYM(method_added), MRB_SYM(singleton_method_added));
}

void mrb_vm_make_module_function(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_target target = method_to_restate(mrb, c, name);
  struct RClass *singleton = mrb_singleton_class_ptr(mrb, mrb_obj_value(c));
  target.visibility = MRB_PUBLIC;
  mrb_vm_set_visibility(mrb, c, name, MRB_PRIVATE);
  mrb_vm_adopt_method(mrb, singleton, name, target);
  mrb_method_added(mrb, singleton, name);
}

void mrb_vm_add_method(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_target target,
                       struct RProc *running) {
  const struct RProc *context = running ? live_context(running) : NULL;
  int mode = context && context->definee == c ? context->flags & MRB_PROC_VISIBILITY : MRB_PUBLIC;
  target.visibility = mode == MODULE_FUNCTION || is_always_private(mrb, c, name) ? MRB_PRIVATE : mode;
  if (has_proc(&target) && (target.u.proc->owner != c || target.u.proc->name != name ||
                            !(target.u.proc->flags & MRB_PROC_METHOD))) {
    mrb_vm_adopt_method(mrb, c, name, target);
  } else {
    mrb_vm_store_method(mrb, c, name, target);
  }
  mrb_method_added(mrb, c, name);
  if (mode == MODULE_FUNCTION) mrb_vm_make_module_function(mrb, c, name);
}

MRB_API void mrb_vm_set_visibility(mrb_state *mrb, struct RClass *c, mrb_sym name,
                                   enum mrb_visibility visibility) {
  mrb_vm_check_modifiable(mrb, c);
  const mrb_target *own = find_entry(c, name);
  mrb_target target = own && own->kind != MRB_TARGET_MISSING ? *own : method_to_restate(mrb, c, name);
  if (target.visibility == visibility) return;
  target.visibility = visibility;
  if (!own) target.kind = TARGET_INHERITED;
  mrb_vm_store_method(mrb, c, name, target);
}

MRB_API void mrb_alias_method(mrb_state *mrb, struct RClass *c, mrb_sym new_name, mrb_sym old_name) {
  mrb_target target = method_to_restate(mrb, c, old_name);
  if (is_always_private(mrb, c, new_name)) target.visibility = MRB_PRIVATE;
  if (has_proc(&target) && has_body(target.u.proc) && mrb->vm->opened) {
    target.u.proc = mrb_vm_copy_proc(mrb, target.u.proc);
    target.u.proc->callee = new_name;
  }
  mrb_vm_store_method(mrb, c, new_name, target);
}

MRB_API void mrb_define_alias_id(mrb_state *mrb, struct RClass *c, mrb_sym new_name, mrb_sym old_name) {
  mrb_alias_method(mrb, c, new_name, old_name);
}

MRB_API void mrb_define_alias(mrb_state *mrb, struct RClass *c, const char *new_name, const char *old_name) {
  mrb_alias_method(mrb, c, mrb_intern_cstr(mrb, new_name), mrb_intern_cstr(mrb, old_name));
}

MRB_API void mrb_undef_method_id(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_vm_store_method(mrb, c, name, (mrb_target){.kind = MRB_TARGET_MISSING});
}

void mrb_vm_undefine(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_vm_check_modifiable(mrb, c);
  mrb_vm_instance_method(mrb, c, name);
  mrb_undef_method_id(mrb, c, name);
  run_method_hook(mrb, c, name, MRB_SYM(method_undefined), MRB_SYM(singleton_method_undefined));
}

MRB_API void mrb_undef_method(mrb_state *mrb, struct RClass *c, const char *name) {
  mrb_undef_method_id(mrb, c, mrb_intern_cstr(mrb, name));
}

MRB_API void mrb_undef_class_method_id(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_undef_method_id(mrb, mrb_singleton_class_ptr(mrb, mrb_obj_value(c)), name);
}

MRB_API void mrb_undef_class_method(mrb_state *mrb, struct RClass *c, const char *name) {
  mrb_undef_class_method_id(mrb, c, mrb_intern_cstr(mrb, name));
}

MRB_API void mrb_remove_method(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_vm_check_modifiable(mrb, c);
  mrb_target *entry = find_entry(c, name);
  if (!entry || entry->kind == MRB_TARGET_MISSING) {
    mrb_vm_name_error(mrb, mrb_obj_value(c), name, "method '%n' not defined in %C", name, c);
  }
  *entry = (mrb_target){.name = 0};
  mrb_vm_method_changed(mrb, c, name);
  run_method_hook(mrb, c, name, MRB_SYM(method_removed), MRB_SYM(singleton_method_removed));
}

MRB_API void mrb_vm_define_attribute(mrb_state *mrb, struct RClass *c, mrb_sym name,
                                     enum mrb_target_kind kind, mrb_sym ivar) {
  mrb_vm_store_method(mrb, c, name, (mrb_target){.u.ivar = ivar, .kind = kind});
}

static void define_function(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_func_t func, uint8_t flags,
                            enum mrb_visibility visibility) {
  if (is_always_private(mrb, c, name)) visibility = MRB_PRIVATE;
  store(mrb, c, name,
        (mrb_target){.u.func = func, .kind = MRB_TARGET_CFUNC, .visibility = visibility, .flags = flags});
}

void mrb_vm_define_builtin(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_func_t func, int arity,
                           enum mrb_visibility visibility) {
  define_function(mrb, c, name, func, arity == VARIADIC ? 0 : MRB_ARITY_CHECKED | MRB_ARITY_KNOWN | arity,
                  visibility);
}

/* Stock mruby checks only MRB_ARGS_NONE(), so gems' other claims cannot be relied on. */
static uint8_t arity_flags(mrb_aspec aspec) {
  if (aspec == MRB_ARGS_NONE()) return MRB_ARITY_CHECKED | MRB_ARITY_KNOWN;
  mrb_bool fixed = !(aspec & ~(MRB_ARGS_REQ(MRB_ARITY_MASK) | MRB_ARGS_BLOCK()));
  return fixed ? MRB_ARITY_KNOWN | MRB_ASPEC_REQ(aspec) : 0;
}

MRB_API void mrb_define_method_id(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_func_t func,
                                  mrb_aspec aspec) {
  define_function(mrb, c, name, func, arity_flags(aspec), MRB_PUBLIC);
}

MRB_API void mrb_define_private_method_id(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_func_t func,
                                          mrb_aspec aspec) {
  define_function(mrb, c, name, func, arity_flags(aspec), MRB_PRIVATE);
}

MRB_API void mrb_define_singleton_method_id(mrb_state *mrb, struct RObject *object, mrb_sym name,
                                            mrb_func_t func, mrb_aspec aspec) {
  mrb_define_method_id(mrb, mrb_singleton_class_ptr(mrb, mrb_obj_value(object)), name, func, aspec);
}

MRB_API void mrb_define_class_method_id(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_func_t func,
                                        mrb_aspec aspec) {
  mrb_define_singleton_method_id(mrb, (struct RObject *)c, name, func, aspec);
}

MRB_API void mrb_define_module_function_id(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_func_t func,
                                           mrb_aspec aspec) {
  mrb_define_class_method_id(mrb, c, name, func, aspec);
  mrb_define_private_method_id(mrb, c, name, func, aspec);
}

#define DEFINE_BY_NAME(definer, Holder)                                                                      \
  MRB_API void definer(mrb_state *mrb, Holder *holder, const char *name, mrb_func_t func, mrb_aspec aspec) { \
    definer##_id(mrb, holder, mrb_intern_cstr(mrb, name), func, aspec);                                      \
  }
DEFINE_BY_NAME(mrb_define_method, struct RClass)
DEFINE_BY_NAME(mrb_define_class_method, struct RClass)
DEFINE_BY_NAME(mrb_define_module_function, struct RClass)
DEFINE_BY_NAME(mrb_define_singleton_method, struct RObject)

MRB_API void mrb_define_method_raw(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_method_t method) {
  if (MRB_METHOD_UNDEF_P(method)) {
    mrb_undef_method_id(mrb, c, name);
  } else if (MRB_METHOD_FUNC_P(method)) {
    mrb_define_method_id(mrb, c, name, MRB_METHOD_FUNC(method),
                         MRB_METHOD_NOARG_P(method) ? MRB_ARGS_NONE() : MRB_ARGS_ANY());
  } else {
    mrb_vm_adopt_method(mrb, c, name,
                        (mrb_target){.u.proc = MRB_METHOD_PROC(method), .kind = MRB_TARGET_OTHER});
  }
}

static mrb_value call_attribute(mrb_state *mrb, mrb_value self) {
  mrb_target attribute = {.u.ivar = mrb_symbol(mrb_proc_cfunc_env_get(mrb, 0)),
                          .kind = (uint8_t)mrb_fixnum(mrb_proc_cfunc_env_get(mrb, 1))};
  return mrb_vm_invoke(mrb, &attribute, self, ARGC, ARGS->argv, FALSE, NIL);
}

static mrb_method_t to_stock_method(mrb_state *mrb, mrb_target target) {
  mrb_method_t method;
  if (target.kind == MRB_TARGET_CFUNC) {
    MRB_METHOD_FROM_FUNC(method, target.u.func);
    if (target.flags == arity_flags(MRB_ARGS_NONE())) MRB_METHOD_NOARG_SET(method);
  } else if (target.kind == MRB_TARGET_READER || target.kind == MRB_TARGET_WRITER) {
    mrb_value env[] = {mrb_symbol_value(target.u.ivar), mrb_fixnum_value(target.kind)};
    MRB_METHOD_FROM_PROC(method, mrb_proc_new_cfunc_with_env(mrb, call_attribute, 2, env));
  } else {
    MRB_METHOD_FROM_PROC(method, has_proc(&target) ? target.u.proc : NULL);
  }
  return method;
}

MRB_API mrb_method_t mrb_method_search_vm(mrb_state *mrb, struct RClass **c, mrb_sym name) {
  const mrb_target *target = cached_method(mrb, *c, name);
  if (target->kind != MRB_TARGET_MISSING) *c = target->owner;
  return to_stock_method(mrb, *target);
}

MRB_API mrb_method_t mrb_method_search(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  return to_stock_method(mrb, mrb_vm_instance_method(mrb, c, name));
}

MRB_API void mrb_mt_foreach(mrb_state *mrb, struct RClass *c, mrb_mt_foreach_func *visit, void *data) {
  EACH_METHOD(entry, c) {
    if (entry->kind != TARGET_INHERITED && visit(mrb, entry->name, to_stock_method(mrb, *entry), data))
      return;
  }
}

MRB_API mrb_bool mrb_obj_respond_to(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  return cached_method(mrb, c, name)->kind != MRB_TARGET_MISSING;
}

MRB_API mrb_bool mrb_respond_to(mrb_state *mrb, mrb_value object, mrb_sym name) {
  return mrb_obj_respond_to(mrb, class_of(mrb, object), name);
}

MRB_API mrb_bool mrb_func_basic_p(mrb_state *mrb, mrb_value object, mrb_sym name, mrb_func_t func) {
  const mrb_target *target = cached_method(mrb, class_of(mrb, object), name);
  return target->kind == MRB_TARGET_CFUNC && target->u.func == func;
}

size_t mrb_class_mt_memsize(mrb_state *mrb, struct RClass *c) {
  return c->mt ? sizeof(mt_tbl) + storage_size(c->mt->capacity) : 0;
}
