// Turning other values into Strings.
#include "text.h"

const char mrb_digitmap[] = "0123456789abcdefghijklmnopqrstuvwxyz";

uint64_t mrb_str_coerce_wrapped(mrb_state *mrb, mrb_value value) {
  value = mrb_ensure_integer_type(mrb, value);
  if (mrb_integer_p(value)) return mrb_integer(value);
  mrb_value low = mrb_bint_and(mrb, value, mrb_bint_new_uint64(mrb, UINT64_MAX));
  return mrb_integer_p(low) ? (uint64_t)mrb_integer(low) : mrb_bint_as_uint64(mrb, low);
}

mrb_value mrb_str_enumerator(mrb_state *mrb, mrb_value self, mrb_sym method, mrb_sym size_method) {
  return mrb_funcall_id(mrb, self, MRB_SYM(__sized_enum), 2, mrb_symbol_value(method),
                        mrb_symbol_value(size_method));
}

MRB_API mrb_value mrb_obj_as_string(mrb_state *mrb, mrb_value value) {
  if (mrb_string_p(value)) return value;
  if (mrb_fixnum_p(value) && !(mrb->redefined & MRB_REDEFINED_TO_S))
    return mrb_decimal_text(mrb, mrb_fixnum(value));
  return mrb_vm_to_s(mrb, value);
}

MRB_API void mrb_str_concat(mrb_state *mrb, mrb_value self, mrb_value other) {
  mrb_str_cat_str(mrb, self, mrb_obj_as_string(mrb, other));
}

MRB_API mrb_value mrb_str_append(mrb_state *mrb, mrb_value str, mrb_value other) {
  return mrb_str_cat_str(mrb, str, mrb_str_coerce(mrb, other));
}

MRB_API mrb_value mrb_str_intern(mrb_state *mrb, mrb_value self) {
  mrb_sym known = mrb_vm_short_symbol(mrb, self);
  if (known) return mrb_symbol_value(known);
  if (str_broken_p(self)) {
    mrb_raisef(mrb, mrb_exc_get_id(mrb, MRB_SYM(EncodingError)), "invalid symbol in encoding %s :%!v",
               mrb_encoding_name(mrb_str_encoding(self)), self);
  }
  return mrb_symbol_value(mrb_intern_str(mrb, self));
}

// A Symbol keeps no encoding: its bytes decide.
MRB_API mrb_value mrb_symbol_text(mrb_state *mrb, mrb_sym symbol) {
  const mrb_short_name *known = mrb_vm_short_name(mrb, symbol);
  if (known) {
    mrb_short_name name = *known;  // A finaliser may reuse the entry.
    mrb_value text = mrb_str_alloc(mrb, name.length, MRB_ENC_ASCII | MRB_CR_ASCII);
    mrb_copy_short(RSTRING_PTR(text), name.text, name.length);
    return text;
  }
  mrb_int len;
  const char *name = mrb_sym_name_len(mrb, symbol, &len);
  mrb_value text = mrb_str_new(mrb, name, len);
  if (str_ascii_p(text)) return mrb_str_set_encoding(text, MRB_ENC_ASCII);
  return str_broken_p(text) ? mrb_str_set_encoding(text, MRB_ENC_BINARY) : text;
}

MRB_API mrb_value mrb_ptr_to_str(mrb_state *mrb, void *p) {
  char text[24];
  return mrb_str_new(mrb, text, snprintf(text, sizeof text, "0x%016" PRIxPTR, (uintptr_t)p));
}

char *mrb_write_decimal(char *end, mrb_int n) {
  uint64_t rest = n < 0 ? -(uint64_t)n : (uint64_t)n;
  do {
    *--end = '0' + rest % 10;
  } while (rest /= 10);
  if (n < 0) *--end = '-';
  return end;
}

static inline int decimal_length(mrb_int n) {
  uint64_t magnitude = n < 0 ? -(uint64_t)n : (uint64_t)n;
  int length = 1 + (n < 0);
  for (uint64_t limit = 10; magnitude >= limit; limit *= 10) length++;
  return length;
}

