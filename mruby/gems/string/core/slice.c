// Reading and replacing parts of a String by position.
#include "text.h"

typedef struct {
  mrb_int start, len;
} span;

mrb_bool mrb_str_beg_len(mrb_int size, mrb_int *start, mrb_int *len) {
  if (*start < 0) *start += size;
  if (*start < 0 || *start > size || *len < 0) return FALSE;
  if (*len > size - *start) *len = size - *start;
  return TRUE;
}

// For a start a few characters from the end, as when the last one of a growing String is read.
static mrb_bool last_chars_to_bytes(mrb_value str, span *part) {
  mrb_int start = RSTRING_LEN(str), end = start;
  for (mrb_int left = -part->start; left > 0; left--) {
    if (start == 0) return FALSE;
    if (left == part->len) end = start;
    start = str_char_start(str, start - 1);
  }
  *part = (span){start, part->len == 0 ? 0 : end - start};
  return TRUE;
}

// Counts the whole String only if it must.
static mrb_bool utf8_chars_to_bytes(mrb_state *mrb, mrb_value str, span *part) {
  mrb_int size = RSTRING_LEN(str);
  if (part->start < 0 && part->start > -64 && part->len >= 0) return last_chars_to_bytes(str, part);
  if (part->start < 0) part->start += mrb_str_char_len(mrb, str);
  if (part->start < 0 || part->len < 0) return FALSE;
  mrb_int start = mrb_str_char_to_byte(mrb, str, part->start);
  if (start == size && part->start > mrb_str_char_len(mrb, str)) return FALSE;
  if (part->len >= size - start) {
    part->len = size - start;
  } else if (part->len == 1) {
    part->len = str_width_at(str, start);
  } else {
    part->len = mrb_str_char_to_byte(mrb, str, part->start + part->len) - start;
  }
  part->start = start;
  return TRUE;
}

static inline mrb_bool chars_to_bytes(mrb_state *mrb, mrb_value str, span *part) {
  mrb_bool single_byte =
      RSTRING_LEN(str) < 256 ? mrb_str_single_byte_p(str) : !str_utf8_p(str) || RSTR_ASCII_P(RSTRING(str));
  return single_byte ? mrb_str_beg_len(RSTRING_LEN(str), &part->start, &part->len)
                     : utf8_chars_to_bytes(mrb, str, part);
}

static mrb_bool range_span(mrb_state *mrb, mrb_value str, mrb_value range, mrb_bool in_bytes, span *part) {
  mrb_value first = mrb_range_beg(mrb, range), last = mrb_range_end(mrb, range);
  mrb_bool exclusive = mrb_range_excl_p(mrb, range) && !mrb_nil_p(last);
  mrb_int start = mrb_nil_p(first) ? 0 : to_index(mrb, first),
          end = mrb_nil_p(last) ? -1 : to_index(mrb, last);
  mrb_int size = RSTRING_LEN(str);
  if (!in_bytes && (start < 0 || end < -1 || (end < 0 && exclusive))) size = mrb_str_char_len(mrb, str);
  if (start < 0) start += size;
  if (start < 0 || start > size) return FALSE;
  if (end < 0) end += size;
  end = end >= size ? size : end + !exclusive;
  *part = (span){start, end > start ? end - start : 0};
  return in_bytes || chars_to_bytes(mrb, str, part);
}

// The bytes that the arguments of `[]` select. `length` may be undef.
static inline mrb_bool select_span(mrb_state *mrb, mrb_value str, mrb_value index, mrb_value length,
                                   span *part) {
  if (!mrb_fixnum_p(index) && mrb_undef_p(length)) {
    if (mrb_range_p(index)) return range_span(mrb, str, index, FALSE, part);
    if (mrb_string_p(index)) {
      *part = (span){mrb_str_find(mrb, str, index, 0), RSTRING_LEN(index)};
      return part->start >= 0;
    }
  }
  part->start = to_index(mrb, index);
  part->len = mrb_undef_p(length) ? 1 : to_index(mrb, length);
  return chars_to_bytes(mrb, str, part);
}

