/* Classes and modules: making them, naming them, and their ancestor chains. */
#include <mruby/vm_internal.h>

struct RClass *mrb_vm_find_ancestor(struct RClass *c, struct RClass *ancestor) {
  while (c && ancestor_at(c) != ancestor) c = c->super;
  return c;
}

struct RClass *mrb_vm_superclass(struct RClass *c) {
  do c = c->super;
  while (c && c->tt == MRB_TT_ICLASS);
  return c;
}

MRB_API struct RClass *mrb_class_real(struct RClass *c) {
  while (c && (c->tt == MRB_TT_SCLASS || c->tt == MRB_TT_ICLASS)) c = c->super;
  return c;
}

MRB_API struct RClass *mrb_obj_class(mrb_state *mrb, mrb_value object) {
  return mrb_class_real(class_of(mrb, object));
}

MRB_API mrb_bool mrb_obj_is_kind_of(mrb_state *mrb, mrb_value object, struct RClass *c) {
  for (struct RClass *link = class_of(mrb, object); link; link = link->super) {
    if (link == c || (link->tt == MRB_TT_ICLASS && link->c == c)) return TRUE;
  }
  return FALSE;
}

MRB_API mrb_bool mrb_obj_is_instance_of(mrb_state *mrb, mrb_value object, struct RClass *c) {
  return mrb_obj_class(mrb, object) == c;
}

struct RClass *mrb_vm_as_module(mrb_state *mrb, mrb_value value) {
  if (!is_module(value)) mrb_raisef(mrb, E_TYPE_ERROR, "%!v is not a class/module", value);
  return mrb_class_ptr(value);
}

static void set_super(mrb_state *mrb, struct RClass *c, struct RClass *super) {
  c->super = super;
  if (super) super->flags |= MRB_FL_CLASS_IS_INHERITED;
  mrb_gc_barrier(mrb, c, object_or_nil(super));
}

static struct RClass *new_module(mrb_state *mrb, enum mrb_vtype type, struct RClass *c,
                                 struct RClass *super) {
  struct RClass *module =
      (struct RClass *)mrb_obj_alloc(mrb, type, type == MRB_TT_MODULE ? c : mrb->class_class);
  module->c = c;
  set_super(mrb, module, super);
  return module;
}

/* Singleton classes */

struct RClass *mrb_vm_own_singleton(mrb_value object) {
  if (mrb_immediate_p(object)) return NULL;
  struct RClass *c = mrb_basic_ptr(object)->c;
  return c && c->tt == MRB_TT_SCLASS && identical(c->attached, object) ? c : NULL;
}

static struct RClass *ensure_singleton(mrb_state *mrb, mrb_value object) {
  struct RClass *singleton = mrb_vm_own_singleton(object);
  if (singleton) return singleton;
  struct RBasic *basic = mrb_basic_ptr(object);
  if (basic->tt == MRB_TT_CLASS || basic->tt == MRB_TT_SCLASS) {
    struct RClass *super = mrb_vm_superclass(mrb_class_ptr(object));
    super = super ? ensure_singleton(mrb, mrb_obj_value(super)) : mrb->class_class;
    singleton = new_module(mrb, MRB_TT_SCLASS, mrb->class_class, super);
  } else {
    /* Until it has a singleton class of its own, it answers to the class methods of the object's class. */
    singleton = new_module(mrb, MRB_TT_SCLASS, basic->c->c, basic->c);
  }
  singleton->attached = object;
  singleton->flags |= basic->flags & MRB_FL_OBJ_IS_FROZEN;
  basic->c = singleton;
  mrb_gc_barrier(mrb, basic, mrb_obj_value(singleton));
  return singleton;
}

MRB_API struct RClass *mrb_singleton_class_ptr(mrb_state *mrb, mrb_value object) {
  switch (mrb_type(object)) {
    case MRB_TT_FALSE:
    case MRB_TT_TRUE:
      return mrb_class(mrb, object);
    case MRB_TT_CPTR:
    case MRB_TT_SYMBOL:
    case MRB_TT_INTEGER:
    case MRB_TT_BIGINT:
    case MRB_TT_FLOAT:
      return NULL;
    default:
      return mrb_basic_ptr(object)->c ? ensure_singleton(mrb, object) : NULL;
  }
}