MRB_API mrb_value mrb_decimal_text(mrb_state *mrb, mrb_int n) {
  mrb_value text = mrb_str_alloc(mrb, decimal_length(n), MRB_ENC_ASCII | MRB_CR_ASCII);
  mrb_write_decimal(RSTRING_END(text), n);
  return text;
}

static mrb_value interpolate_by_appending(mrb_state *mrb, mrb_int count, const mrb_value *parts) {
  mrb_value result = str_buffer(mrb, 64, MRB_ENC_UTF8);
  for (mrb_int i = 0; i < count; i++) {
    mrb_value part = mrb_bigint_p(parts[i]) ? mrb_integer_to_str(mrb, parts[i], 10) : parts[i];
    mrb_str_cat_str(mrb, result, mrb_string_p(part) ? part : mrb_str_interpolate(mrb, 1, &part));
  }
  return result;
}

static inline const char *name_of(mrb_state *mrb, mrb_value part, mrb_int *len) {
  if (mrb_symbol_p(part)) return mrb_sym_name_len(mrb, mrb_symbol(part), len);
  *len = mrb_nil_p(part) ? 0 : mrb_test(part) ? 4 : 5;
  return mrb_test(part) ? "true" : "false";
}

static __attribute__((noinline)) mrb_value interpolate_any(mrb_state *mrb, mrb_int count,
                                                           const mrb_value *parts) {
  mrb_int total = 0, len;
  for (mrb_int i = 0; i < count; i++) {
    mrb_value part = parts[i];
    if (mrb_string_p(part)) {
      if (!str_utf8_p(part) && !str_ascii_p(part)) return interpolate_by_appending(mrb, count, parts);
      total += RSTRING_LEN(part);
    } else if (mrb_integer_p(part)) {
      total += decimal_length(mrb_integer(part));
    } else if (mrb_bigint_p(part)) {
      return interpolate_by_appending(mrb, count, parts);
    } else {
      name_of(mrb, part, &len);
      total += len;
    }
  }
  mrb_value result = mrb_str_alloc(mrb, total, MRB_ENC_UTF8);
  char *end = RSTRING_PTR(result) + total;
  for (mrb_int i = count - 1; i >= 0; i--) {
    mrb_value part = parts[i];
    if (mrb_string_p(part)) {
      end -= RSTRING_LEN(part);
      copy_bytes(end, RSTRING_PTR(part), RSTRING_LEN(part));
    } else if (mrb_integer_p(part)) {
      end = mrb_write_decimal(end, mrb_integer(part));
    } else {
      const char *name = name_of(mrb, part, &len);
      end -= len;
      copy_bytes(end, name, len);
    }
  }
  return result;
}

// Most interpolations join a few short pieces of ASCII, which takes one pass.
MRB_API mrb_value mrb_str_interpolate(mrb_state *mrb, mrb_int count, const mrb_value *parts) {
  enum { MAX_PARTS = 16 };
  if (count > MAX_PARTS) return interpolate_any(mrb, count, parts);
  char buffer[MAX_PARTS * MRB_SHORT_TEXT], *end = buffer + sizeof buffer, *start = end;
  for (const mrb_value *next = parts + count; next != parts;) {
    mrb_value part = *--next;
    const char *text;
    size_t len;
    if (mrb_string_p(part)) {
      text = RSTRING_PTR(part), len = RSTRING_LEN(part);
    } else if (mrb_fixnum_p(part)) {
      start = mrb_write_decimal(start, mrb_fixnum(part));
      continue;
    } else if (mrb_nil_p(part)) {
      continue;
    } else {
      const mrb_short_name *name = mrb_symbol_p(part) ? mrb_vm_short_name(mrb, mrb_symbol(part)) : NULL;
      if (!name) return interpolate_any(mrb, count, parts);
      text = name->text, len = name->length;
    }
    if (len > MRB_SHORT_TEXT || !mrb_copy_short(start -= len, text, len))
      return interpolate_any(mrb, count, parts);
  }
  mrb_value result = mrb_str_alloc(mrb, end - start, MRB_ENC_UTF8 | MRB_CR_ASCII);
  copy_bytes(RSTRING_PTR(result), start, end - start);
  return result;
}
