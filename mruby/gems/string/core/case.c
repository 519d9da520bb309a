// Upper and lower case, and comparison that ignores them.
#include <utf8proc.h>

#include "text.h"

typedef enum { UPCASE, DOWNCASE, SWAPCASE, CAPITALIZE, FOLD } case_change;
typedef enum { UNICODE_RULES, ASCII_RULES, TURKIC_RULES } case_rules;

enum { DOTTED_CAPITAL_I = 0x130, DOTLESS_SMALL_I = 0x131, COMBINING_DOT = 0x307, MAPPED_MAX = 3 };

// 0x20 in each byte that lies between `first` and `first + 25`.
static inline uint64_t letter_bits(uint64_t word, char first) {
  const uint64_t ones = HIGH_BITS >> 7, low = word & ~HIGH_BITS;
  return ((low + ones * (0x80 - first)) & ~(low + ones * (0x80 - first - 26)) & ~word & HIGH_BITS) >> 2;
}

static inline uint64_t change_word(uint64_t word, case_change change) {
  if (change == UPCASE) return word ^ letter_bits(word, 'a');
  return word ^ (change == SWAPCASE ? letter_bits(word | HIGH_BITS >> 2, 'a') : letter_bits(word, 'A'));
}

static inline mrb_value change_ascii(mrb_state *mrb, mrb_value str, case_change change) {
  mrb_int len = RSTRING_LEN(str), at = 0;
  mrb_value result = mrb_str_alloc(mrb, len, str_inherited_flags(str));
  const char *p = RSTRING_PTR(str);
  char *out = RSTRING_PTR(result);
  uint64_t word = 0;
  if (len < 8) {
    copy_bytes((char *)&word, p, len);
    word = change_word(word, change);
    copy_bytes(out, (char *)&word, len);
  }
  for (; len >= 8 && at < len; at += 8) {
    if (at > len - 8) at = len - 8;
    word = change_word(load64(p + at), change);
    memcpy(out + at, &word, 8);
  }
  if (change == CAPITALIZE && len > 0) out[0] = TOUPPER(out[0]);
  return result;
}

static int fold_code(int32_t code, int32_t *out) {
  return utf8proc_decompose_char(code, out, MAPPED_MAX, UTF8PROC_CASEFOLD, NULL);
}

static int lower_code(int32_t code, int32_t *out) {
  out[0] = utf8proc_tolower(code);
  out[1] = COMBINING_DOT;
  return code == DOTTED_CAPITAL_I ? 2 : 1;
}

// A letter whose capital is several letters (ß, ﬁ) folds to the small forms of those.
static int upper_code(int32_t code, int32_t *out, mrb_bool title) {
  int count = utf8proc_category(code) == UTF8PROC_CATEGORY_LU ? 1 : fold_code(code, out);
  if (count == 1) {
    out[0] = title ? utf8proc_totitle(code) : utf8proc_toupper(code);
    return 1;
  }
  // Greek letters with an iota below have title forms of their own.
  if (title && code >= 0x1f80 && code <= 0x1fff && out[count - 1] == 0x3b9) {
    if (utf8proc_totitle(code) != code || utf8proc_category(code) == UTF8PROC_CATEGORY_LT) {
      out[0] = utf8proc_totitle(code);
      return 1;
    }
    out[count - 1] = 0x345;
  }
  for (int i = 0; i < count; i++) {
    int32_t small = out[i];
    out[i] = utf8proc_toupper(small);
    if (title && out[i] != small) break;
  }
  return count;
}

static int change_code(int32_t code, int32_t *out, case_change change, case_rules rules) {
  if (change == SWAPCASE) change = utf8proc_tolower(code) != code ? DOWNCASE : UPCASE;
  mrb_bool lower = change == DOWNCASE || change == FOLD;
  if (rules == TURKIC_RULES && (lower ? code == 'I' || code == DOTTED_CAPITAL_I : code == 'i')) {
    out[0] = code == 'i' ? DOTTED_CAPITAL_I : code == 'I' ? DOTLESS_SMALL_I : 'i';
    return 1;
  }
  if (code < 0x80) {
    out[0] = lower ? TOLOWER(code) : TOUPPER(code);
    return 1;
  }
  if (lower) return change == FOLD ? fold_code(code, out) : lower_code(code, out);
  return upper_code(code, out, change == CAPITALIZE);
}

static mrb_value change_unicode(mrb_state *mrb, mrb_value str, case_change change, case_rules rules) {
  if (str_broken_p(str)) mrb_raise(mrb, E_ARGUMENT_ERROR, "input string invalid");
  // No character grows to more than three times its bytes.
  mrb_value result = mrb_str_alloc(mrb, 3 * RSTRING_LEN(str), MRB_ENC_UTF8);
  char *out = RSTRING_PTR(result);
  for (mrb_int at = 0; at < RSTRING_LEN(str);) {
    int32_t codes[MAPPED_MAX];
    int count = change_code(str_next_code(str, &at), codes, change, rules);
    for (int i = 0; i < count; i++) out += mrb_utf8_encode(out, codes[i]);
    if (change == CAPITALIZE) change = DOWNCASE;
  }
  return mrb_str_resize(mrb, result, out - RSTRING_PTR(result));
}

