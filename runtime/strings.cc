#include "runtime/internal.h"

namespace rb {
namespace {

// A String of one ASCII character of another.
RB_INLINE Value character_of(Value string, Int offset) {
  return ascii_character(as<RString>(string)->ptr[offset], mrb_str_encoding({string}));
}

RB_NOINLINE Value any_character(Value string, Value index) {
  return without_arena([&](mrb_state* mrb) {
    Int length = mrb_str_char_len(mrb, {string}), i = mrb_integer(mrb_value{index});
    return i < -length || i >= length ? mrb_nil_value() : mrb_str_substr(mrb, {string}, i, 1);
  });
}

RB_NOINLINE Value any_character_at_offset(Value string, Value offset) {
  return without_arena(
      [&](mrb_state* mrb) { return mrb_str_char_at_offset(mrb, {string}, mrb_integer(mrb_value{offset})); });
}

}  // namespace

Value new_string(const char* text, Int length) {
  return without_arena([&](mrb_state* mrb) { return mrb_str_new_static(mrb, text, length); });
}

// What mrb_str_interpolate can print by itself is left as it is.
Value to_s(Here here, Value value) {
  if (is_heap(value) ? as(value)->tt == MRB_TT_STRING
                     : !is_flonum(value) && !(state()->redefined & MRB_REDEFINED_TO_S))
    return value;
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_vm_to_s(mrb, {value}); });
}

Value interpolate(Here here, Values parts) {
  return call_mruby(
      here, [&](mrb_state* mrb) { return mrb_str_interpolate(mrb, parts.size(), values(parts.begin())); });
}

Value intern(Here here, Value string) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_str_intern(mrb, {string}); });
}

Value compile_regexp(Here here, Value& slot, const Datum* source, int flags) {
  return keep(slot, call_mruby(here, [&](mrb_state* mrb) {
                return mrb_funcall_id(mrb, {build(source)}, MRB_SYM(__regexp_literal), 1,
                                      mrb_fixnum_value(flags));
              }));
}

void set_match(Here here, Value match) {
  call_mruby(here, [&](mrb_state* mrb) { mrb_vm_match_assign(mrb, {match}); });
}

Value string_at(Value string, Value index) {
  bool simple =
      is_fixnum(index) && index >> 1 < Value(string_bytesize(string)) && RSTR_ASCII_P(as<RString>(string));
  return RB_LIKELY(simple) ? character_of(string, index >> 1) : any_character(string, index);
}

Value string_at_offset(Value string, Value offset) {
  bool simple =
      offset >> 1 < Value(string_bytesize(string)) && int8_t(as<RString>(string)->ptr[offset >> 1]) >= 0;
  return RB_LIKELY(simple) ? character_of(string, offset >> 1) : any_character_at_offset(string, offset);
}

Value string_append(Here here, Value string, Value other) {
  state()->frame = here.enter();
  return mrb_str_cat_str(state(), {string}, {other}).w;
}

Value string_plus(Here here, Value string, Value other) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_str_plus(mrb, {string}, {other}); });
}

Value string_compare(Value string, Value other) { return fixnum(mrb_str_cmp(state(), {string}, {other})); }

Value string_ord_slowly(Here here, Value string) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_funcall_id(mrb, {string}, MRB_SYM(ord), 0); });
}

void string_setbyte_slowly(Here here, Value string, Value index, Value byte) {
  call_mruby(here, [&](mrb_state* mrb) {
    mrb_funcall_id(mrb, {string}, MRB_SYM(setbyte), 2, mrb_value{index}, mrb_value{byte});
  });
}

}  // namespace rb
