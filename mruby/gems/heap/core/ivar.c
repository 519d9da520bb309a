// Instance variables of every type of object.
//
// A plain object's `order` is one of three things. Below ORDER_TRIE, the number of slots assigned
// in their own order. From there, a node of the state's trie, whose key is the previous order and
// the slot assigned next. Or ORDER_IN_TABLE: the object's table lists every name, with undef in
// place of the values that are in slots.
#include <string.h>

#include "collector.h"

#include <mruby/hash.h>
#include <mruby/string.h>
// Last, as it declares more for each header above.
#include <mruby/internal.h>

enum { ORDER_TRIE = 256, ORDER_IN_TABLE = UINT16_MAX };

// Where the type keeps its table, or NULL if it has no room for one.
static iv_tbl **table_field(struct RBasic *object) {
  switch (object->tt) {
    case MRB_TT_OBJECT:
    case MRB_TT_CLASS:
    case MRB_TT_MODULE:
    case MRB_TT_SCLASS:
    case MRB_TT_ICLASS:
    case MRB_TT_CDATA:
    case MRB_TT_EXCEPTION:
      return &((struct RObject *)object)->iv;
    case MRB_TT_HASH:
      return &((struct RHash *)object)->iv;
    default:
      return NULL;
  }
}

static iv_tbl **side_entry(struct RBasic *object) {
  return &page_of(object)->side_ivars[slot_index(page_of(object), object)];
}

iv_tbl *mrb_obj_iv_table(struct RBasic *object) {
  if (object->gc & MRB_GC_SIDE_IVARS) return *side_entry(object);
  iv_tbl **field = table_field(object);
  return field ? *field : NULL;
}

static iv_tbl *ensure_table(mrb_state *mrb, struct RBasic *object) {
  iv_tbl *table = mrb_obj_iv_table(object);
  if (table) return table;
  iv_tbl **field = table_field(object);
  heap_page *page = page_of(object);
  if (!field && !page->side_ivars) page->side_ivars = mrb_calloc(mrb, page->slot_count, sizeof(iv_tbl *));
  table = mrb_iv_table_new(mrb);
  if (!field) {
    field = side_entry(object);
    object->gc |= MRB_GC_SIDE_IVARS;
  }
  mrb_gc_needs_free(object);
  return *field = table;
}

// Lists the assigned slots, earliest first, and returns their number.
static unsigned assigned_slots(mrb_state *mrb, unsigned order, uint8_t slots[ORDER_TRIE]) {
  if (order < ORDER_TRIE) {
    for (unsigned i = 0; i < order; i++) slots[i] = i;
    return order;
  }
  mrb_sym key = mrb->gc.heap->orders->keys[order - ORDER_TRIE] - 1;
  unsigned count = assigned_slots(mrb, key >> 8, slots);
  slots[count] = key & 0xff;
  return count + 1;
}

static void keep_order_in_table(mrb_state *mrb, struct RObject *o) {
  if (o->order == ORDER_IN_TABLE) return;
  iv_tbl *table = ensure_table(mrb, (struct RBasic *)o);
  uint8_t slots[ORDER_TRIE];
  for (unsigned i = 0, count = assigned_slots(mrb, o->order, slots); i < count; i++) {
    mrb_iv_table_put(mrb, table, mrb_class_slot_name(mrb, o->c, slots[i]), mrb_undef_value());
  }
  o->order = ORDER_IN_TABLE;
}

MRB_API void mrb_obj_note_order(mrb_state *mrb, struct RObject *o, unsigned slot) {
  mrb_heap *heap = mrb->gc.heap;
  if (o->order != ORDER_IN_TABLE) {
    mrb_sym key = ((mrb_sym)o->order << 8 | slot) + 1;
    const mrb_value *node = mrb_iv_table_find(heap->orders, key);
    if (LIKELY(node)) {
      o->order = ORDER_TRIE + (node - heap->orders->values);
      return;
    }
    if (!heap->orders) heap->orders = mrb_iv_table_new(mrb);
    if (ORDER_TRIE + heap->orders->used < ORDER_IN_TABLE) {
      mrb_iv_table_put(mrb, heap->orders, key, mrb_nil_value());
      o->order = ORDER_TRIE + heap->orders->used - 1;
      return;
    }
    keep_order_in_table(mrb, o);
  }
  mrb_iv_table_put(mrb, o->iv, mrb_class_slot_name(mrb, o->c, slot), mrb_undef_value());
}

