// The String class: construction, comparison, hashing and sizes.
#include <mruby/heap.h>
#include <sys/auxv.h>

#include "text.h"

uint64_t mrb_hash_secret;

__attribute__((constructor(101))) static void choose_secret(void) {
  const char *random_bytes = (const char *)getauxval(AT_RANDOM);
  mrb_hash_secret = mrb_fold_product(load64(random_bytes), load64(random_bytes + 8));
}

uint32_t mrb_byte_hash_step(const uint8_t *p, mrb_int len, uint32_t hash) {
  return mrb_hash_bytes((const char *)p, len, mrb_hash_secret + hash);
}

uint32_t mrb_byte_hash(const uint8_t *p, mrb_int len) { return mrb_byte_hash_step(p, len, 0); }

uint32_t mrb_str_hash(mrb_state *mrb, mrb_value str) {
  return mrb_hash_bytes(RSTRING_PTR(str), RSTRING_LEN(str), mrb_hash_secret);
}

MRB_API uint32_t mrb_str_stable_hash(mrb_value str) {
  return mrb_hash_bytes(RSTRING_PTR(str), RSTRING_LEN(str), 0);
}

MRB_API mrb_bool mrb_str_equal(mrb_state *mrb, mrb_value a, mrb_value b) { return mrb_str_same_p(a, b); }

MRB_API int mrb_str_cmp(mrb_state *mrb, mrb_value a, mrb_value b) {
  mrb_int a_len = RSTRING_LEN(a), b_len = RSTRING_LEN(b);
  int order = RSTRING_PTR(a) == RSTRING_PTR(b)
                  ? 0
                  : memcmp(RSTRING_PTR(a), RSTRING_PTR(b), a_len < b_len ? a_len : b_len);
  if (order) return order < 0 ? -1 : 1;
  if (a_len != b_len) return a_len < b_len ? -1 : 1;
  if (mrb_str_encoding(a) == mrb_str_encoding(b) || str_ascii_p(a)) return 0;
  // Equal bytes sort as binary, UTF-8, US-ASCII.
  return mrb_str_encoding(a) == MRB_ENC_BINARY || mrb_str_encoding(b) == MRB_ENC_ASCII ? -1 : 1;
}

static mrb_value str_equal(mrb_state *mrb, mrb_value self) {
  mrb_value other = only_argument(mrb);
  if (mrb_string_p(other)) return mrb_bool_value(mrb_str_equal(mrb, self, other));
  return mrb_bool_value(mrb_respond_to(mrb, other, MRB_SYM(to_str)) && mrb_equal(mrb, other, self));
}

static mrb_value str_eql(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_str_equal(mrb, self, only_argument(mrb)));
}

static mrb_value compare_reversed(mrb_state *mrb, void *data) {
  const mrb_value *pair = data;
  mrb_value order = mrb_vm_try_send(mrb, pair[1], MRB_OPSYM(cmp), 1, &pair[0]);
  return mrb_undef_p(order) || mrb_nil_p(order) ? mrb_nil_value()
                                                : mrb_fixnum_value(-mrb_cmp(mrb, order, mrb_fixnum_value(0)));
}

static mrb_value str_compare(mrb_state *mrb, mrb_value self) {
  mrb_value other = only_argument(mrb);
  if (mrb_string_p(other)) return mrb_fixnum_value(mrb_str_cmp(mrb, self, other));
  mrb_value text = mrb_check_string_type(mrb, other);
  if (!mrb_nil_p(text)) return mrb_fixnum_value(mrb_str_cmp(mrb, self, text));
  if (mrb_vm_recursing(mrb, MRB_OPSYM(cmp), self, other)) return mrb_nil_value();
  return mrb_vm_guard_recursion(mrb, MRB_OPSYM(cmp), self, other, compare_reversed,
                                (mrb_value[]){self, other});
}

static mrb_value str_hash(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb_str_stable_hash(self));
}

static mrb_value str_initialize(mrb_state *mrb, mrb_value self) {
  const mrb_sym names[] = {MRB_SYM(encoding), MRB_SYM(capacity)};
  mrb_value source, options[2];
  mrb_bool given;
  if (RSTRING_LEN(self) == 0) mrb_str_set_encoding(self, MRB_ENC_BINARY);
  if (argument_count(mrb) == 0) return self;
  const mrb_kwargs keywords = {2, 0, names, options, NULL};
  mrb_get_args(mrb, "|o?:", &source, &given, &keywords);

  if (given) mrb_str_replace(mrb, self, mrb_str_coerce(mrb, source));
  if (!mrb_undef_p(options[0]) && !mrb_nil_p(options[0])) {
    str_check_frozen(mrb, self);
    mrb_str_set_encoding(self, mrb_encoding_find(mrb, options[0]));
  }
  if (!mrb_undef_p(options[1]) && !mrb_nil_p(options[1])) {
    mrb_int capacity = to_index(mrb, options[1]);
    if (capacity > RSTRING_LEN(self))
      str_finish(self, mrb_str_extend(mrb, self, capacity - RSTRING_LEN(self)));
  }
  return self;
}