// One index names a character, and there is none at the end.
static inline mrb_bool past_end_p(mrb_value index, mrb_value length, span part) {
  return part.len == 0 && mrb_undef_p(length) && !mrb_range_p(index) && !mrb_string_p(index);
}

MRB_API mrb_value mrb_str_substr(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len) {
  span part = {start, len};
  return chars_to_bytes(mrb, str, &part) ? mrb_str_byte_subseq(mrb, str, part.start, part.len)
                                         : mrb_nil_value();
}

mrb_value mrb_str_aref(mrb_state *mrb, mrb_value str, mrb_value index, mrb_value length) {
  span part;
  if (!select_span(mrb, str, index, length, &part) || past_end_p(index, length, part)) return mrb_nil_value();
  return mrb_string_p(index) ? mrb_str_dup(mrb, index) : mrb_str_byte_subseq(mrb, str, part.start, part.len);
}

static mrb_value str_aref(mrb_state *mrb, mrb_value self) {
  argument_pair arguments = str_argument_pair(mrb, 1, 2);
  return mrb_str_aref(mrb, self, arguments.first, arguments.second);
}

static mrb_noreturn void out_of_string(mrb_state *mrb, mrb_value index, mrb_value length) {
  if (mrb_range_p(index)) mrb_raisef(mrb, E_RANGE_ERROR, "%!v out of range", index);
  if (mrb_string_p(index)) mrb_raise(mrb, E_INDEX_ERROR, "string not matched");
  if (mrb_fixnum_p(length) && mrb_fixnum(length) < 0)
    mrb_raisef(mrb, E_INDEX_ERROR, "negative length %v", length);
  mrb_raisef(mrb, E_INDEX_ERROR, "index %v out of string", index);
}

static mrb_value str_aset(mrb_state *mrb, mrb_value self) {
  mrb_int argc;
  const mrb_value *argv = str_arguments(mrb, &argc, 2, 3);
  mrb_value index = argv[0], length = argc == 3 ? argv[1] : mrb_undef_value(), given = argv[argc - 1];
  mrb_value replacement = mrb_str_coerce(mrb, given);
  span part;
  if (!select_span(mrb, self, index, length, &part)) out_of_string(mrb, index, length);
  mrb_str_splice(mrb, self, part.start, part.len, replacement);
  return given;
}

static mrb_value str_slice_bang(mrb_state *mrb, mrb_value self) {
  argument_pair arguments = str_argument_pair(mrb, 1, 2);
  str_check_frozen(mrb, self);
  span part;
  if (!select_span(mrb, self, arguments.first, arguments.second, &part) ||
      past_end_p(arguments.first, arguments.second, part)) {
    return mrb_nil_value();
  }
  mrb_value removed = mrb_str_byte_subseq(mrb, self, part.start, part.len);
  mrb_str_splice_bytes(mrb, self, part.start, part.len, mrb_str_new_lit(mrb, ""));
  return removed;
}

static mrb_value str_insert(mrb_state *mrb, mrb_value self) {
  argument_pair arguments = str_argument_pair(mrb, 2, 2);
  mrb_int index = to_index(mrb, arguments.first);
  mrb_value inserted = mrb_str_coerce(mrb, arguments.second);
  if (index == -1) return mrb_str_cat_str(mrb, self, inserted);
  if (index < 0) index++;
  span part = {index, 0};
  if (!chars_to_bytes(mrb, self, &part)) out_of_string(mrb, mrb_int_value(mrb, index), mrb_undef_value());
  mrb_str_splice(mrb, self, part.start, 0, inserted);
  return self;
}

static mrb_bool select_bytes(mrb_state *mrb, mrb_value str, mrb_value index, mrb_value length, span *part) {
  if (mrb_undef_p(length) && mrb_range_p(index)) return range_span(mrb, str, index, TRUE, part);
  part->start = to_index(mrb, index);
  part->len = mrb_undef_p(length) ? 1 : to_index(mrb, length);
  return mrb_str_beg_len(RSTRING_LEN(str), &part->start, &part->len);
}

static mrb_value str_byteslice(mrb_state *mrb, mrb_value self) {
  argument_pair arguments = str_argument_pair(mrb, 1, 2);
  span part;
  if (!select_bytes(mrb, self, arguments.first, arguments.second, &part) ||
      past_end_p(arguments.first, arguments.second, part)) {
    return mrb_nil_value();
  }
  return mrb_str_byte_subseq(mrb, self, part.start, part.len);
}

