// Finding one String in another.
#define _GNU_SOURCE  // memmem and memrchr
#include "text.h"

static inline const char *find_bytes(const char *p, mrb_int len, const char *part, mrb_int part_len) {
  if (part_len == 1) return memchr(p, *part, len);
  if (part_len == 0) return p;
  // memmem first builds a table, which pays only once the first byte has proved common.
  const char *end = p + len;
  for (int misses = 0; misses < 12; misses++, p++) {
    if (end - p < part_len || !(p = memchr(p, *part, end - p - part_len + 1))) return NULL;
    if (p[part_len - 1] == part[part_len - 1] && memcmp(p, part, part_len) == 0) return p;
  }
  return memmem(p, end - p, part, part_len);
}

MRB_API mrb_int mrb_str_index(mrb_state *mrb, mrb_value str, const char *part, mrb_int part_len,
                              mrb_int from) {
  if (from < 0) from += RSTRING_LEN(str);
  if (from < 0 || RSTRING_LEN(str) - from < part_len) return -1;
  const char *found = find_bytes(RSTRING_PTR(str) + from, RSTRING_LEN(str) - from, part, part_len);
  return found ? found - RSTRING_PTR(str) : -1;
}

// Valid UTF-8 can match only whole characters, and CRuby finds broken text nowhere.
mrb_int mrb_str_find(mrb_state *mrb, mrb_value str, mrb_value part, mrb_int from) {
  str_check_compatible(mrb, str, part);
  return str_broken_p(part) ? -1 : mrb_str_index(mrb, str, RSTRING_PTR(part), RSTRING_LEN(part), from);
}

mrb_int mrb_str_rfind(mrb_state *mrb, mrb_value str, mrb_value part, mrb_int from) {
  str_check_compatible(mrb, str, part);
  mrb_int len = RSTRING_LEN(part);
  if (from > RSTRING_LEN(str) - len) from = RSTRING_LEN(str) - len;
  if (from < 0 || str_broken_p(part)) return -1;
  if (len == 0) return from;
  const char *start = RSTRING_PTR(str), *p = start + from + 1;
  while ((p = memrchr(start, RSTRING_PTR(part)[0], p - start))) {
    if (memcmp(p, RSTRING_PTR(part), len) == 0) return p - start;
  }
  return -1;
}

static mrb_value index_in(mrb_state *mrb, mrb_value self, mrb_bool in_bytes, mrb_bool backward) {
  argument_pair arguments = str_argument_pair(mrb, 1, 2);
  mrb_value part = mrb_str_coerce(mrb, arguments.first);
  mrb_int from = backward ? RSTRING_LEN(self) : 0;
  if (!mrb_undef_p(arguments.second)) {
    from = to_index(mrb, arguments.second);
    mrb_int size = in_bytes ? RSTRING_LEN(self) : mrb_str_char_len(mrb, self);
    if (from < 0) from += size;
    if (from < 0 || (from > size && !backward)) return mrb_nil_value();
    if (!in_bytes) {
      from = mrb_str_char_to_byte(mrb, self, from);
    } else if (!str_boundary_p(self, from)) {
      mrb_raisef(mrb, E_INDEX_ERROR, "offset %i does not land on character boundary", from);
    }
  }
  mrb_int found = (backward ? mrb_str_rfind : mrb_str_find)(mrb, self, part, from);
  if (found < 0) return mrb_nil_value();
  return mrb_fixnum_value(in_bytes ? found : mrb_str_byte_to_char(mrb, self, found));
}

static mrb_value str_index(mrb_state *mrb, mrb_value self) { return index_in(mrb, self, FALSE, FALSE); }
static mrb_value str_rindex(mrb_state *mrb, mrb_value self) { return index_in(mrb, self, FALSE, TRUE); }
static mrb_value str_byteindex(mrb_state *mrb, mrb_value self) { return index_in(mrb, self, TRUE, FALSE); }
static mrb_value str_byterindex(mrb_state *mrb, mrb_value self) { return index_in(mrb, self, TRUE, TRUE); }

static mrb_value str_include(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_str_find(mrb, self, string_argument(mrb), 0) >= 0);
}

