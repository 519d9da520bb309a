// The methods that take sets of characters such as "a-z" or "^0-9": tr, count, delete and squeeze.
#include "text.h"

// Reads the ranges of a set one by one; a single character is a range of one.
typedef struct {
  mrb_value text;
  mrb_int offset;
  mrb_bool negated;
  uint32_t first, last;
} set_reader;

static set_reader read_set(mrb_state *mrb, mrb_value text, mrb_bool may_negate) {
  mrb_str_check_valid(mrb, text);
  mrb_bool negated = may_negate && RSTRING_LEN(text) > 1 && RSTRING_PTR(text)[0] == '^';
  return (set_reader){.text = text, .offset = negated, .negated = negated};
}

static mrb_bool next_range(mrb_state *mrb, set_reader *set) {
  const char *p = RSTRING_PTR(set->text);
  mrb_int len = RSTRING_LEN(set->text), start = set->offset;
  if (start >= len) return FALSE;
  if (p[start] == '\\' && start + 1 < len) set->offset++;
  set->first = set->last = str_next_code(set->text, &set->offset);
  if (set->offset + 1 < len && p[set->offset] == '-') {
    set->offset++;
    set->last = str_next_code(set->text, &set->offset);
    if (set->last < set->first) {
      if (set->first > 0x7f) mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid range in string transliteration");
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid range \"%c-%c\" in string transliteration", set->first,
                 set->last);
    }
  }
  return TRUE;
}

// Narrows the selector to one more set. `high` collects its ranges, unless it is nil.
static void select_set(mrb_state *mrb, char_selector *selector, mrb_value text, mrb_value high) {
  set_reader set = read_set(mrb, text, TRUE);
  mrb_bool member[256];
  memset(member, set.negated, sizeof member);
  mrb_int header = mrb_nil_p(high) ? 0 : RSTRING_LEN(high);
  uint32_t pair[2] = {0, set.negated};
  if (!mrb_nil_p(high)) mrb_str_cat_bytes(mrb, high, (char *)pair, sizeof pair);
  while (next_range(mrb, &set)) {
    for (uint32_t code = set.first; code <= set.last && code < 256; code++) member[code] = !set.negated;
    if (set.last < 256 || mrb_nil_p(high)) continue;
    pair[0] = set.first;
    pair[1] = set.last;
    mrb_str_cat_bytes(mrb, high, (char *)pair, sizeof pair);
    ++*(uint32_t *)(RSTRING_PTR(high) + header);
  }
  for (int code = 0; code < 256; code++) selector->low[code] &= member[code];
}

void mrb_selector_from_arguments(mrb_state *mrb, mrb_value str, char_selector *selector) {
  mrb_value high = mrb_str_single_byte_p(str) ? mrb_nil_value() : str_buffer(mrb, 64, MRB_ENC_BINARY);
  memset(selector->low, TRUE, sizeof selector->low);
  for (mrb_int i = 0, argc = argument_count(mrb); i < argc; i++) {
    mrb_value text = mrb_str_coerce(mrb, argument_list(mrb)[i]);
    str_check_compatible(mrb, str, text);
    select_set(mrb, selector, text, high);
  }
  selector->high = mrb_nil_p(high) ? NULL : (const uint32_t *)RSTRING_PTR(high);
  selector->high_end = mrb_nil_p(high) ? NULL : (const uint32_t *)RSTRING_END(high);
  if (str_utf8_p(str)) mrb_str_check_valid(mrb, str);
}

mrb_bool mrb_selector_has_high(const char_selector *selector, uint32_t code) {
  for (const uint32_t *p = selector->high; p != selector->high_end;) {
    mrb_bool negated = p[1], found = FALSE;
    const uint32_t *end = p + 2 + 2 * p[0];
    for (p += 2; p < end; p += 2) found |= p[0] <= code && code <= p[1];
    if (found == negated) return FALSE;
  }
  return TRUE;
}

static mrb_int count_byte(mrb_value str, uint8_t byte) {
  const uint64_t ones = HIGH_BITS >> 7, pattern = ones * byte;
  const char *p = RSTRING_PTR(str), *end = RSTRING_END(str);
  mrb_int count = 0;
  for (; end - p >= 8; p += 8) {
    uint64_t word = load64(p) ^ pattern, zeros = ~(((word & ~HIGH_BITS) + ~HIGH_BITS) | word) & HIGH_BITS;
    count += ((zeros >> 7) * ones) >> 56;
  }
  for (; p < end; p++) count += (uint8_t)*p == byte;
  return count;
}

