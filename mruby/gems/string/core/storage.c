// Where a String's bytes live: in its slot, in its own buffer, in a shared buffer or in static memory.
// Only a tail is ever shared, so the bytes are always followed by a NUL.
// The header's `aux` counts the bytes, that NUL included, that may be written without any check: none
// in a frozen or borrowing String.
#include <mruby/heap.h>

#include "text.h"

#define HEADER_SIZE ((mrb_int)offsetof(struct RString, as))
#define EMBED_MAX (MRB_SLOT_EMBED_MAX - HEADER_SIZE - 1)
#define LENGTH_MAX (MRB_INT_MAX - 1)

mrb_static_assert(offsetof(struct RString, len) + 16 == HEADER_SIZE);

struct mrb_shared_string {
  mrb_int references;
  mrb_int capacity;
  char *bytes;
};

static inline mrb_int embed_capacity(const struct RString *s) { return mrb_slot_size(s) - HEADER_SIZE - 1; }

static inline void set_type(struct RString *s, uint32_t type) {
  s->flags = (s->flags & ~MRB_STR_TYPE_MASK) | type;
  s->aux = type == MRB_STR_EMBED && !mrb_frozen_p(s) ? embed_capacity(s) + 1 : 0;
}

static inline void set_buffer(struct RString *s, char *bytes, mrb_int capacity) {
  set_type(s, 0);
  s->ptr = bytes;
  s->as.heap.aux.capa = capacity;
  if (!mrb_frozen_p(s)) s->aux = capacity < UINT32_MAX ? capacity + 1 : UINT32_MAX;
}

mrb_noreturn void mrb_str_too_long(mrb_state *mrb) {
  mrb_raise(mrb, E_ARGUMENT_ERROR, "string size too big");
}

static void check_length(mrb_state *mrb, mrb_int len) {
  if (len < 0 || len > LENGTH_MAX) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative string size (or size too big)");
}

static inline struct RString *new_static(mrb_state *mrb, const char *p, mrb_int len, uint32_t flags) {
  struct RString *s =
      mrb_heap_alloc(mrb, sizeof *s, MRB_TT_STRING, mrb->string_class, MRB_STR_NOFREE | flags, 0);
  s->len = len;
  s->ptr = (char *)p;
  mrb_gc_arena_push(mrb, s);
  return s;
}

static __attribute__((noinline)) struct RString *new_with_buffer(mrb_state *mrb, mrb_int len,
                                                                 uint32_t flags) {
  check_length(mrb, len);
  struct RString *s = new_static(mrb, "", 0, flags);
  mrb_gc_needs_free(s);
  set_buffer(s, mrb_malloc(mrb, len + 1), len);
  return s;
}

static __attribute__((noinline)) mrb_value allocate_slowly(mrb_state *mrb, mrb_int len, uint32_t flags) {
  if ((uint64_t)len > EMBED_MAX) {
    struct RString *s = new_with_buffer(mrb, len, flags);
    return str_finish(mrb_obj_value(s), s->ptr + len);
  }
  struct RString *s = mrb_str_in_slot(mrb, HEADER_SIZE + len + 1, len, flags);
  mrb_gc_arena_push(mrb, s);
  return mrb_obj_value(s);
}

static inline __attribute__((always_inline)) struct RString *take_slot(mrb_state *mrb, size_t size,
                                                                       mrb_int len, uint32_t flags) {
  const struct mrb_slot_run *run = &mrb->gc.runs[mrb_size_class(size)];
  if (__builtin_expect(run->next == run->end || mrb->gc.arena_idx >= mrb->gc.arena_capa, 0)) return NULL;
  struct RString *s = mrb_str_in_slot(mrb, size, len, flags);
  mrb->gc.arena[mrb->gc.arena_idx++] = (struct RBasic *)s;
  return s;
}

// A short String if one can be had without a call, so that the caller need save no registers. Else NULL.
static inline __attribute__((always_inline)) struct RString *try_short(mrb_state *mrb, mrb_int len,
                                                                       uint32_t flags) {
  if ((uint64_t)len < MRB_SLOT_MIN - HEADER_SIZE) return take_slot(mrb, MRB_SLOT_MIN, len, flags);
  return (uint64_t)len < MRB_SHORT_TEXT ? take_slot(mrb, HEADER_SIZE + MRB_SHORT_TEXT, len, flags) : NULL;
}

