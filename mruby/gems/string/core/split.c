// Cutting a String into fields, lines, characters, code points and bytes.
#include <utf8proc.h>

#include "text.h"

// Collects pieces in an Array, or yields them.
typedef struct {
  mrb_value text;    // with a block, a copy that the block cannot change
  mrb_value result;  // the Array, or the receiver
  mrb_value block;
  mrb_int held_empty;
  int arena;
} sink;

static inline sink open_sink(mrb_state *mrb, mrb_value self, mrb_value block, mrb_int capacity) {
  sink out = {.text = self, .result = self, .block = block};
  mrb_str_coderange(self);  // so that the pieces of ASCII text know that they are
  if (mrb_nil_p(block)) {
    out.result = mrb_ary_new_capa(mrb, capacity);
  } else {
    out.text = mrb_str_dup(mrb, self);
  }
  out.arena = mrb_gc_arena_save(mrb);
  return out;
}

static inline void emit(mrb_state *mrb, const sink *out, mrb_value piece) {
  if (mrb_nil_p(out->block)) {
    mrb_ary_push(mrb, out->result, piece);
  } else {
    mrb_yield(mrb, out->block, piece);
  }
  mrb_gc_arena_restore(mrb, out->arena);
}

static inline void emit_text(mrb_state *mrb, const sink *out, mrb_int start, mrb_int end) {
  emit(mrb, out, mrb_str_byte_subseq(mrb, out->text, start, end - start));
}

// Without a limit, empty fields wait for a later one that is not empty.
static inline void emit_field(mrb_state *mrb, sink *out, mrb_int start, mrb_int end, mrb_int limit) {
  if (start == end && limit == 0) {
    out->held_empty++;
    return;
  }
  for (; out->held_empty > 0; out->held_empty--) emit_text(mrb, out, 0, 0);
  emit_text(mrb, out, start, end);
}

// Both return where the last field starts.
static mrb_int split_words(mrb_state *mrb, sink *out, mrb_int limit) {
  const char *p = RSTRING_PTR(out->text);
  mrb_int len = RSTRING_LEN(out->text), at = 0;
  for (mrb_int fields = 1;; fields++) {
    while (at < len && space_p(p[at])) at++;
    mrb_int start = at;
    if (fields == limit) return start;
    while (at < len && !space_p(p[at])) at++;
    if (at == len) return start;
    emit_text(mrb, out, start, at);
  }
}

static inline mrb_int find_byte(mrb_value text, char byte, mrb_int from) {
  const char *found = memchr(RSTRING_PTR(text) + from, byte, RSTRING_LEN(text) - from);
  return found ? found - RSTRING_PTR(text) : -1;
}

static mrb_int split_at(mrb_state *mrb, sink *out, mrb_value separator, mrb_int limit) {
  mrb_int start = 0;
  for (mrb_int fields = 1; fields != limit && start < RSTRING_LEN(out->text); fields++) {
    mrb_int end = RSTRING_LEN(separator) == 0 ? start + str_width_at(out->text, start)
                  : RSTRING_LEN(separator) == 1
                      ? find_byte(out->text, RSTRING_PTR(separator)[0], start)
                      : mrb_str_index(mrb, out->text, RSTRING_PTR(separator), RSTRING_LEN(separator), start);
    if (end < 0) break;
    mrb_int next = end + RSTRING_LEN(separator);
    emit_field(mrb, out, start, end, limit);
    start = next;
  }
  return start;
}