static mrb_value str_count(mrb_state *mrb, mrb_value self) {
  mrb_int argc = argument_count(mrb), count = 0;
  if (argc == 0) mrb_argnum_error(mrb, 0, 1, -1);
  mrb_value first = argument_list(mrb)[0];
  if (argc == 1 && mrb_string_p(first) && RSTRING_LEN(first) == 1 && str_ascii_p(first)) {
    return mrb_fixnum_value(count_byte(self, RSTRING_PTR(first)[0]));
  }
  char_selector selector;
  mrb_selector_from_arguments(mrb, self, &selector);
  if (mrb_str_single_byte_p(self)) {
    for (const char *p = RSTRING_PTR(self), *end = RSTRING_END(self); p < end; p++)
      count += selector.low[(uint8_t)*p];
  } else {
    for (mrb_int at = 0; at < RSTRING_LEN(self);) count += selector_has(&selector, str_next_code(self, &at));
  }
  return mrb_fixnum_value(count);
}

static inline __attribute__((always_inline)) mrb_value remove_selected(mrb_state *mrb, mrb_value self,
                                                                       mrb_bool only_repeats) {
  char_selector selector;
  mrb_selector_from_arguments(mrb, self, &selector);
  mrb_value result = mrb_str_alloc(mrb, RSTRING_LEN(self), str_inherited_flags(self));
  const char *p = RSTRING_PTR(self), *end = RSTRING_END(self);
  char *out = RSTRING_PTR(result);
  uint32_t previous = UINT32_MAX;
  if (mrb_str_single_byte_p(self)) {
    while (p < end) {
      uint8_t byte = *p++;
      *out = byte;
      out += (only_repeats & (byte != previous)) | !selector.low[byte];
      previous = byte;
    }
  }
  while (p < end) {
    int width = utf8_width(p, end);
    uint32_t code = utf8_decode(p, width);
    if ((only_repeats && code != previous) || !selector_has(&selector, code)) {
      copy_bytes(out, p, width);
      out += width;
    }
    previous = code;
    p += width;
  }
  return str_finish(result, out);
}

static mrb_value str_delete(mrb_state *mrb, mrb_value self) {
  if (argument_count(mrb) == 0) mrb_argnum_error(mrb, 0, 1, -1);
  return remove_selected(mrb, self, FALSE);
}

static mrb_value str_squeeze(mrb_state *mrb, mrb_value self) { return remove_selected(mrb, self, TRUE); }

#define UNCHANGED UINT32_MAX
#define DELETED (UINT32_MAX - 1)

// Codes from `first` to `last` become `target`, `target + step` and so on.
typedef struct {
  uint32_t first, last, target, step;
} mapping;

typedef struct {
  uint32_t low[256];
  mrb_value high;  // mappings that reach past 255, or nil; the last that matches counts
  uint32_t otherwise;
} translation;

static void add_mapping(mrb_state *mrb, translation *table, mapping map) {
  for (uint32_t code = map.first; code <= map.last && code < 256; code++) {
    table->low[code] = map.target + (code - map.first) * map.step;
  }
  if (map.last < 256) return;
  if (mrb_nil_p(table->high)) table->high = str_buffer(mrb, 4 * sizeof map, MRB_ENC_BINARY);
  mrb_str_cat_bytes(mrb, table->high, (char *)&map, sizeof map);
}

static void build_translation(mrb_state *mrb, translation *table, mrb_value from_text, mrb_value to_text) {
  set_reader from = read_set(mrb, from_text, TRUE), to = read_set(mrb, to_text, FALSE);
  to.last = DELETED;
  table->high = mrb_nil_value();
  if (from.negated) {
    while (next_range(mrb, &to)) continue;
  }
  table->otherwise = from.negated ? to.last : UNCHANGED;
  for (int code = 0; code < 256; code++) table->low[code] = table->otherwise;
  mrb_bool targets_left = next_range(mrb, &to);
  while (next_range(mrb, &from)) {
    while (targets_left && from.first <= from.last) {
      uint32_t extra =
          from.last - from.first < to.last - to.first ? from.last - from.first : to.last - to.first;
      add_mapping(mrb, table, (mapping){from.first, from.first + extra, to.first, 1});
      from.first += extra + 1;
      to.first += extra + 1;
      if (to.first > to.last) targets_left = next_range(mrb, &to);
    }
    if (from.first <= from.last) {
      add_mapping(mrb, table, (mapping){from.first, from.last, from.negated ? UNCHANGED : to.last, 0});
    }
  }
}