// The length of the affix if the String has it, else -1.
static inline mrb_int affix_length(mrb_state *mrb, mrb_value str, mrb_value affix, mrb_bool suffix) {
  affix = mrb_str_coerce(mrb, affix);
  str_check_compatible(mrb, str, affix);
  mrb_int len = RSTRING_LEN(affix), rest = RSTRING_LEN(str) - len;
  if (rest < 0 || memcmp(RSTRING_PTR(str) + (suffix ? rest : 0), RSTRING_PTR(affix), len) != 0) return -1;
  return str_boundary_p(str, suffix ? rest : len) ? len : -1;
}

static inline mrb_value any_affix(mrb_state *mrb, mrb_value self, mrb_bool suffix) {
  for (mrb_int i = 0, argc = argument_count(mrb); i < argc; i++) {
    if (affix_length(mrb, self, argument_list(mrb)[i], suffix) >= 0) return mrb_true_value();
  }
  return mrb_false_value();
}

static mrb_value str_start_with(mrb_state *mrb, mrb_value self) { return any_affix(mrb, self, FALSE); }
static mrb_value str_end_with(mrb_state *mrb, mrb_value self) { return any_affix(mrb, self, TRUE); }

static mrb_value delete_affix(mrb_state *mrb, mrb_value self, mrb_bool suffix, mrb_bool in_place) {
  if (in_place) str_check_frozen(mrb, self);
  mrb_int len = affix_length(mrb, self, only_argument(mrb), suffix);
  if (len <= 0) return in_place ? mrb_nil_value() : mrb_str_dup(mrb, self);
  if (!in_place) return mrb_str_byte_subseq(mrb, self, suffix ? 0 : len, RSTRING_LEN(self) - len);
  mrb_str_keep(mrb, self, suffix ? 0 : len, RSTRING_LEN(self) - len);
  return self;
}

static mrb_value str_delete_prefix(mrb_state *mrb, mrb_value self) {
  return delete_affix(mrb, self, FALSE, FALSE);
}
static mrb_value str_delete_suffix(mrb_state *mrb, mrb_value self) {
  return delete_affix(mrb, self, TRUE, FALSE);
}
static mrb_value str_delete_prefix_bang(mrb_state *mrb, mrb_value self) {
  return delete_affix(mrb, self, FALSE, TRUE);
}
static mrb_value str_delete_suffix_bang(mrb_state *mrb, mrb_value self) {
  return delete_affix(mrb, self, TRUE, TRUE);
}

static mrb_value partition(mrb_state *mrb, mrb_value self, mrb_bool backward) {
  mrb_value given = only_argument(mrb), separator = mrb_check_string_type(mrb, given);
  if (mrb_nil_p(separator)) mrb_raisef(mrb, E_TYPE_ERROR, "type mismatch: %T given", given);
  mrb_int len = RSTRING_LEN(self);
  mrb_int start = backward ? mrb_str_rfind(mrb, self, separator, len) : mrb_str_find(mrb, self, separator, 0);
  mrb_int end = start + RSTRING_LEN(separator);
  if (start < 0) {
    start = end = backward ? 0 : len;
    separator = mrb_str_alloc(mrb, 0, mrb_str_encoding(self));
  } else {
    separator = mrb_str_dup(mrb, separator);
  }
  mrb_value parts[] = {mrb_str_byte_subseq(mrb, self, 0, start), separator,
                       mrb_str_byte_subseq(mrb, self, end, len - end)};
  return mrb_ary_new_from_values(mrb, 3, parts);
}

static mrb_value str_partition(mrb_state *mrb, mrb_value self) { return partition(mrb, self, FALSE); }
static mrb_value str_rpartition(mrb_state *mrb, mrb_value self) { return partition(mrb, self, TRUE); }

void mrb_init_string_search(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(index), str_index, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(rindex), str_rindex, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(byteindex), str_byteindex, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(byterindex), str_byterindex, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM_Q(include), str_include, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM_Q(start_with), str_start_with, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_Q(end_with), str_end_with, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(delete_prefix), str_delete_prefix, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(delete_suffix), str_delete_suffix, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM_B(delete_prefix), str_delete_prefix_bang, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM_B(delete_suffix), str_delete_suffix_bang, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(partition), str_partition, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(rpartition), str_rpartition, MRB_ARGS_REQ(1));
}