MRB_API mrb_value mrb_singleton_class(mrb_state *mrb, mrb_value object) {
  struct RClass *singleton = mrb_singleton_class_ptr(mrb, object);
  if (!singleton) mrb_raise(mrb, E_TYPE_ERROR, "can't define singleton");
  return mrb_obj_value(singleton);
}

/* New classes and instances */

struct RClass *mrb_vm_subclass(mrb_state *mrb, mrb_value superclass) {
  if (mrb_sclass_p(superclass)) mrb_raise(mrb, E_TYPE_ERROR, "can't make subclass of singleton class");
  if (!mrb_class_p(superclass)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "superclass must be an instance of Class (given %s%Y)",
               mrb_test(superclass) && !mrb_true_p(superclass) ? "an instance of " : "", superclass);
  }
  struct RClass *super = mrb_class_ptr(superclass);
  if (super == mrb->class_class) mrb_raise(mrb, E_TYPE_ERROR, "can't make subclass of Class");
  struct RClass *c = new_module(mrb, MRB_TT_CLASS, mrb->class_class, super);
  c->flags |= super->flags & (MRB_INSTANCE_TT_MASK | MRB_FL_UNDEF_ALLOCATE);
  ensure_singleton(mrb, mrb_obj_value(c));
  return c;
}

MRB_API struct RClass *mrb_class_new(mrb_state *mrb, struct RClass *super) {
  return mrb_vm_subclass(mrb, mrb_obj_value(super ? super : mrb->object_class));
}

MRB_API struct RClass *mrb_module_new(mrb_state *mrb) {
  return new_module(mrb, MRB_TT_MODULE, mrb->module_class, NULL);
}

mrb_value mrb_vm_allocate(mrb_state *mrb, mrb_value klass) {
  struct RClass *c = mrb_class_ptr(klass);
  enum mrb_vtype type = MRB_INSTANCE_TT(c) ? MRB_INSTANCE_TT(c) : MRB_TT_OBJECT;
  if (c->tt == MRB_TT_SCLASS) mrb_raise(mrb, E_TYPE_ERROR, "can't create instance of singleton class");
  if (MRB_UNDEF_ALLOCATOR_P(c) || type <= MRB_TT_CPTR) {
    mrb_raisef(mrb, E_TYPE_ERROR, "allocator undefined for %v", klass);
  }
  return mrb_obj_value(mrb_obj_alloc(mrb, type, c));
}

mrb_value mrb_instance_new(mrb_state *mrb, mrb_value klass) {
  mrb_value object = mrb_vm_allocate(mrb, klass);
  mrb_vm_send(mrb, UNDEF, object, MRB_SYM(initialize), ARGC, ARGS->argv, ARGS->keywords, BLOCK);
  return object;
}

MRB_API mrb_value mrb_obj_new(mrb_state *mrb, struct RClass *c, mrb_int argc, const mrb_value *argv) {
  mrb_value object = mrb_vm_allocate(mrb, mrb_obj_value(c));
  call_method(mrb, object, MRB_SYM(initialize), argc, argv);
  return object;
}

void mrb_vm_run_hook(mrb_state *mrb, mrb_value receiver, mrb_sym hook, mrb_value argument) {
  if (!mrb_func_basic_p(mrb, receiver, hook, mrb_vm_return_nil))
    call_method(mrb, receiver, hook, 1, &argument);
}