__attribute__((noinline)) mrb_value mrb_str_alloc(mrb_state *mrb, mrb_int len, uint32_t flags) {
  struct RString *s = try_short(mrb, len, flags);
  return s ? mrb_obj_value(s) : allocate_slowly(mrb, len, flags);
}

MRB_API mrb_value mrb_str_new(mrb_state *mrb, const char *p, mrb_int len) {
  mrb_value str = mrb_str_alloc(mrb, len, 0);
  if (p) copy_bytes(RSTRING_PTR(str), p, len);
  return str;
}

MRB_API mrb_value mrb_str_new_cstr(mrb_state *mrb, const char *p) {
  return mrb_str_new(mrb, p, p ? strlen(p) : 0);
}

MRB_API mrb_value mrb_str_new_capa(mrb_state *mrb, mrb_int capa) {
  return str_buffer(mrb, capa, MRB_ENC_UTF8);
}

MRB_API mrb_value mrb_str_new_static(mrb_state *mrb, const char *p, mrb_int len) {
  return mrb_obj_value(new_static(mrb, len ? p : "", len, 0));
}

// Frees what the String holds outside its slot, and leaves it pointing there.
static void release(mrb_state *mrb, struct RString *s) {
  if (!RSTR_OWNS_MEMORY_P(s)) return;
  if (s->flags & MRB_STR_HAS_CURSOR) mrb_free(mrb, s->as.heap.cursor);
  s->flags &= ~(MRB_STR_HAS_CURSOR | MRB_STR_CURSOR_VALID);
  if (!RSTR_SHARED_P(s)) {
    mrb_free(mrb, s->ptr);
  } else if (--s->as.heap.aux.shared->references == 0) {
    mrb_free(mrb, s->as.heap.aux.shared->bytes);
    mrb_free(mrb, s->as.heap.aux.shared);
  }
}

void mrb_gc_free_str(mrb_state *mrb, struct RString *s) { release(mrb, s); }

MRB_API mrb_int mrb_str_capacity(const struct RString *s) {
  if (RSTR_EMBED_P(s)) return embed_capacity(s);
  return s->flags & MRB_STR_BORROWED_MASK ? s->len : s->as.heap.aux.capa;
}

size_t mrb_str_memsize(const struct RString *s) {
  return s->flags & MRB_STR_TYPE_MASK ? 0 : s->as.heap.aux.capa + 1;
}

size_t mrb_str_wanted_slot(const struct RString *s) {
  return s->flags & MRB_STR_BORROWED_MASK ? 0 : HEADER_SIZE + s->len + 1;
}

static void embed(mrb_state *mrb, struct RString *s) {
  struct RString old = *s;
  s->flags &= ~(MRB_STR_HAS_CURSOR | MRB_STR_CURSOR_VALID);
  set_type(s, MRB_STR_EMBED);
  s->ptr = RSTR_EMBED_PTR(s);
  copy_bytes(s->ptr, old.ptr, old.len);
  s->ptr[s->len] = '\0';
  release(mrb, &old);
}

void mrb_str_reembed(mrb_state *mrb, struct RString *s) {
  if (RSTR_EMBED_P(s)) {
    set_type(s, MRB_STR_EMBED);  // A move changes the capacity.
  } else if (mrb_str_wanted_slot(s) && s->len <= embed_capacity(s)) {
    embed(mrb, s);
  }
}

static inline mrb_bool sole_sharer_p(const struct RString *s) {
  return RSTR_SHARED_P(s) && s->as.heap.aux.shared->references == 1;
}

// Gives the String bytes of its own, with room for `capacity` of them.
static void reserve(mrb_state *mrb, struct RString *s, mrb_int capacity) {
  if (sole_sharer_p(s)) {
    struct mrb_shared_string *shared = s->as.heap.aux.shared;
    if (s->ptr != shared->bytes) memmove(shared->bytes, s->ptr, s->len);
    set_buffer(s, shared->bytes, shared->capacity);
    s->ptr[s->len] = '\0';
    mrb_free(mrb, shared);
  }
  if (!(s->flags & MRB_STR_TYPE_MASK)) {
    if (capacity > s->as.heap.aux.capa) set_buffer(s, mrb_realloc(mrb, s->ptr, capacity + 1), capacity);
  } else if (capacity <= embed_capacity(s)) {
    if (!RSTR_EMBED_P(s)) embed(mrb, s);
  } else {
    mrb_gc_needs_free(s);
    char *bytes = mrb_malloc(mrb, capacity + 1);
    memcpy(bytes, s->ptr, s->len);
    bytes[s->len] = '\0';
    release(mrb, s);
    set_buffer(s, bytes, capacity);
  }
}

