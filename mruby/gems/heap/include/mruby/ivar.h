// Instance variable slots, tables keyed by Symbol, and the cells of global variables.
#ifndef MRUBY_IVAR_H
#define MRUBY_IVAR_H

#include <mruby.h>
#include <mruby/class.h>
#include <mruby/heap.h>
#include <mruby/variable.h>

MRB_BEGIN_DECL

// A table from Symbol to value that keeps the order of insertion. A class's `iv` holds its
// constants, class variables and instance variables. Functions that only read accept NULL.
typedef struct iv_tbl {
  mrb_value *values;
  mrb_sym *keys;  // 0 where an entry was removed
  uint32_t used, capacity;
} iv_tbl;

MRB_API iv_tbl *mrb_iv_table_new(mrb_state *mrb);
MRB_API void mrb_iv_table_free(mrb_state *mrb, iv_tbl *table);
// The value's address, good until the next insertion, or NULL.
MRB_API mrb_value *mrb_iv_table_find(const iv_tbl *table, mrb_sym key);
// The write barrier is the caller's.
MRB_API void mrb_iv_table_put(mrb_state *mrb, iv_tbl *table, mrb_sym key, mrb_value value);
// The value that was removed, or undef.
MRB_API mrb_value mrb_iv_table_remove(iv_tbl *table, mrb_sym key);
MRB_API void mrb_iv_table_each(mrb_state *mrb, const iv_tbl *table, mrb_iv_foreach_func *visit, void *data);

// Slots. Only an MRB_TT_OBJECT has them.

#define MRB_IVAR_SLOTS_MAX 250

// Gives the names slots in every instance of `c` and its subclasses, after those that it
// inherits. It does nothing once an instance of either exists, or a subclass's slots are known.
MRB_API void mrb_class_declare_ivars(mrb_state *mrb, struct RClass *c, const mrb_sym *names, size_t count);

// The slot that every instance of `c` and its subclasses has for `name`, or -1.
MRB_API int mrb_class_ivar_slot(mrb_state *mrb, struct RClass *c, mrb_sym name);

// The slot that instances of exactly `c` use for `name`, or -1 if there is none yet. A slot never
// changes, so it may be cached by class, but an object has it only if slot < slot_count.
// mrb_obj_iv_get and mrb_obj_iv_set serve the other cases, and the latter teaches `c` new names.
MRB_API int mrb_class_ivar_lookup(mrb_state *mrb, struct RClass *c, mrb_sym name);

// The number of slots to give a new instance. It counts as making one, and may grow later.
MRB_API size_t mrb_class_instance_slots(mrb_state *mrb, struct RClass *c);

// Gives a class that has no instances the slots of the class that it is a copy of.
MRB_API void mrb_class_copy_layout(mrb_state *mrb, struct RClass *copy, struct RClass *original);

// A new instance, not in the arena. `slot_count` is no less than some earlier answer of
// mrb_class_instance_slots.
MRB_HEAP_INLINE struct RObject *mrb_heap_object(mrb_state *mrb, struct RClass *c, size_t slot_count) {
  struct RObject *o =
      (struct RObject *)mrb_heap_alloc(mrb, sizeof(struct RObject) + slot_count * sizeof(mrb_value),
                                       MRB_TT_OBJECT, c, 0, (uint32_t)slot_count << 16);
  o->iv = NULL;
  for (size_t i = 0; i < slot_count; i++) o->slots[i] = mrb_undef_value();
  return o;
}

// An object's `order` below 256 says that slots 0 to order - 1 were assigned in that order, and
// no others. This records any other first assignment. It allocates no object.
MRB_API void mrb_obj_note_order(mrb_state *mrb, struct RObject *o, unsigned slot);

// Compiled code has seen that the slots hold what it expects of them (runtime/promise.h). Whatever
// may change the sort of value in a slot must clear this.
#define MRB_FL_OBJ_SETTLED 1

MRB_HEAP_INLINE mrb_bool mrb_same_sort_p(mrb_value a, mrb_value b) {
  if (!mrb_immediate_p(a)) return !mrb_immediate_p(b) && mrb_basic_ptr(a)->c == mrb_basic_ptr(b)->c;
  if (mrb_fixnum_p(a)) return mrb_fixnum_p(b);
  return a.w == b.w || (!mrb_nil_p(a) && !mrb_undef_p(a));
}

// Assigns a slot of an object that is not frozen.
MRB_HEAP_INLINE void mrb_obj_slot_set(mrb_state *mrb, struct RObject *o, unsigned slot, mrb_value value) {
  if ((o->flags & MRB_FL_OBJ_SETTLED) && !mrb_same_sort_p(o->slots[slot], value)) {
    o->flags &= (uint16_t)~MRB_FL_OBJ_SETTLED;
  }
  if (mrb_undef_p(o->slots[slot])) {
    if (__builtin_expect(o->order == slot, 1)) {
      o->order = (uint16_t)(slot + 1);
    } else {
      mrb_obj_note_order(mrb, o, slot);
    }
  }
  o->slots[slot] = value;
  mrb_gc_barrier(mrb, o, value);
}

// Global variables.

// The variable's address for the life of the state. It holds nil until assigned.
MRB_API mrb_value *mrb_gv_cell(mrb_state *mrb, mrb_sym name);

// Assigns a cell, with no need of a barrier. The word after it records that this happened.
MRB_HEAP_INLINE void mrb_gv_cell_set(mrb_value *cell, mrb_value value) {
  cell[0] = value;
  cell[1] = mrb_true_value();
}

MRB_API mrb_bool mrb_gv_defined(mrb_state *mrb, mrb_sym name);

MRB_END_DECL

#endif