static mrb_value str_split(mrb_state *mrb, mrb_value self) {
  argument_pair arguments = str_argument_pair(mrb, 0, 2);
  mrb_int limit = mrb_undef_p(arguments.second) ? 0 : to_index(mrb, arguments.second);
  if (limit != (int)limit) {
    mrb_raisef(mrb, E_RANGE_ERROR, "integer %i too %s to convert to 'int'", limit,
               limit < 0 ? "small" : "big");
  }
  mrb_value separator = mrb_nil_value();
  if (mrb_undef_p(arguments.first) || mrb_nil_p(arguments.first)) {
    mrb_value given[] = {GLOBAL("$;"), mrb_fixnum_value(limit)};
    // It may be a Regexp.
    if (!mrb_nil_p(given[0]))
      return mrb_funcall_with_block(mrb, self, MRB_SYM(split), 2, given, given_block(mrb));
  } else {
    separator = mrb_check_string_type(mrb, arguments.first);
    if (mrb_nil_p(separator))
      mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Regexp)", arguments.first);
    str_check_compatible(mrb, self, separator);
    mrb_str_check_valid(mrb, separator);
    if (RSTRING_LEN(separator) == 1 && RSTRING_PTR(separator)[0] == ' ') separator = mrb_nil_value();
  }
  if (limit != 1) mrb_str_check_valid(mrb, self);
  mrb_int len = RSTRING_LEN(self), last = 0;
  sink out = open_sink(mrb, self, given_block(mrb), len < 64 ? len / 4 : 16);
  if (len == 0) return out.result;
  if (limit != 1)
    last = mrb_nil_p(separator) ? split_words(mrb, &out, limit) : split_at(mrb, &out, separator, limit);
  emit_field(mrb, &out, last, len, limit);
  return out.result;
}

// Finds the end of the paragraph at `start`: its text, its first two line breaks, and all of them.
static void find_paragraph(mrb_value text, mrb_int start, mrb_int *content_end, mrb_int *end, mrb_int *next) {
  const char *p = RSTRING_PTR(text);
  mrb_int len = RSTRING_LEN(text), at = start;
  while (at < len) {
    int breaks = 0;
    *content_end = at;
    while (at < len && (p[at] == '\n' || (p[at] == '\r' && at + 1 < len && p[at + 1] == '\n'))) {
      at += p[at] == '\r' ? 2 : 1;
      if (++breaks == 2) *end = at;
      *next = at;
    }
    if (breaks >= 2) return;
    if (breaks == 0) at++;
  }
  *content_end = *end = *next = len;
}

static mrb_value lines(mrb_state *mrb, mrb_value self, mrb_bool enumerate) {
  const mrb_sym name = MRB_SYM(chomp);
  mrb_value separator = mrb_undef_value(), option, block;
  const mrb_kwargs keywords = {1, 0, &name, &option, NULL};
  mrb_get_args(mrb, "|o:^", &separator, &keywords, &block);
  mrb_bool chomp = !mrb_undef_p(option) && mrb_test(option);
  if (mrb_undef_p(separator)) separator = GLOBAL("$/");
  if (enumerate && mrb_nil_p(block))
    return mrb_funcall_id(mrb, self, MRB_SYM(__line_enum), 2, separator, mrb_bool_value(chomp));
  if (!mrb_nil_p(separator)) {
    separator = mrb_str_dup(mrb, mrb_str_coerce(mrb, separator));
    str_check_compatible(mrb, self, separator);
  }
  sink out = open_sink(mrb, self, block, 0);
  mrb_int len = RSTRING_LEN(out.text);
  if (mrb_nil_p(separator)) {
    emit_text(mrb, &out, 0, len);
    return out.result;
  }
  for (mrb_int start = 0, content_end = 0, end = 0, next = 0; start < len; start = next) {
    if (RSTRING_LEN(separator) == 0) {
      find_paragraph(out.text, start, &content_end, &end, &next);
    } else if ((content_end = mrb_str_index(mrb, out.text, RSTRING_PTR(separator), RSTRING_LEN(separator),
                                            start)) < 0) {
      content_end = next = end = len;
    } else {
      next = end = content_end + RSTRING_LEN(separator);
      if (newline_p(separator))
        content_end = start + without_newline(RSTRING_PTR(out.text) + start, end - start);
    }
    emit_text(mrb, &out, start, chomp ? content_end : end);
  }
  return out.result;
}

static mrb_value str_lines(mrb_state *mrb, mrb_value self) { return lines(mrb, self, FALSE); }
static mrb_value str_each_line(mrb_state *mrb, mrb_value self) { return lines(mrb, self, TRUE); }

static mrb_value str_chars(mrb_state *mrb, mrb_value self) {
  sink out = open_sink(mrb, self, given_block(mrb), mrb_str_char_len(mrb, self));
  for (mrb_int at = 0, next; at < RSTRING_LEN(out.text); at = next) {
    next = at + str_width_at(out.text, at);
    emit_text(mrb, &out, at, next);
  }
  return out.result;
}