static inline void make_writable(mrb_state *mrb, struct RString *s) {
  if (mrb_frozen_p(s)) mrb_check_frozen(mrb, s);
  if (s->flags & MRB_STR_BORROWED_MASK) reserve(mrb, s, s->len);
}

MRB_API void mrb_str_modify_keep_ascii(mrb_state *mrb, struct RString *s) {
  make_writable(mrb, s);
  if (!RSTR_ASCII_P(s)) s->flags &= ~MRB_STR_CACHE_MASK;
}

MRB_API void mrb_str_modify(mrb_state *mrb, struct RString *s) {
  make_writable(mrb, s);
  s->flags &= ~MRB_STR_CACHE_MASK;
}

static void make_room(mrb_state *mrb, struct RString *s, mrb_int extra) {
  if (mrb_frozen_p(s)) mrb_check_frozen(mrb, s);
  if (extra < 0 || extra > LENGTH_MAX - s->len) mrb_str_too_long(mrb);
  mrb_int needed = s->len + extra;
  if (!(s->flags & MRB_STR_BORROWED_MASK) && needed <= mrb_str_capacity(s)) return;
  if (sole_sharer_p(s)) {
    // A queue, cut at the front and fed at the back, is moved only when its buffer is used up.
    const struct mrb_shared_string *shared = s->as.heap.aux.shared;
    if (needed <= shared->bytes + shared->capacity - s->ptr) return;
  }
  if (needed > embed_capacity(s)) {
    mrb_int doubled = s->len < 60 ? 119 : s->len < LENGTH_MAX / 2 ? s->len * 2 : 0;
    if (needed < doubled) needed = doubled;
  }
  reserve(mrb, s, needed);
}

// Leaves the code range to the caller.
static inline char *lengthen(mrb_state *mrb, struct RString *s, mrb_int extra) {
  if (extra < 0 || (uint64_t)s->len + extra >= s->aux) make_room(mrb, s, extra);
  char *tail = s->ptr + s->len;
  s->len += extra;
  tail[extra] = '\0';
  return tail;
}

char *mrb_str_extend(mrb_state *mrb, mrb_value str, mrb_int extra) {
  char *tail = lengthen(mrb, RSTRING(str), extra);
  RSTRING(str)->flags &= ~MRB_STR_CACHE_MASK;
  return tail;
}

MRB_API mrb_value mrb_str_resize(mrb_state *mrb, mrb_value str, mrb_int len) {
  struct RString *s = RSTRING(str);
  check_length(mrb, len);
  mrb_str_modify(mrb, s);
  if (len > mrb_str_capacity(s)) {
    make_room(mrb, s, len - s->len);
  } else if (!RSTR_EMBED_P(s) && len < s->len / 2 && s->len > 1024) {
    set_buffer(s, mrb_realloc(mrb, s->ptr, len + 1), len);
  }
  return str_finish(str, s->ptr + len);
}

static mrb_bool ascii_bytes_p(const char *p, mrb_int len) { return mrb_skip_ascii(p, p + len) == p + len; }

// The code range of two texts of one encoding, joined. Broken ends may add up to a character.
static inline uint32_t joined_coderange(uint32_t a, uint32_t b) {
  if (!a || !b || a == MRB_CR_BROKEN || b == MRB_CR_BROKEN) return MRB_CR_UNKNOWN;
  return a > b ? a : b;
}

// `range` is the code range of the new bytes, if known. They may be the String's own.
static inline void append(mrb_state *mrb, struct RString *s, const char *p, mrb_int len, uint32_t range) {
  uint32_t known = s->flags & MRB_STR_CR_MASK;
  if (known && !range) range = mrb_bytes_coderange(p, len, s->flags & MRB_STR_ENCODING_MASK);
  size_t offset = (uintptr_t)p - (uintptr_t)s->ptr;
  mrb_bool own_bytes = offset < (size_t)s->len;
  char *tail = lengthen(mrb, s, len);
  copy_bytes(tail, own_bytes ? s->ptr + offset : p, len);
  s->flags = (s->flags & ~MRB_STR_CACHE_MASK) | joined_coderange(known, range);
}

