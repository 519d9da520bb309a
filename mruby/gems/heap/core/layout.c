// Which slot the instances of a class use for each instance variable.
#include "collector.h"

enum {
  // A class whose instances each use different names must not make all of them huge.
  LEARNT_SLOTS_MAX = (MRB_SLOT_EMBED_MAX - sizeof(struct RObject)) / sizeof(mrb_value),
  // Nothing is known yet of a class's first instance, which is often its only one.
  FIRST_INSTANCE_SLOTS = 29,
};

static int find_slot(const mrb_layout *layout, mrb_sym name) {
  const mrb_value *entry = mrb_iv_table_find(&layout->names, name);
  return entry ? (int)(entry - layout->names.values) : -1;
}

static void add_name(mrb_state *mrb, mrb_layout *layout, mrb_sym name) {
  mrb_iv_table_put(mrb, &layout->names, name, mrb_nil_value());
  layout->next_slots = 0;
}

static void start_layout(mrb_state *mrb, struct RClass *c, const mrb_layout *model) {
  mrb_layout *layout = c->layout = mrb_calloc(mrb, 1, sizeof *layout);
  for (; model && layout->guaranteed < model->guaranteed; layout->guaranteed++) {
    add_name(mrb, layout, model->names.keys[layout->guaranteed]);
  }
}

// The layout of the nearest real class, or NULL if its instances have no slots.
static mrb_layout *layout_of(mrb_state *mrb, struct RClass *c) {
  while (c && (c->tt == MRB_TT_SCLASS || c->tt == MRB_TT_ICLASS)) c = c->super;
  if (!c || c->tt != MRB_TT_CLASS) return NULL;
  if (MRB_INSTANCE_TT(c) != MRB_TT_OBJECT && MRB_INSTANCE_TT(c) != MRB_TT_FALSE) return NULL;
  if (UNLIKELY(!c->layout)) {
    mrb_layout *inherited = layout_of(mrb, c->super);
    if (inherited) inherited->sealed = TRUE;
    start_layout(mrb, c, inherited);
  }
  return c->layout;
}

void mrb_class_free_layout(mrb_state *mrb, struct RClass *c) {
  if (!c->layout) return;
  mrb_free(mrb, c->layout->names.values);
  mrb_free(mrb, c->layout);
  c->layout = NULL;
}

MRB_API void mrb_class_copy_layout(mrb_state *mrb, struct RClass *copy, struct RClass *original) {
  if (copy->tt == MRB_TT_CLASS && !copy->layout && original->layout)
    start_layout(mrb, copy, original->layout);
}

MRB_API void mrb_class_declare_ivars(mrb_state *mrb, struct RClass *c, const mrb_sym *names, size_t count) {
  mrb_layout *layout = c->tt == MRB_TT_CLASS ? layout_of(mrb, c) : NULL;
  if (!layout || layout->sealed) return;
  for (size_t i = 0; i < count && layout->names.used < MRB_IVAR_SLOTS_MAX; i++)
    add_name(mrb, layout, names[i]);
  layout->guaranteed = layout->names.used;
}

MRB_API int mrb_class_ivar_lookup(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  const mrb_layout *layout = layout_of(mrb, c);
  return layout ? find_slot(layout, name) : -1;
}

MRB_API int mrb_class_ivar_slot(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  int slot = mrb_class_ivar_lookup(mrb, c, name);
  return slot >= 0 && (uint32_t)slot < layout_of(mrb, c)->guaranteed ? slot : -1;
}

int mrb_class_learn_ivar(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_layout *layout = layout_of(mrb, c);
  if (!layout) return -1;
  int slot = find_slot(layout, name);
  if (slot >= 0 || layout->names.used >= LEARNT_SLOTS_MAX) return slot;
  add_name(mrb, layout, name);
  return (int)layout->names.used - 1;
}

mrb_sym mrb_class_slot_name(mrb_state *mrb, struct RClass *c, unsigned slot) {
  return layout_of(mrb, c)->names.keys[slot];
}

MRB_API size_t mrb_class_instance_slots(mrb_state *mrb, struct RClass *c) {
  mrb_layout *layout = layout_of(mrb, c);
  if (!layout) return 0;
  layout->sealed = TRUE;
  return layout->names.used;
}

// The same, with room for names that may be learnt later.
size_t mrb_class_next_instance_slots(mrb_state *mrb, struct RClass *c) {
  mrb_layout *layout = layout_of(mrb, c);
  if (!layout) return 0;
  mrb_bool unknown = !layout->instantiated && !layout->names.used;
  layout->sealed = layout->instantiated = TRUE;
  if (unknown) return FIRST_INSTANCE_SLOTS;
  size_t bytes = sizeof(struct RObject) + layout->names.used * sizeof(mrb_value);
  return layout->next_slots = (mrb_slot_round(bytes) - sizeof(struct RObject)) / sizeof(mrb_value);
}