static mrb_value *find_slot(mrb_state *mrb, struct RObject *o, mrb_sym name) {
  if (o->tt != MRB_TT_OBJECT) return NULL;
  int slot = mrb_class_ivar_lookup(mrb, o->c, name);
  return slot >= 0 && slot < o->slot_count ? &o->slots[slot] : NULL;
}

// The variable's value, or undef.
static mrb_value lookup(mrb_state *mrb, struct RObject *o, mrb_sym name) {
  const mrb_value *value = find_slot(mrb, o, name);
  if (!value) value = mrb_iv_table_find(mrb_obj_iv_table((struct RBasic *)o), name);
  return value ? *value : mrb_undef_value();
}

static int store(mrb_state *mrb, mrb_sym name, mrb_value value, void *object) {
  struct RObject *o = object;
  if (o->tt == MRB_TT_OBJECT) {
    int slot = mrb_class_learn_ivar(mrb, o->c, name);
    if (slot >= 0 && slot < o->slot_count) {
      mrb_obj_slot_set(mrb, o, slot, value);
      return 0;
    }
    keep_order_in_table(mrb, o);
  }
  mrb_iv_table_put(mrb, ensure_table(mrb, object), name, value);
  mrb_gc_barrier(mrb, o, value);
  return 0;
}

MRB_API mrb_value mrb_obj_iv_get(mrb_state *mrb, struct RObject *o, mrb_sym name) {
  mrb_value value = lookup(mrb, o, name);
  return mrb_undef_p(value) ? mrb_nil_value() : value;
}

MRB_API mrb_value mrb_iv_get(mrb_state *mrb, mrb_value self, mrb_sym name) {
  return mrb_immediate_p(self) ? mrb_nil_value() : mrb_obj_iv_get(mrb, mrb_obj_ptr(self), name);
}

MRB_API mrb_value mrb_attr_get(mrb_state *mrb, mrb_value self, mrb_sym name) {
  return mrb_iv_get(mrb, self, name);
}

MRB_API mrb_bool mrb_obj_iv_defined(mrb_state *mrb, struct RObject *o, mrb_sym name) {
  return !mrb_undef_p(lookup(mrb, o, name));
}

MRB_API mrb_bool mrb_iv_defined(mrb_state *mrb, mrb_value self, mrb_sym name) {
  return !mrb_immediate_p(self) && mrb_obj_iv_defined(mrb, mrb_obj_ptr(self), name);
}

static mrb_bool constant_p(mrb_state *mrb, const struct RObject *owner, mrb_sym name) {
  if (owner->tt != MRB_TT_CLASS && owner->tt != MRB_TT_MODULE && owner->tt != MRB_TT_SCLASS) return FALSE;
  char first = mrb_sym_name_len(mrb, name, NULL)[0];
  return ISUPPER(first) || !ISASCII(first);
}

void mrb_obj_iv_set_force(mrb_state *mrb, struct RObject *o, mrb_sym name, mrb_value value) {
  store(mrb, name, value, o);
  if (!constant_p(mrb, o, name)) return;
  if (mrb_class_p(value) || mrb_module_p(value))
    mrb_class_name_class(mrb, (struct RClass *)o, mrb_class_ptr(value), name);
  mrb_vm_constant_changed(mrb, name);
}

MRB_API void mrb_obj_iv_set(mrb_state *mrb, struct RObject *o, mrb_sym name, mrb_value value) {
  mrb_check_frozen(mrb, o);
  mrb_obj_iv_set_force(mrb, o, name, value);
}

static struct RObject *writable_object(mrb_state *mrb, mrb_value self) {
  if (mrb_immediate_p(self)) mrb_raisef(mrb, E_FROZEN_ERROR, "can't modify frozen %t: %!v", self, self);
  mrb_check_frozen(mrb, mrb_obj_ptr(self));
  return mrb_obj_ptr(self);
}

MRB_API void mrb_iv_set(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_value value) {
  mrb_obj_iv_set_force(mrb, writable_object(mrb, self), name, value);
}

MRB_API mrb_value mrb_iv_remove(mrb_state *mrb, mrb_value self, mrb_sym name) {
  struct RObject *o = writable_object(mrb, self);
  mrb_value value = lookup(mrb, o, name);
  if (mrb_undef_p(value)) return value;
  mrb_value *slot = find_slot(mrb, o, name);
  if (slot) {
    keep_order_in_table(mrb, o);
    *slot = mrb_undef_value();
    o->flags &= ~MRB_FL_OBJ_SETTLED;
  }
  mrb_iv_table_remove(mrb_obj_iv_table((struct RBasic *)o), name);
  if (constant_p(mrb, o, name)) mrb_vm_constant_changed(mrb, name);
  return value;
}