void mrb_str_cat_bytes(mrb_state *mrb, mrb_value str, const char *p, mrb_int len) {
  append(mrb, RSTRING(str), p, len, MRB_CR_UNKNOWN);
}

MRB_API mrb_value mrb_str_cat(mrb_state *mrb, mrb_value str, const char *p, size_t len) {
  if (len == 0) return str;
  // C code knows no encodings, and what it adds to a printed number or a name is UTF-8.
  mrb_bool widen = mrb_str_encoding(str) == MRB_ENC_ASCII && !ascii_bytes_p(p, len);
  mrb_str_cat_bytes(mrb, str, p, len);
  return widen ? mrb_str_set_encoding(str, MRB_ENC_UTF8) : str;
}

MRB_API mrb_value mrb_str_cat_cstr(mrb_state *mrb, mrb_value str, const char *p) {
  return mrb_str_cat(mrb, str, p, p ? strlen(p) : 0);
}

static __attribute__((noinline)) mrb_value append_string(mrb_state *mrb, mrb_value str, mrb_value other) {
  if (mrb_str_encoding(str) != mrb_str_encoding(other) && !str_ascii_p(other)) {
    str_check_frozen(mrb, str);
    mrb_str_set_encoding(str, mrb_str_common_encoding(mrb, str, other));
  }
  // Short text may well be appended again, which is quicker once its code range is known.
  mrb_bool scans = RSTRING(str)->flags & MRB_STR_CR_MASK || RSTRING_LEN(other) <= MRB_SHORT_TEXT;
  uint32_t range = scans ? mrb_str_coderange(other) : MRB_CR_UNKNOWN;
  append(mrb, RSTRING(str), RSTRING_PTR(other), RSTRING_LEN(other), range);
  return str;
}

MRB_API mrb_value mrb_str_cat_str(mrb_state *mrb, mrb_value str, mrb_value other) {
  struct RString *s = RSTRING(str);
  const struct RString *more = RSTRING(other);
  size_t len = more->len, total = s->len + len;
  if ((more->flags & MRB_STR_CR_MASK) != MRB_CR_VALID)
    return mrb_str_try_append(s, more->ptr, len) ? str : append_string(mrb, str, other);
  uint16_t flags = s->flags;
  if (len > MRB_SHORT_TEXT || total >= s->aux || (flags ^ more->flags) & MRB_STR_ENCODING_MASK)
    return append_string(mrb, str, other);
  char *tail = s->ptr + s->len;
  mrb_copy_short(tail, more->ptr, len);
  tail[len] = '\0';
  s->len = total;
  s->flags = (flags & ~MRB_STR_CACHE_MASK) | joined_coderange(flags & MRB_STR_CR_MASK, MRB_CR_VALID);
  return str;
}

static __attribute__((noinline)) mrb_value append_part(mrb_state *mrb, mrb_value str, mrb_value source,
                                                       mrb_int start, mrb_int len) {
  if (mrb_str_encoding(str) != mrb_str_encoding(source) && !str_ascii_p(source)) {
    return mrb_str_cat_str(mrb, str, mrb_str_byte_subseq(mrb, source, start, len));
  }
  append(mrb, RSTRING(str), RSTRING_PTR(source) + start, len, str_inherited_flags(source) & MRB_STR_CR_MASK);
  return str;
}

MRB_API mrb_value mrb_str_cat_part(mrb_state *mrb, mrb_value str, mrb_value source, mrb_int start,
                                   mrb_int len) {
  return mrb_str_try_append(RSTRING(str), RSTRING_PTR(source) + start, len)
             ? str
             : append_part(mrb, str, source, start, len);
}

MRB_API mrb_value mrb_str_plus(mrb_state *mrb, mrb_value a, mrb_value b) {
  uint32_t flags =
      mrb_str_encoding(a) == mrb_str_encoding(b) ? mrb_str_encoding(a) : mrb_str_common_encoding(mrb, a, b);
  flags |= joined_coderange(RSTRING(a)->flags & MRB_STR_CR_MASK, RSTRING(b)->flags & MRB_STR_CR_MASK);
  mrb_value sum = mrb_str_alloc(mrb, RSTRING_LEN(a) + RSTRING_LEN(b), flags);
  copy_bytes(RSTRING_PTR(sum), RSTRING_PTR(a), RSTRING_LEN(a));
  copy_bytes(RSTRING_PTR(sum) + RSTRING_LEN(a), RSTRING_PTR(b), RSTRING_LEN(b));
  return sum;
}