static mrb_value str_replace(mrb_state *mrb, mrb_value self) {
  str_check_frozen(mrb, self);
  return mrb_str_replace(mrb, self, string_argument(mrb));
}

mrb_value mrb_str_update(mrb_state *mrb, mrb_value self, mrb_value changed) {
  return mrb_str_equal(mrb, self, changed) ? mrb_nil_value() : mrb_str_replace(mrb, self, changed);
}

static mrb_value str_try_convert(mrb_state *mrb, mrb_value klass) {
  return mrb_check_string_type(mrb, only_argument(mrb));
}

static mrb_value str_to_s(mrb_state *mrb, mrb_value self) {
  return mrb_obj_class(mrb, self) == mrb->string_class ? self : mrb_str_dup(mrb, self);
}

// Has no subclass, singleton class or instance variables.
static inline mrb_bool plain_string_p(mrb_state *mrb, mrb_value str) {
  return RSTRING(str)->c == mrb->string_class && !(RSTRING(str)->gc & MRB_GC_SIDE_IVARS);
}

static mrb_value str_dup(mrb_state *mrb, mrb_value self) {
  return plain_string_p(mrb, self) ? mrb_str_dup(mrb, self) : mrb_obj_dup(mrb, self);
}

static mrb_value str_unfrozen(mrb_state *mrb, mrb_value self) {
  if (!mrb_frozen_p(RSTRING(self))) return self;
  mrb_value copy = mrb_str_dup(mrb, self);
  RSTRING(copy)->c = mrb_obj_class(mrb, self);
  return copy;
}

// The table is a cache of fixed size, so that it keeps few Strings alive.
static mrb_value str_dedup(mrb_state *mrb, mrb_value self) {
  enum { TABLE_SIZE = 4096 };
  mrb_bool frozen = mrb_frozen_p(RSTRING(self)) != 0;
  if (!plain_string_p(mrb, self)) return frozen ? self : mrb_obj_freeze(mrb, mrb_obj_dup(mrb, self));
  mrb_value holder = mrb_obj_value(mrb->string_class),
            table = mrb_iv_get(mrb, holder, MRB_SYM(__deduplicated__));
  if (mrb_nil_p(table)) {
    table = mrb_ary_new_capa(mrb, TABLE_SIZE);
    mrb_iv_set(mrb, holder, MRB_SYM(__deduplicated__), table);
  }
  mrb_int index = mrb_str_stable_hash(self) % TABLE_SIZE;
  mrb_value known = mrb_ary_entry(table, index);
  if (mrb_str_equal(mrb, self, known) && mrb_str_encoding(self) == mrb_str_encoding(known)) return known;
  if (!frozen) self = mrb_obj_freeze(mrb, mrb_str_dup(mrb, self));
  mrb_ary_set(mrb, table, index, self);
  return self;
}

static mrb_value str_size(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb_str_char_len(mrb, self));
}
static mrb_value str_bytesize(mrb_state *mrb, mrb_value self) { return mrb_fixnum_value(RSTRING_LEN(self)); }
static mrb_value str_empty(mrb_state *mrb, mrb_value self) { return mrb_bool_value(RSTRING_LEN(self) == 0); }

void mrb_init_string(mrb_state *mrb) {
  struct RClass *string = mrb->string_class = mrb_define_class_id(mrb, MRB_SYM(String), mrb->object_class);
  MRB_SET_INSTANCE_TT(string, MRB_TT_STRING);
  mrb_define_class_method_id(mrb, string, MRB_SYM(try_convert), str_try_convert, MRB_ARGS_REQ(1));

  STRING_METHOD(MRB_SYM(initialize), str_initialize, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(initialize_copy), str_replace, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(dup), str_dup, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(replace), str_replace, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_OPSYM(eq), str_equal, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_OPSYM(eqq), str_equal, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM_Q(eql), str_eql, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_OPSYM(cmp), str_compare, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(hash), str_hash, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(to_s), str_to_s, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(to_str), str_to_s, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(to_sym), mrb_str_intern, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(intern), mrb_str_intern, MRB_ARGS_NONE());
  STRING_METHOD(MRB_OPSYM(plus), str_unfrozen, MRB_ARGS_NONE());
  STRING_METHOD(MRB_OPSYM(minus), str_dedup, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(dedup), str_dedup, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(size), str_size, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(length), str_size, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(bytesize), str_bytesize, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_Q(empty), str_empty, MRB_ARGS_NONE());

  mrb_init_string_case(mrb);
  mrb_init_string_edit(mrb);
  mrb_init_string_inspect(mrb);
  mrb_init_string_number(mrb);
  mrb_init_string_search(mrb);
  mrb_init_string_slice(mrb);
  mrb_init_string_split(mrb);
  mrb_init_string_substitute(mrb);
  mrb_init_string_succ(mrb);
  mrb_init_string_translate(mrb);
}