// The character at a byte offset, or nil at the end: the step of each_char.
MRB_API mrb_value mrb_str_char_at_offset(mrb_state *mrb, mrb_value self, mrb_int at) {
  if (at < 0 || at >= RSTRING_LEN(self)) return mrb_nil_value();
  return mrb_str_byte_subseq(mrb, self, at, mrb_str_single_byte_p(self) ? 1 : str_width_at(self, at));
}

static mrb_value str_char_at(mrb_state *mrb, mrb_value self) {
  return mrb_str_char_at_offset(mrb, self, to_index(mrb, only_argument(mrb)));
}

static mrb_value str_snapshot(mrb_state *mrb, mrb_value self) {
  return mrb_frozen_p(RSTRING(self)) ? self : mrb_str_dup(mrb, self);
}

static mrb_value str_bytes(mrb_state *mrb, mrb_value self) {
  mrb_value block = given_block(mrb);
  if (!mrb_nil_p(block)) return mrb_funcall_with_block(mrb, self, MRB_SYM(each_byte), 0, NULL, block);
  mrb_int len = RSTRING_LEN(self);
  mrb_value bytes = mrb_ary_new_capa(mrb, len), *out = RARRAY_PTR(bytes);
  const uint8_t *p = (const uint8_t *)RSTRING_PTR(self);
  for (mrb_int i = 0; i < len; i++) out[i] = mrb_fixnum_value(p[i]);
  ARY_SET_LEN(mrb_ary_ptr(bytes), len);
  return bytes;
}

static mrb_value str_codepoints(mrb_state *mrb, mrb_value self) {
  sink out = open_sink(mrb, self, given_block(mrb), mrb_str_char_len(mrb, self));
  if (str_utf8_p(self)) mrb_str_check_valid(mrb, self);
  for (mrb_int at = 0; at < RSTRING_LEN(out.text);)
    emit(mrb, &out, mrb_fixnum_value(str_next_code(out.text, &at)));
  return out.result;
}

static mrb_value str_each_codepoint(mrb_state *mrb, mrb_value self) {
  if (!mrb_block_given_p(mrb)) return mrb_str_enumerator(mrb, self, MRB_SYM(each_codepoint), MRB_SYM(chars));
  return str_codepoints(mrb, self);
}

static mrb_value str_grapheme_clusters(mrb_state *mrb, mrb_value self) {
  if (!str_utf8_p(self)) return str_chars(mrb, self);
  sink out = open_sink(mrb, self, given_block(mrb), 0);
  mrb_int start = 0, len = RSTRING_LEN(out.text);
  int32_t previous = 0, state = 0;
  for (mrb_int at = 0, next = 0; at < len; at = next) {
    int32_t code = str_next_code(out.text, &next);
    if (code > 0x7f && next == at + 1) code = 0;  // an invalid byte stands alone, as a control does
    if (at > 0 && utf8proc_grapheme_break_stateful(previous, code, &state)) {
      emit_text(mrb, &out, start, at);
      start = at;
    }
    previous = code;
  }
  if (len > 0) emit_text(mrb, &out, start, len);
  return out.result;
}

static mrb_value str_each_grapheme_cluster(mrb_state *mrb, mrb_value self) {
  if (mrb_block_given_p(mrb)) return str_grapheme_clusters(mrb, self);
  return mrb_str_enumerator(mrb, self, MRB_SYM(each_grapheme_cluster), MRB_SYM(grapheme_clusters));
}

void mrb_init_string_split(mrb_state *mrb) {
  SET_GLOBAL("$/", mrb_obj_freeze(mrb, mrb_str_new_lit(mrb, "\n")));
  STRING_METHOD(MRB_SYM(split), str_split, MRB_ARGS_OPT(2) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(lines), str_lines, MRB_ARGS_ANY() | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(each_line), str_each_line, MRB_ARGS_ANY() | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(chars), str_chars, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(bytes), str_bytes, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(codepoints), str_codepoints, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(each_codepoint), str_each_codepoint, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(grapheme_clusters), str_grapheme_clusters, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(each_grapheme_cluster), str_each_grapheme_cluster, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(__char_at), str_char_at, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(__snapshot), str_snapshot, MRB_ARGS_NONE());
}