// Turns a buffer that the String owns into one that it can lend.
static void make_shared(mrb_state *mrb, struct RString *s) {
  if (s->flags & MRB_STR_TYPE_MASK) return;
  struct mrb_shared_string *shared = mrb_malloc(mrb, sizeof *shared);
  *shared = (struct mrb_shared_string){1, s->as.heap.aux.capa, s->ptr};
  s->as.heap.aux.shared = shared;
  set_type(s, MRB_STR_SHARED);
}

// Points `s`, which holds no memory, at the bytes of `source` from `start` on.
static void borrow(struct RString *s, const struct RString *source, mrb_int start) {
  set_type(s, source->flags & MRB_STR_TYPE_MASK);
  s->ptr = source->ptr + start;
  s->len = source->len - start;
  if (RSTR_SHARED_P(s)) {
    s->as.heap.aux.shared = source->as.heap.aux.shared;
    s->as.heap.aux.shared->references++;
    mrb_gc_needs_free(s);
  }
}

// Whether a glance shows that a long part of valid, non-ASCII text is such text too, which saves a scan.
static mrb_bool visibly_multibyte_p(mrb_value str, mrb_int start, mrb_int len) {
  const char *p = RSTRING_PTR(str);
  mrb_int after = RSTRING_LEN(str) - start - len;
  if (!str_boundary_p(str, start) || !str_boundary_p(str, start + len)) return FALSE;
  if (start + after <= EMBED_MAX && ascii_bytes_p(p, start) && ascii_bytes_p(p + start + len, after))
    return TRUE;
  return !ascii_bytes_p(p + start, EMBED_MAX);
}

static inline uint32_t part_flags(mrb_value str, mrb_int start, mrb_int len) {
  uint32_t flags = RSTRING(str)->flags & (MRB_STR_ENCODING_MASK | MRB_STR_CR_MASK);
  if (len == RSTRING_LEN(str)) return flags;
  if (len > EMBED_MAX && flags == (MRB_ENC_UTF8 | MRB_CR_VALID) && visibly_multibyte_p(str, start, len))
    return flags;
  return str_inherited_flags(str);
}

static __attribute__((noinline)) mrb_value any_part(mrb_state *mrb, mrb_value str, mrb_int start,
                                                    mrb_int len) {
  uint32_t flags = part_flags(str, start, len);
  if (len > EMBED_MAX && start + len == RSTRING_LEN(str)) {
    struct RString *tail = new_static(mrb, "", 0, flags);
    make_shared(mrb, RSTRING(str));
    borrow(tail, RSTRING(str), start);
    return mrb_obj_value(tail);
  }
  mrb_value part = allocate_slowly(mrb, len, flags);
  memcpy(RSTRING_PTR(part), RSTRING_PTR(str) + start, len);
  return part;
}

mrb_value mrb_str_byte_subseq(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len) {
  const struct RString *source = RSTRING(str);
  struct RString *s = try_short(mrb, len, source->flags & MRB_STR_ENCODING_MASK);
  if (!s) return any_part(mrb, str, start, len);
  char *to = RSTR_EMBED_PTR(s);
  const char *from = source->ptr + start;
  if (!RSTR_ASCII_P(source) || !(RSTR_EMBED_P(source) || start + len >= 16)) {
    if (mrb_copy_short(to, from, len)) s->flags |= MRB_CR_ASCII;
    return mrb_obj_value(s);
  }
  // Branches on the length are hard to predict, so this moves the last 16 bytes however few there are. What
  // comes along with them lands on the two fields before the text.
  memcpy(to + len - 16, from + len - 16, 16);
  if (len >= 16) memcpy(to, from, 16);
  s->len = len;
  s->ptr = to;
  s->flags |= MRB_CR_ASCII;
  return mrb_obj_value(s);
}

MRB_API mrb_value mrb_str_dup(mrb_state *mrb, mrb_value str) {
  mrb_value copy = mrb_str_byte_subseq(mrb, str, 0, RSTRING_LEN(str));
  // Each MatchData has a copy, so a walk with `match(text, m.end(0))` would count from the start at every
  // step.
  if (RSTRING(str)->flags & MRB_STR_CURSOR_VALID) str_copy_cursor(mrb, copy, str);
  return copy;
}