void mrb_vm_boot_classes(mrb_state *mrb) {
  struct RClass *basic = mrb->vm->basic_object_class = new_module(mrb, MRB_TT_CLASS, NULL, NULL);
  mrb->object_class = new_module(mrb, MRB_TT_CLASS, NULL, basic);
  mrb->module_class = new_module(mrb, MRB_TT_CLASS, NULL, mrb->object_class);
  mrb->class_class = new_module(mrb, MRB_TT_CLASS, NULL, mrb->module_class);
  ensure_singleton(mrb, mrb_obj_value(mrb->class_class));
  mrb_define_const_id(mrb, mrb->object_class, MRB_SYM(Object), mrb_obj_value(mrb->object_class));
  mrb_define_const_id(mrb, mrb->object_class, MRB_SYM(BasicObject), mrb_obj_value(basic));
  mrb_define_const_id(mrb, mrb->object_class, MRB_SYM(Module), mrb_obj_value(mrb->module_class));
  mrb_define_const_id(mrb, mrb->object_class, MRB_SYM(Class), mrb_obj_value(mrb->class_class));
  mrb_define_const_id(mrb, basic, MRB_SYM(BasicObject), mrb_obj_value(basic));
  MRB_SET_INSTANCE_TT(mrb->module_class, MRB_TT_MODULE);
  MRB_SET_INSTANCE_TT(mrb->class_class, MRB_TT_CLASS);
  MRB_UNDEF_ALLOCATOR(mrb->class_class);
  mrb->kernel_module = mrb_define_module_id(mrb, MRB_SYM(Kernel));
  mrb_include_module(mrb, mrb->object_class, mrb->kernel_module);
  mrb->top_self = MRB_OBJ_ALLOC(mrb, MRB_TT_OBJECT, mrb->object_class);
}

/* Names. A module keeps the name and holder of its first constant, or of its first one that Object reaches.
 */

static mrb_bool has_lasting_name(mrb_state *mrb, const struct RClass *c) {
  while (c && c != mrb->object_class) c = c->outer;
  return c != NULL;
}

void mrb_class_name_class(mrb_state *mrb, struct RClass *outer, struct RClass *c, mrb_sym name) {
  if (!outer) outer = mrb->object_class;
  if (c->name && (has_lasting_name(mrb, c) || !has_lasting_name(mrb, outer))) return;
  for (const struct RClass *holder = outer; holder && c != mrb->object_class; holder = holder->outer) {
    if (holder == c) return;
  }
  c->name = name;
  if (c != outer) c->outer = outer;
  mrb_gc_barrier_all(mrb, c);
}

MRB_API mrb_value mrb_class_path(mrb_state *mrb, struct RClass *c) {
  if (!c->name) return NIL;
  mrb_value path = c->outer && c->outer != mrb->object_class
                       ? mrb_str_cat_lit(mrb, mrb_mod_to_s(mrb, mrb_obj_value(c->outer)), "::")
                       : mrb_str_new(mrb, NULL, 0);
  mrb_int length;
  const char *name = mrb_sym_name_len(mrb, c->name, &length);
  return mrb_str_cat(mrb, path, name, length);
}

/* `attached` is free to keep the name of all but a singleton class. */
mrb_value mrb_vm_module_name(mrb_state *mrb, mrb_value module) {
  struct RClass *c = mrb_class_ptr(module);
  if (c->tt != MRB_TT_SCLASS && !mrb_nil_p(c->attached)) return c->attached;
  mrb_value name = mrb_obj_freeze(mrb, mrb_class_path(mrb, c));
  if (c->tt != MRB_TT_SCLASS && has_lasting_name(mrb, c)) {
    c->attached = name;
    mrb_gc_barrier(mrb, c, name);
  }
  return name;
}

mrb_value mrb_mod_to_s(mrb_state *mrb, mrb_value self) {
  struct RClass *c = mrb_class_ptr(self);
  if (c->tt != MRB_TT_SCLASS) return c->name ? mrb_class_path(mrb, c) : mrb_any_to_s(mrb, self);
  return mrb_format(mrb, "#<Class:%v>",
                    (is_module(c->attached) ? mrb_inspect : mrb_any_to_s)(mrb, c->attached));
}

MRB_API const char *mrb_class_name(mrb_state *mrb, struct RClass *c) {
  return c ? mrb_string_cstr(mrb, mrb_mod_to_s(mrb, mrb_obj_value(c))) : NULL;
}