MRB_API void mrb_iv_foreach(mrb_state *mrb, mrb_value self, mrb_iv_foreach_func *visit, void *data) {
  if (mrb_immediate_p(self)) return;
  struct RObject *o = mrb_obj_ptr(self);
  if (o->tt != MRB_TT_OBJECT) {
    mrb_iv_table_each(mrb, mrb_obj_iv_table((struct RBasic *)o), visit, data);
    mrb_gc_keep(o);
  } else if (o->order == ORDER_IN_TABLE) {
    for (uint32_t i = 0; i < o->iv->used; i++) {
      mrb_sym name = o->iv->keys[i];
      if (name && visit(mrb, name, lookup(mrb, o, name), data)) return;
    }
  } else {
    uint8_t slots[ORDER_TRIE];
    for (unsigned i = 0, count = assigned_slots(mrb, o->order, slots); i < count; i++) {
      mrb_value value = o->slots[slots[i]];
      if (!mrb_undef_p(value) && visit(mrb, mrb_class_slot_name(mrb, o->c, slots[i]), value, data)) return;
    }
  }
}

// Copies slot for slot between two objects whose classes agree, if the first has none assigned.
static mrb_bool copy_slots(mrb_state *mrb, struct RObject *to, const struct RObject *from) {
  if (to->tt != MRB_TT_OBJECT || from->tt != MRB_TT_OBJECT || to->c != from->c) return FALSE;
  if (to->order != 0 || from->order == ORDER_IN_TABLE || to->slot_count < from->slot_count) return FALSE;
  memcpy(to->slots, from->slots, from->slot_count * sizeof(mrb_value));
  to->order = from->order;
  mrb_gc_barrier_all(mrb, to);
  return TRUE;
}

MRB_API void mrb_iv_copy(mrb_state *mrb, mrb_value destination, mrb_value source) {
  struct RObject *to = mrb_obj_ptr(destination);
  if (to->tt == MRB_TT_OBJECT) to->flags &= ~MRB_FL_OBJ_SETTLED;
  if (to == mrb_obj_ptr(source) || copy_slots(mrb, to, mrb_obj_ptr(source))) return;
  iv_tbl *table = mrb_obj_iv_table((struct RBasic *)to);
  if (table) {  // Emptied in place, as the classes that include a module share its table.
    mrb_free(mrb, table->values);
    *table = (iv_tbl){0};
  }
  if (to->tt == MRB_TT_OBJECT) {
    for (unsigned i = 0; i < to->slot_count; i++) to->slots[i] = mrb_undef_value();
    to->order = 0;
  }
  mrb_iv_foreach(mrb, source, store, to);
}

size_t mrb_obj_iv_tbl_memsize(mrb_value self) {
  return mrb_iv_table_bytes(mrb_obj_iv_table(mrb_basic_ptr(self)));
}

mrb_bool mrb_ident_p(const char *text, mrb_int len) {
  for (const char *end = text + len; text < end; text++) {
    if (ISASCII(*text) && !ISALNUM(*text) && *text != '_') return FALSE;
  }
  return TRUE;
}

MRB_API mrb_bool mrb_iv_name_sym_p(mrb_state *mrb, mrb_sym name) {
  mrb_int len;
  const char *text = mrb_sym_name_len(mrb, name, &len);
  return len > 1 && text[0] == '@' && !ISDIGIT(text[1]) && mrb_ident_p(text + 1, len - 1);
}

MRB_API void mrb_iv_name_sym_check(mrb_state *mrb, mrb_sym name) {
  if (!mrb_iv_name_sym_p(mrb, name)) {
    mrb_name_error(mrb, name, "'%n' is not allowed as an instance variable name", name);
  }
}

// C code hides a variable by giving it a name that Ruby cannot write.
static int list_visible(mrb_state *mrb, mrb_sym name, mrb_value value, void *names) {
  if (mrb_iv_name_sym_p(mrb, name)) mrb_ary_push(mrb, mrb_obj_value(names), mrb_symbol_value(name));
  return 0;
}

mrb_value mrb_obj_instance_variables(mrb_state *mrb, mrb_value self) {
  mrb_value names = mrb_ary_new(mrb);
  mrb_iv_foreach(mrb, self, list_visible, mrb_ptr(names));
  return names;
}
