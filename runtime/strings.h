// Strings and Regexps.
#ifndef RUNTIME_STRINGS_H_
#define RUNTIME_STRINGS_H_

#include <mruby.h>
#include <mruby/string.h>

#include "runtime/frame.h"
#include "runtime/guard.h"

namespace rb {

Value new_string(const char* text, Int length);
RB_INLINE Value new_string(mrb_alloc_site& site, const char* text, Int length) {
  return word(mrb_heap_string_at(state(), &site, text, length));
}
Value to_s(Here here, Value value);
Value interpolate(Here here, Values parts);
Value intern(Here here, Value string);
Value compile_regexp(Here here, Value& slot, const Datum* source, int flags);
RB_INLINE Value regexp_literal(Here here, Value& slot, const Datum* source, int flags) {
  return slot ? slot : compile_regexp(here, slot, source, flags);
}
void set_match(Here here, Value match);

RB_INLINE Int string_bytesize(Value string) { return as<RString>(string)->len; }
RB_INLINE Int string_size(Value string) { return mrb_str_char_len(state(), {string}); }
RB_INLINE bool string_equal(Value a, Value b) {
  return string_bytesize(a) == string_bytesize(b) && mrb_str_equal(state(), {a}, {b});
}
RB_INLINE Value string_getbyte(Value string, Value index) {
  Int i = Int(index) >> 1, length = string_bytesize(string);
  if (i < 0) i += length;
  return is_fixnum(index) && Value(i) < Value(length) ? fixnum(uint8_t(as<RString>(string)->ptr[i])) : kNil;
}

RB_INLINE bool is_string_or_nil(Value value) { return value == kNil || is_kind<Kind::kString>(value); }

// These two take a String or nil. ASCII text equals the same bytes in any encoding.
RB_INLINE bool equals_ascii(Value string, const char* text, Int length) {
  return string && string_bytesize(string) == length &&
         !__builtin_memcmp(as<RString>(string)->ptr, text, length);
}
RB_INLINE Int sole_byte(Value string) {
  return string && string_bytesize(string) == 1 ? uint8_t(as<RString>(string)->ptr[0]) : 256;
}

// The character at an index or at an offset in bytes, or nil.
Value string_at(Value string, Value index);
Value string_at_offset(Value string, Value offset);

Value string_append(Here here, Value string, Value other);
Value string_plus(Here here, Value string, Value other);
__attribute__((pure)) Value string_compare(Value string, Value other);

Value string_ord_slowly(Here here, Value string);
RB_INLINE Value string_ord(Here here, Value string) {
  const RString* s = as<RString>(string);
  return RB_LIKELY(s->len > 0 && int8_t(s->ptr[0]) >= 0) ? fixnum(s->ptr[0])
                                                         : string_ord_slowly(here, string);
}

// A String's `aux` is 0 if it is frozen or shared.
void string_setbyte_slowly(Here here, Value string, Value index, Value byte);
RB_INLINE Value string_setbyte(Here here, Value string, Value index, Value byte) {
  RString* s = as<RString>(string);
  if (RB_UNLIKELY(!is_fixnum(index & byte) || index >> 1 >= Value(s->len) || s->aux == 0)) {
    string_setbyte_slowly(here, string, index, byte);
  } else {
    s->ptr[index >> 1] = char(byte >> 1);
    if ((byte & 256) || !RSTR_ASCII_P(s)) s->flags &= ~MRB_STR_CACHE_MASK;
  }
  return byte;
}

}  // namespace rb

#endif  // RUNTIME_STRINGS_H_