MRB_API const char *mrb_obj_classname(mrb_state *mrb, mrb_value object) {
  return mrb_class_name(mrb, mrb_obj_class(mrb, object));
}

/* include and prepend */

struct module_search {
  module_test *test;
  struct RClass *other, **found;
  size_t count;
};

static int collect_module(mrb_state *mrb, struct RBasic *object, void *data) {
  struct module_search *search = data;
  if (is_module(mrb_obj_value(object)) && search->test((struct RClass *)object, search->other)) {
    if (search->found) search->found[search->count] = (struct RClass *)object;
    search->count++;
  }
  return MRB_EACH_OBJ_OK;
}

mrb_value mrb_vm_modules_where(mrb_state *mrb, module_test *test, struct RClass *other) {
  struct module_search search = {test, other, NULL, 0};
  mrb_objspace_each_objects(mrb, collect_module, &search);
  mrb_value modules = mrb_ary_new_capa(mrb, (mrb_int)search.count);
  search.found = mrb_alloca(mrb, (search.count + 1) * sizeof(struct RClass *));
  search.count = 0;
  mrb_objspace_each_objects(mrb, collect_module, &search);
  for (size_t i = 0; i < search.count; i++) mrb_ary_push(mrb, modules, mrb_obj_value(search.found[i]));
  return modules;
}

static struct RClass *insert_link(mrb_state *mrb, struct RClass *after, struct RClass *module) {
  struct RClass *link = new_module(mrb, MRB_TT_ICLASS, module, after->super);
  set_super(mrb, after, link);
  return link;
}

static void announce_contents(mrb_state *mrb, struct RClass *c, struct RClass *module) {
  mrb->method_serial++;
  if (mrb->vm->opened || mrb->method_changed) {
    EACH_METHOD(entry, module) mrb_vm_method_changed(mrb, c, entry->name);
  }
  for (uint32_t i = 0; module->iv && i < module->iv->used; i++) {
    if (module->iv->keys[i]) mrb_vm_constant_changed(mrb, module->iv->keys[i]);
  }
}

/* Puts the ancestors of `module` after the link `at` of c's chain, but for those found before `end`. */
static void splice_ancestors(mrb_state *mrb, struct RClass *c, struct RClass *at, struct RClass *end,
                             struct RClass *module) {
  EACH_ANCESTOR(ancestor, module) {
    struct RClass *link = c->super;
    mrb_bool past_at = at == c, inherited = FALSE;
    for (; link != end && ancestor_at(link) != ancestor; link = link->super) {
      past_at |= link == at;
      inherited |= link->tt != MRB_TT_ICLASS;
    }
    if (link == end) {
      at = insert_link(mrb, at, ancestor);
      ancestor->flags |= MRB_FL_CLASS_IS_INHERITED;
      announce_contents(mrb, c, ancestor);
    } else if (past_at && !inherited) {
      at = link;
    }
  }
}

static mrb_bool mixes_in(struct RClass *c, struct RClass *module) {
  for (struct RClass *link = c->super; c != module && link && link->tt == MRB_TT_ICLASS; link = link->super) {
    if (link->c == module) return TRUE;
  }
  return FALSE;
}

/* Gives a module's new ancestors to whatever has mixed it in already. */
static void update_includers(mrb_state *mrb, struct RClass *module) {
  if (module->tt != MRB_TT_MODULE || !(module->flags & MRB_FL_CLASS_IS_INHERITED)) return;
  mrb_value includers = mrb_vm_modules_where(mrb, mixes_in, module);
  for (mrb_int i = 0; i < RARRAY_LEN(includers); i++) {
    struct RClass *c = mrb_class_ptr(RARRAY_PTR(includers)[i]), *before = c;
    for (struct RClass *link = c->super; link->c != module; link = link->super) {
      if (!mrb_vm_find_ancestor(module, link->c)) before = link;
    }
    splice_ancestors(mrb, c, before, NULL, module);
  }
}

static void check_mixin(mrb_state *mrb, struct RClass *c, struct RClass *module, const char *verb) {
  mrb_vm_check_modifiable(mrb, c);
  if (mrb_vm_find_ancestor(module, c)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "cyclic %s detected", verb);
}