static uint32_t translate_code(const translation *table, uint32_t code) {
  if (code < 256) return table->low[code];
  if (mrb_nil_p(table->high)) return table->otherwise;
  const mapping *first = (const mapping *)RSTRING_PTR(table->high);
  for (const mapping *map = (const mapping *)RSTRING_END(table->high); map != first;) {
    map--;
    if (map->first <= code && code <= map->last) return map->target + (code - map->first) * map->step;
  }
  return table->otherwise;
}

// Nil if the first set names none of the characters.
static mrb_value translate(mrb_state *mrb, mrb_value self, mrb_bool squeeze) {
  argument_pair arguments = str_argument_pair(mrb, 2, 2);
  mrb_value from = mrb_str_coerce(mrb, arguments.first), to = mrb_str_coerce(mrb, arguments.second);
  if (RSTRING_LEN(self) == 0 || RSTRING_LEN(from) == 0) return mrb_nil_value();
  str_check_compatible(mrb, self, from);
  str_check_compatible(mrb, from, to);
  mrb_encoding encoding = mrb_str_common_encoding(mrb, self, to);
  if (str_utf8_p(self)) mrb_str_check_valid(mrb, self);
  translation table;
  build_translation(mrb, &table, from, to);

  mrb_int len = RSTRING_LEN(self);
  mrb_bool narrow_targets = mrb_str_single_byte_p(to);
  mrb_value result = mrb_str_alloc(mrb, narrow_targets ? len : 4 * len, encoding);
  char *out = RSTRING_PTR(result);
  uint32_t all_targets = UNCHANGED;
  if (narrow_targets && mrb_str_single_byte_p(self) && !squeeze && RSTRING_LEN(to) > 0) {
    const uint8_t *p = (const uint8_t *)RSTRING_PTR(self);
    for (mrb_int i = 0; i < len; i++) {
      uint32_t target = table.low[p[i]];
      all_targets &= target;
      out[i] = target == UNCHANGED ? p[i] : target;
    }
    return all_targets == UNCHANGED ? mrb_nil_value() : result;
  }
  uint32_t previous = UNCHANGED;
  for (mrb_int at = 0; at < len;) {
    uint32_t code = str_next_code(self, &at), target = translate_code(&table, code);
    all_targets &= target;
    if (target == DELETED || (squeeze && target != UNCHANGED && target == previous)) continue;
    previous = target;
    if (target != UNCHANGED) code = target;
    if (encoding == MRB_ENC_UTF8 && code > 0x7f) {
      out += mrb_utf8_encode(out, code);
    } else {
      *out++ = code;
    }
  }
  return all_targets == UNCHANGED ? mrb_nil_value() : mrb_str_resize(mrb, result, out - RSTRING_PTR(result));
}

static mrb_value translate_copy(mrb_state *mrb, mrb_value self, mrb_bool squeeze) {
  mrb_value result = translate(mrb, self, squeeze);
  return mrb_nil_p(result) ? mrb_str_dup(mrb, self) : result;
}

static mrb_value translate_in_place(mrb_state *mrb, mrb_value self, mrb_bool squeeze) {
  str_check_frozen(mrb, self);
  mrb_value result = translate(mrb, self, squeeze);
  return mrb_nil_p(result) ? result : mrb_str_replace(mrb, self, result);
}

static mrb_value str_tr(mrb_state *mrb, mrb_value self) { return translate_copy(mrb, self, FALSE); }
static mrb_value str_tr_s(mrb_state *mrb, mrb_value self) { return translate_copy(mrb, self, TRUE); }
static mrb_value str_tr_bang(mrb_state *mrb, mrb_value self) { return translate_in_place(mrb, self, FALSE); }
static mrb_value str_tr_s_bang(mrb_state *mrb, mrb_value self) { return translate_in_place(mrb, self, TRUE); }

DEFINE_BANG(str_delete)
DEFINE_BANG(str_squeeze)

void mrb_init_string_translate(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(count), str_count, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(delete), str_delete, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(delete), str_delete_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(squeeze), str_squeeze, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(squeeze), str_squeeze_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(tr), str_tr, MRB_ARGS_REQ(2));
  STRING_METHOD(MRB_SYM_B(tr), str_tr_bang, MRB_ARGS_REQ(2));
  STRING_METHOD(MRB_SYM(tr_s), str_tr_s, MRB_ARGS_REQ(2));
  STRING_METHOD(MRB_SYM_B(tr_s), str_tr_s_bang, MRB_ARGS_REQ(2));
}
