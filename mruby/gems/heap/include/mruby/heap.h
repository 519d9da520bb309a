// Inline allocation, write barriers, and what the collector asks of the types it does not know.
#ifndef MRUBY_HEAP_H
#define MRUBY_HEAP_H

#include <mruby.h>
#include <mruby/array.h>

MRB_BEGIN_DECL

#define MRB_HEAP_INLINE static inline __attribute__((always_inline))

// The bits of an object's `gc` byte. All are clear in an object outside the heap.
enum {
  MRB_GC_YOUNG = 1,         // never marked
  MRB_GC_EVEN = 2,          // marked in or since an even-numbered full collection
  MRB_GC_ODD = 4,           // or an odd-numbered one
  MRB_GC_WATCHED = 8,       // traced already, so the collector must hear of new references
  MRB_GC_UNBARRIERED = 16,  // traced again by every collection
  MRB_GC_PINNED = 32,       // its address is known outside the heap
  MRB_GC_SIDE_IVARS = 64,   // has instance variables, though its type has no room for them
  MRB_GC_RESHAPED = 128,    // re-embedded or moved, so its next chance of either is passed over
};

// Slot sizes.

#define MRB_SLOT_MIN 48
#define MRB_SLOT_EMBED_MAX 640  // for Arrays and Strings
#define MRB_SLOT_MAX 2048

MRB_HEAP_INLINE unsigned mrb_size_class(size_t bytes) {
  return (unsigned)(bytes <= 48    ? 0
                    : bytes <= 128 ? (bytes - 33) / 16
                    : bytes <= 256 ? (bytes - 129) / 32 + 6
                    : bytes <= 640 ? (bytes - 257) / 64 + 10
                                   : (bytes - 641) / 352 + 16);
}

MRB_HEAP_INLINE size_t mrb_size_class_bytes(unsigned size_class) {
  return size_class < 6    ? 48 + 16 * size_class
         : size_class < 10 ? 128 + 32 * (size_class - 5)
         : size_class < 16 ? 256 + 64 * (size_class - 9)
                           : 640 + 352 * (size_class - 15);
}

// The size of the slot that a request for `bytes` gets.
MRB_HEAP_INLINE size_t mrb_slot_round(size_t bytes) {
  return bytes <= 48    ? 48
         : bytes <= 128 ? (bytes + 15) & ~(size_t)15
         : bytes <= 256 ? (bytes + 31) & ~(size_t)31
         : bytes <= 640 ? (bytes + 63) & ~(size_t)63
                        : mrb_size_class_bytes(mrb_size_class(bytes));
}

#define MRB_PAGE_BYTES ((uintptr_t)1 << 15)

// The size of a heap object's slot, which is the first field of its page.
MRB_HEAP_INLINE size_t mrb_slot_size(const void *object) {
  return *(const uint32_t *)((uintptr_t)object & ~(MRB_PAGE_BYTES - 1));
}

// Allocation.

// Starts a new run of the size class, collecting if it is time to, and returns its first slot.
MRB_API char *mrb_heap_refill(mrb_state *mrb, unsigned size_class);

// Allocates up to MRB_SLOT_MAX bytes and writes only the header. The caller fills in the rest
// before it next allocates. The object is not put in the arena, and it dies unnoticed unless
// mrb_gc_needs_free is called.
MRB_HEAP_INLINE void *mrb_heap_alloc(mrb_state *mrb, size_t bytes, enum mrb_vtype tt, struct RClass *c,
                                     uint16_t flags, uint32_t aux) {
  unsigned size_class = mrb_size_class(bytes);
  struct mrb_slot_run *run = &mrb->gc.runs[size_class];
  char *slot = run->next;
  if (__builtin_expect(slot == run->end, 0)) slot = mrb_heap_refill(mrb, size_class);
  run->next = slot + mrb_slot_round(bytes);
  uint64_t word = (uint64_t)tt | MRB_GC_YOUNG << 8 | (uint64_t)flags << 16 | (uint64_t)aux << 32;
  __builtin_memcpy(slot, &c, sizeof(struct RClass *));
  __builtin_memcpy(slot + sizeof(struct RClass *), &word, sizeof word);
  return slot;
}

// Has the object's type free what it holds when it dies. mrb_obj_alloc and mrb_obj_alloc_sized
// do this themselves.
MRB_API void mrb_gc_needs_free(void *object);

// mrb_obj_alloc with a size: zeroed, and in the arena.
MRB_API struct RBasic *mrb_obj_alloc_sized(mrb_state *mrb, enum mrb_vtype tt, struct RClass *c, size_t bytes);

// mrb_gc_protect for an object known to be in the heap.
MRB_HEAP_INLINE void mrb_gc_arena_push(mrb_state *mrb, void *object) {
  if (__builtin_expect(mrb->gc.arena_idx < mrb->gc.arena_capa, 1)) {
    mrb->gc.arena[mrb->gc.arena_idx++] = (struct RBasic *)object;
  } else {
    mrb_gc_protect(mrb, mrb_obj_value(object));
  }
}