static inline mrb_value change_case(mrb_state *mrb, mrb_value str, case_change change, case_rules rules) {
  if (rules == TURKIC_RULES ? !str_utf8_p(str) : rules == ASCII_RULES || mrb_str_single_byte_p(str)) {
    return change_ascii(mrb, str, change);
  }
  return change_unicode(mrb, str, change, rules);
}

static case_rules read_options(mrb_state *mrb, case_change *change) {
  mrb_int argc = argument_count(mrb);
  const mrb_value *argv = argument_list(mrb);
  if (argc > 2) mrb_raise(mrb, E_ARGUMENT_ERROR, "too many options");
  mrb_sym first = mrb_symbol_p(argv[0]) ? mrb_symbol(argv[0]) : 0;
  if (!first) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Symbol)", argv[0]);
  if (first == MRB_SYM(turkic) || first == MRB_SYM(lithuanian)) {
    mrb_sym other = first == MRB_SYM(turkic) ? MRB_SYM(lithuanian) : MRB_SYM(turkic);
    if (argc == 2 && !mrb_obj_eq(mrb, argv[1], mrb_symbol_value(other))) {
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid second option: %v", argv[1]);
    }
    return first == MRB_SYM(turkic) || argc == 2 ? TURKIC_RULES : UNICODE_RULES;
  }
  if (argc == 2) mrb_raise(mrb, E_ARGUMENT_ERROR, "no option after :ascii or :fold expected");
  if (first == MRB_SYM(ascii)) return ASCII_RULES;
  if (first != MRB_SYM(fold)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid option: %n", first);
  if (*change != DOWNCASE) mrb_raise(mrb, E_ARGUMENT_ERROR, "option :fold only allowed for downcasing");
  *change = FOLD;
  return UNICODE_RULES;
}

static inline mrb_value case_method(mrb_state *mrb, mrb_value self, case_change change) {
  case_rules rules = argument_count(mrb) ? read_options(mrb, &change) : UNICODE_RULES;
  return change_case(mrb, self, change, rules);
}

static mrb_value str_upcase(mrb_state *mrb, mrb_value self) { return case_method(mrb, self, UPCASE); }
static mrb_value str_downcase(mrb_state *mrb, mrb_value self) { return case_method(mrb, self, DOWNCASE); }
static mrb_value str_swapcase(mrb_state *mrb, mrb_value self) { return case_method(mrb, self, SWAPCASE); }
static mrb_value str_capitalize(mrb_state *mrb, mrb_value self) { return case_method(mrb, self, CAPITALIZE); }

DEFINE_BANG(str_upcase)
DEFINE_BANG(str_downcase)
DEFINE_BANG(str_swapcase)
DEFINE_BANG(str_capitalize)

// Nil if the argument cannot be compared with the receiver.
static mrb_value comparable_argument(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_check_string_type(mrb, only_argument(mrb));
  mrb_encoding common;
  return mrb_nil_p(other) || mrb_str_try_common_encoding(self, other, &common) ? other : mrb_nil_value();
}

static int compare_ascii_folded(mrb_value a, mrb_value b) {
  const uint8_t *p = (const uint8_t *)RSTRING_PTR(a), *q = (const uint8_t *)RSTRING_PTR(b);
  mrb_int a_len = RSTRING_LEN(a), b_len = RSTRING_LEN(b);
  for (mrb_int i = 0; i < a_len && i < b_len; i++) {
    if (p[i] != q[i] && TOLOWER(p[i]) != TOLOWER(q[i])) return TOLOWER(p[i]) < TOLOWER(q[i]) ? -1 : 1;
  }
  return (a_len > b_len) - (a_len < b_len);
}

static mrb_value str_casecmp(mrb_state *mrb, mrb_value self) {
  mrb_value other = comparable_argument(mrb, self);
  return mrb_nil_p(other) ? other : mrb_fixnum_value(compare_ascii_folded(self, other));
}

static mrb_value str_casecmp_p(mrb_state *mrb, mrb_value self) {
  mrb_value other = comparable_argument(mrb, self);
  if (mrb_nil_p(other)) return other;
  if (str_ascii_p(self) && str_ascii_p(other)) return mrb_bool_value(compare_ascii_folded(self, other) == 0);
  mrb_value folded = change_case(mrb, self, FOLD, UNICODE_RULES);
  return mrb_bool_value(mrb_str_equal(mrb, folded, change_case(mrb, other, FOLD, UNICODE_RULES)));
}

void mrb_init_string_case(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(upcase), str_upcase, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(downcase), str_downcase, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(swapcase), str_swapcase, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(capitalize), str_capitalize, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(upcase), str_upcase_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(downcase), str_downcase_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(swapcase), str_swapcase_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(capitalize), str_capitalize_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(casecmp), str_casecmp, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM_Q(casecmp), str_casecmp_p, MRB_ARGS_REQ(1));
}