MRB_API mrb_value mrb_str_replace(mrb_state *mrb, mrb_value str, mrb_value source) {
  struct RString *s = RSTRING(str), *from = RSTRING(source);
  str_check_frozen(mrb, str);
  if (s == from) return str;
  if (from->len > EMBED_MAX) {
    make_shared(mrb, from);
    release(mrb, s);
    borrow(s, from, 0);
  } else {
    if (s->flags & MRB_STR_BORROWED_MASK || from->len <= embed_capacity(s)) {
      release(mrb, s);
      set_type(s, MRB_STR_EMBED);
      s->ptr = RSTR_EMBED_PTR(s);
    }
    s->len = 0;
    reserve(mrb, s, from->len);
    copy_bytes(s->ptr, from->ptr, from->len);
    str_finish(str, s->ptr + from->len);
  }
  s->flags &= ~(MRB_STR_CACHE_MASK | MRB_STR_ENCODING_MASK);
  s->flags |= from->flags & (MRB_STR_CR_MASK | MRB_STR_ENCODING_MASK);
  return str;
}

void mrb_str_keep(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len) {
  struct RString *s = RSTRING(str);
  str_check_frozen(mrb, str);
  uint32_t flags = part_flags(str, start, len);
  mrb_bool tail = len > EMBED_MAX && start + len == s->len;
  if (tail && start > 0) make_shared(mrb, s);
  if (s->flags & MRB_STR_BORROWED_MASK) {
    s->ptr += start;
    s->len = len;
    if (!tail) reserve(mrb, s, len);
  } else {
    if (start > 0) memmove(s->ptr, s->ptr + start, len);
    str_finish(str, s->ptr + len);
  }
  s->flags = (s->flags & ~MRB_STR_CACHE_MASK) | flags;
}

void mrb_str_splice_bytes(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len, mrb_value replacement) {
  struct RString *s = RSTRING(str);
  if (s == RSTRING(replacement)) replacement = mrb_str_dup(mrb, replacement);
  mrb_int added = RSTRING_LEN(replacement), after = s->len - start - len;
  if (start == 0 && added == 0) return mrb_str_keep(mrb, str, len, after);
  uint32_t range = joined_coderange(s->flags & MRB_STR_CR_MASK, mrb_str_coderange(replacement));
  // Taking characters out may leave only ASCII, and cutting one in two breaks it.
  if (range == MRB_CR_VALID && (!str_boundary_p(str, start) || !str_boundary_p(str, start + len) ||
                                (str_ascii_p(replacement) && !ascii_bytes_p(s->ptr + start, len)))) {
    range = MRB_CR_UNKNOWN;
  }
  make_writable(mrb, s);
  if (added > len) lengthen(mrb, s, added - len);
  if (added != len) memmove(s->ptr + start + added, s->ptr + start + len, after);
  copy_bytes(s->ptr + start, RSTRING_PTR(replacement), added);
  str_finish(str, s->ptr + start + added + after);
  s->flags = (s->flags & ~MRB_STR_CACHE_MASK) | range;
}

MRB_API void mrb_str_splice(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len,
                            mrb_value replacement) {
  str_check_frozen(mrb, str);
  mrb_str_set_encoding(str, mrb_str_common_encoding(mrb, str, replacement));
  mrb_str_splice_bytes(mrb, str, start, len, replacement);
}

MRB_API const char *mrb_string_value_cstr(mrb_state *mrb, mrb_value *value) {
  *value = mrb_str_coerce(mrb, *value);
  struct RString *s = RSTRING(*value);
  if (memchr(s->ptr, '\0', s->len)) mrb_raise(mrb, E_ARGUMENT_ERROR, "string contains null byte");
  // Static text, and a length set through RSTR_SET_LEN, may lack the NUL.
  if (s->ptr[s->len] != '\0') {
    reserve(mrb, s, s->len);
    s->ptr[s->len] = '\0';
  }
  return s->ptr;
}

MRB_API const char *mrb_string_cstr(mrb_state *mrb, mrb_value str) {
  return mrb_string_value_cstr(mrb, &str);
}

MRB_API char *mrb_str_to_cstr(mrb_state *mrb, mrb_value str) {
  return RSTRING_PTR(mrb_str_new_cstr(mrb, mrb_string_cstr(mrb, str)));
}