MRB_API void mrb_include_module(mrb_state *mrb, struct RClass *c, struct RClass *module) {
  check_mixin(mrb, c, module, "include");
  splice_ancestors(mrb, c, mrb_vm_find_ancestor(c, c), NULL, module);
  update_includers(mrb, c);
}

MRB_API void mrb_prepend_module(mrb_state *mrb, struct RClass *c, struct RClass *module) {
  check_mixin(mrb, c, module, "prepend");
  if (!(c->flags & MRB_FL_CLASS_IS_PREPENDED)) {
    insert_link(mrb, c, c)->flags |= MRB_FL_CLASS_IS_ORIGIN;
    c->flags |= MRB_FL_CLASS_IS_PREPENDED;
  }
  splice_ancestors(mrb, c, c, mrb_vm_find_ancestor(c, c), module);
  update_includers(mrb, c);
}

/* Gives an empty module the methods, variables and mixins of another. */
void mrb_vm_copy_module(mrb_state *mrb, struct RClass *copy, struct RClass *original) {
  struct RClass *at = copy;
  set_super(mrb, copy, mrb_vm_superclass(original));
  for (struct RClass *link = original->super; link && link->tt == MRB_TT_ICLASS; link = link->super) {
    at = insert_link(mrb, at, link->c == original ? copy : link->c);
    at->flags = link->flags;
  }
  copy->flags |= original->flags & MRB_FL_CLASS_IS_PREPENDED;
  mrb_iv_copy(mrb, mrb_obj_value(copy), mrb_obj_value(original));
  if (copy->tt == MRB_TT_CLASS) mrb_class_copy_layout(mrb, copy, original);
  EACH_METHOD(entry, original) mrb_vm_adopt_method(mrb, copy, entry->name, *entry);
}

/* Opening by name */

static struct RClass *module_at(mrb_state *mrb, struct RClass *outer, mrb_sym name, enum mrb_vtype type) {
  if (!mrb_const_defined_at(mrb, mrb_obj_value(outer), name)) return NULL;
  mrb_value found = mrb_const_get(mrb, mrb_obj_value(outer), name);
  if (mrb_type(found) != type) {
    mrb_raisef(mrb, E_TYPE_ERROR, "%n is not a %s", name, type == MRB_TT_CLASS ? "class" : "module");
  }
  return mrb_class_ptr(found);
}

static struct RClass *class_at(mrb_state *mrb, struct RClass *outer, mrb_sym name, struct RClass *super) {
  struct RClass *c = module_at(mrb, outer, name, MRB_TT_CLASS);
  if (c && super && mrb_vm_superclass(c) != super) {
    mrb_raisef(mrb, E_TYPE_ERROR, "superclass mismatch for class %n", name);
  }
  return c;
}

static struct RClass *define_as(mrb_state *mrb, struct RClass *outer, mrb_sym name, struct RClass *c) {
  mrb_define_const_id(mrb, outer, name, mrb_obj_value(c));
  return c;
}

MRB_API struct RClass *mrb_define_class_under_id(mrb_state *mrb, struct RClass *outer, mrb_sym name,
                                                 struct RClass *super) {
  struct RClass *c = class_at(mrb, outer, name, super);
  return c ? c : define_as(mrb, outer, name, mrb_class_new(mrb, super));
}

MRB_API struct RClass *mrb_define_module_under_id(mrb_state *mrb, struct RClass *outer, mrb_sym name) {
  struct RClass *module = module_at(mrb, outer, name, MRB_TT_MODULE);
  return module ? module : define_as(mrb, outer, name, mrb_module_new(mrb));
}

static struct RClass *holder_for(mrb_state *mrb, struct RProc *running, mrb_value outer, mrb_sym name) {
  if (!mrb_nil_p(outer)) {
    struct RClass *holder = mrb_vm_as_module(mrb, outer);
    if (mrb_const_defined_at(mrb, outer, name)) mrb_vm_constant_in(mrb, outer, name); /* raises if private */
    return holder;
  }
  struct RProc *cref = mrb_vm_context(running)->cref;
  return cref ? cref->definee : mrb->object_class;
}