// An Array or Struct with room in its slot for `capa` <= MRB_ARY_EMBED_LEN_MAX elements. The
// caller writes the first `len` to ARY_EMBED_PTR before it next allocates.
MRB_HEAP_INLINE struct RArray *mrb_heap_array(mrb_state *mrb, enum mrb_vtype tt, struct RClass *c,
                                              size_t capa, mrb_int len) {
  size_t bytes = offsetof(struct RArray, as) + capa * sizeof(mrb_value);
  size_t room = (mrb_slot_round(bytes) - offsetof(struct RArray, as)) / sizeof(mrb_value);
  struct RArray *a = (struct RArray *)mrb_heap_alloc(mrb, bytes, tt, c, 0, (uint32_t)room);
  a->len = len;
  a->ptr = ARY_EMBED_PTR(a);
  return a;
}

// mrb_float_value without the arena.
MRB_API mrb_value mrb_heap_boxed_float(mrb_state *mrb, mrb_float f);
MRB_HEAP_INLINE mrb_value mrb_heap_float(mrb_state *mrb, mrb_float f) {
  mrb_value v;
  return mrb_flonum_encode(f, &v) ? v : mrb_heap_boxed_float(mrb, f);
}

// What one place in a program has learnt of how long its Arrays or Strings become. It starts
// zeroed, belongs to one mrb_state, and keeps nothing alive.
typedef struct mrb_alloc_site {
  const void *last;
  uint32_t epoch;
  uint32_t estimate;
} mrb_alloc_site;

// An empty Array, or a String that starts as static text with a NUL after it, in a slot of the
// size that the site's objects have tended to need. Neither is put in the arena.
MRB_API struct RArray *mrb_heap_array_at(mrb_state *mrb, mrb_alloc_site *site);
MRB_API struct RString *mrb_heap_string_at(mrb_state *mrb, mrb_alloc_site *site, const char *text,
                                           mrb_int len);

// Write barriers. An object needs none between its allocation and the next one.

MRB_API void mrb_gc_remember(mrb_state *mrb, struct RBasic *parent, struct RBasic *child);

// Goes with each store of `child` into `parent`, with no allocation between the two.
MRB_HEAP_INLINE void mrb_gc_barrier(mrb_state *mrb, void *parent, mrb_value child) {
  if (__builtin_expect(((struct RBasic *)parent)->gc & MRB_GC_WATCHED, 0) && !mrb_immediate_p(child)) {
    mrb_gc_remember(mrb, (struct RBasic *)parent, mrb_basic_ptr(child));
  }
}

// Covers any number of stores into `parent` until the next allocation.
MRB_HEAP_INLINE void mrb_gc_barrier_all(mrb_state *mrb, void *parent) {
  if (__builtin_expect(((struct RBasic *)parent)->gc & MRB_GC_WATCHED, 0)) {
    mrb_write_barrier(mrb, (struct RBasic *)parent);
  }
}

// Between these two calls a heap object of one of the VM's types may be written without barriers.
MRB_HEAP_INLINE void mrb_gc_unbarriered_begin(mrb_state *mrb, void *object) {
  ((struct RBasic *)object)->gc |= MRB_GC_UNBARRIERED;
  mrb_gc_barrier_all(mrb, object);
}

MRB_HEAP_INLINE void mrb_gc_unbarriered_end(void *object) {
  ((struct RBasic *)object)->gc &= (uint8_t)~MRB_GC_UNBARRIERED;
}

// Marking. mrb_gc_mark keeps an object where it is.

// Marks what the words in [from, to) may point at or into.
MRB_API void mrb_gc_scan_range(mrb_state *mrb, const void *from, const void *to);

// Marks a value that the collector may move, in which case it rewrites `slot`.
MRB_API void mrb_gc_mark_slot(mrb_state *mrb, mrb_value *slot);

// Keeps an object at its address for life.
MRB_HEAP_INLINE void mrb_gc_pin(struct RBasic *object) {
  if (object->gc) object->gc |= MRB_GC_PINNED;
}

// Keeps an object alive up to here. A pointer to its malloced buffer alone does not.
MRB_HEAP_INLINE void mrb_gc_keep(const void *object) { __asm__ volatile("" : : "g"(object) : "memory"); }

// The high end of the calling thread's own stack.
MRB_API const void *mrb_gc_thread_stack_base(void);

// What the collector may do to Arrays and Strings. It does neither until told, because C code
// written for stock mruby may keep their addresses where the collector cannot see.
enum { MRB_GC_REEMBED = 1, MRB_GC_MOVE = 2 };
MRB_API void mrb_gc_allow(mrb_state *mrb, unsigned permissions);

// As `GC.stress=`.
MRB_API void mrb_gc_stress(mrb_state *mrb, mrb_bool stress);

typedef struct {
  const mrb_value *first;
  size_t count;
} mrb_words;

// The keys and values of a Hash whose slot holds them, if they are all that it refers to; else NULL. With
// `pinning`, no key may be an object.
struct RHash;
mrb_words mrb_hash_few_entries(struct RHash *hash, mrb_bool pinning);

// The VM's part. The collector itself marks every object's class and instance variables, the
// arena, the globals, the classes and objects named in mrb_state, the registers, and the running
// native stack up to mrb->gc.stack_base.

void mrb_vm_mark_roots(mrb_state *mrb);
// For a Proc, environment, Fiber, break, method, exception, and every kind of class.
void mrb_vm_mark_object(mrb_state *mrb, struct RBasic *object);
void mrb_vm_free_object(mrb_state *mrb, struct RBasic *object);
// A constant of this name was set or removed.
void mrb_vm_constant_changed(mrb_state *mrb, mrb_sym name);

MRB_END_DECL

#endif