static span whole_chars(mrb_state *mrb, mrb_value str, mrb_value index, mrb_value length) {
  if (mrb_undef_p(length) && !mrb_range_p(index)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Range)", index);
  }
  span part;
  if (!select_bytes(mrb, str, index, length, &part)) out_of_string(mrb, index, length);
  mrb_int edge = str_boundary_p(str, part.start) ? part.start + part.len : part.start;
  if (!str_boundary_p(str, edge))
    mrb_raisef(mrb, E_INDEX_ERROR, "offset %i does not land on character boundary", edge);
  return part;
}

static mrb_value str_bytesplice(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv, none = mrb_undef_value();
  mrb_int argc;
  mrb_get_args(mrb, "*", &argv, &argc);
  if (argc != 2 && argc != 3 && argc != 5) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "wrong number of arguments (given %i, expected 2, 3, or 5)", argc);
  }
  mrb_bool ranges = argc == 2 || (argc == 3 && !mrb_integer_p(argv[0]));
  const mrb_value *rest = argv + (ranges ? 1 : 2);
  mrb_value source = mrb_str_dup(mrb, mrb_str_coerce(mrb, rest[0]));
  if (rest + 1 < argv + argc) {
    span taken = whole_chars(mrb, source, rest[1], ranges ? none : rest[2]);
    source = mrb_str_byte_subseq(mrb, source, taken.start, taken.len);
  }
  span part = whole_chars(mrb, self, argv[0], ranges ? none : argv[1]);
  mrb_str_splice(mrb, self, part.start, part.len, source);
  return self;
}

static mrb_value str_getbyte(mrb_state *mrb, mrb_value self) {
  mrb_int index = to_index(mrb, only_argument(mrb));
  if (index < 0) index += RSTRING_LEN(self);
  if (index < 0 || index >= RSTRING_LEN(self)) return mrb_nil_value();
  return mrb_fixnum_value((uint8_t)RSTRING_PTR(self)[index]);
}

static mrb_value str_setbyte(mrb_state *mrb, mrb_value self) {
  argument_pair arguments = str_argument_pair(mrb, 2, 2);
  mrb_int index = to_index(mrb, arguments.first);
  uint8_t byte = to_wrapped(mrb, arguments.second);
  if (index < -RSTRING_LEN(self) || index >= RSTRING_LEN(self)) {
    out_of_string(mrb, mrb_int_value(mrb, index), mrb_undef_value());
  }
  (byte < 0x80 ? mrb_str_modify_keep_ascii : mrb_str_modify)(mrb, RSTRING(self));
  RSTRING_PTR(self)[index < 0 ? index + RSTRING_LEN(self) : index] = byte;
  return arguments.second;
}

static mrb_value str_chr(mrb_state *mrb, mrb_value self) {
  return mrb_str_byte_subseq(mrb, self, 0, RSTRING_LEN(self) ? str_width_at(self, 0) : 0);
}

static mrb_value str_ord(mrb_state *mrb, mrb_value self) {
  if (RSTRING_LEN(self) == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "empty string");
  mrb_int offset = 0;
  uint32_t code = str_next_code(self, &offset);
  if (code > 0x7f && offset == 1) mrb_str_check_valid(mrb, self);
  return mrb_fixnum_value(code);
}

void mrb_init_string_slice(mrb_state *mrb) {
  STRING_METHOD(MRB_OPSYM(aref), str_aref, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(slice), str_aref, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_OPSYM(aset), str_aset, MRB_ARGS_ARG(2, 1));
  STRING_METHOD(MRB_SYM_B(slice), str_slice_bang, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(insert), str_insert, MRB_ARGS_REQ(2));
  STRING_METHOD(MRB_SYM(byteslice), str_byteslice, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(bytesplice), str_bytesplice, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(getbyte), str_getbyte, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(setbyte), str_setbyte, MRB_ARGS_REQ(2));
  STRING_METHOD(MRB_SYM(chr), str_chr, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(ord), str_ord, MRB_ARGS_NONE());
}