MRB_API mrb_value mrb_vm_open_class(mrb_state *mrb, struct RProc *running, mrb_value outer, mrb_value super,
                                    mrb_sym name) {
  struct RClass *holder = holder_for(mrb, running, outer, name);
  if (!mrb_nil_p(super) && !mrb_class_p(super)) mrb_vm_subclass(mrb, super); /* to raise */
  struct RClass *c = class_at(mrb, holder, name, mrb_class_ptr(super));
  if (c) return mrb_obj_value(c);
  c = define_as(mrb, holder, name, mrb_class_new(mrb, mrb_class_ptr(super)));
  mrb_vm_run_hook(mrb, mrb_obj_value(holder), MRB_SYM(const_added), mrb_symbol_value(name));
  mrb_vm_run_hook(mrb, mrb_obj_value(mrb_vm_superclass(c)), MRB_SYM(inherited), mrb_obj_value(c));
  return mrb_obj_value(c);
}

MRB_API mrb_value mrb_vm_open_module(mrb_state *mrb, struct RProc *running, mrb_value outer, mrb_sym name) {
  struct RClass *holder = holder_for(mrb, running, outer, name);
  struct RClass *module = module_at(mrb, holder, name, MRB_TT_MODULE);
  if (!module) mrb_const_set(mrb, mrb_obj_value(holder), name, mrb_obj_value(module = mrb_module_new(mrb)));
  return mrb_obj_value(module);
}

static struct RClass *get_module(mrb_state *mrb, struct RClass *outer, mrb_sym name, enum mrb_vtype type) {
  mrb_value found = mrb_const_get(mrb, mrb_obj_value(outer), name);
  mrb_check_type(mrb, found, type);
  return mrb_class_ptr(found);
}

MRB_API struct RClass *mrb_class_get_under_id(mrb_state *mrb, struct RClass *outer, mrb_sym name) {
  return get_module(mrb, outer, name, MRB_TT_CLASS);
}

MRB_API struct RClass *mrb_module_get_under_id(mrb_state *mrb, struct RClass *outer, mrb_sym name) {
  return get_module(mrb, outer, name, MRB_TT_MODULE);
}

MRB_API mrb_bool mrb_class_defined_under_id(mrb_state *mrb, struct RClass *outer, mrb_sym name) {
  return mrb_const_defined_at(mrb, mrb_obj_value(outer), name);
}

/* From f_under_id, the forms that take a C string, that look in Object, or both. */
#define OTHER_FORMS(Result, f)                                                                               \
  MRB_API Result f##_under(mrb_state *mrb, struct RClass *outer, const char *name) {                         \
    return f##_under_id(mrb, outer, mrb_intern_cstr(mrb, name));                                             \
  }                                                                                                          \
  MRB_API Result f##_id(mrb_state *mrb, mrb_sym name) { return f##_under_id(mrb, mrb->object_class, name); } \
  MRB_API Result f(mrb_state *mrb, const char *name) { return f##_under(mrb, mrb->object_class, name); }
OTHER_FORMS(struct RClass *, mrb_class_get)
OTHER_FORMS(struct RClass *, mrb_module_get)
OTHER_FORMS(struct RClass *, mrb_define_module)
OTHER_FORMS(mrb_bool, mrb_class_defined)

MRB_API struct RClass *mrb_define_class_under(mrb_state *mrb, struct RClass *outer, const char *name,
                                              struct RClass *super) {
  return mrb_define_class_under_id(mrb, outer, mrb_intern_cstr(mrb, name), super);
}

MRB_API struct RClass *mrb_define_class_id(mrb_state *mrb, mrb_sym name, struct RClass *super) {
  return mrb_define_class_under_id(mrb, mrb->object_class, name, super);
}

MRB_API struct RClass *mrb_define_class(mrb_state *mrb, const char *name, struct RClass *super) {
  return mrb_define_class_under(mrb, mrb->object_class, name, super);
}
