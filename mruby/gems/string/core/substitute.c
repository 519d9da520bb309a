// sub, gsub and scan of a String pattern. The regexp gem redefines them to take a Regexp and set `$~`.
#include "text.h"

static mrb_value pattern_argument(mrb_state *mrb, mrb_value given) {
  mrb_value pattern = mrb_check_string_type(mrb, given);
  if (mrb_nil_p(pattern)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Regexp)", given);
  return pattern;
}

// The first match after the one from `start` to `end`, or -1. An empty match steps over a character.
static mrb_int next_match(mrb_state *mrb, mrb_value text, mrb_value pattern, mrb_int start, mrb_int end) {
  if (end > start) return mrb_str_find(mrb, text, pattern, end);
  return end < RSTRING_LEN(text) ? end + str_width_at(text, end) : -1;
}

// Appends the replacement, with its references to the match from `start` to `end` filled in.
static void expand(mrb_state *mrb, mrb_value out, mrb_value replacement, mrb_value text, mrb_int start,
                   mrb_int end) {
  mrb_int copied = 0, len = RSTRING_LEN(replacement);
  for (mrb_int at = 0; at + 1 < len; at++) {
    if (RSTRING_PTR(replacement)[at] != '\\') continue;
    char letter = RSTRING_PTR(replacement)[++at];
    if (letter == 'k' && at + 1 < len && RSTRING_PTR(replacement)[at + 1] == '<') {
      mrb_raise(mrb, E_INDEX_ERROR, "undefined group name reference");
    }
    if (!ISDIGIT(letter) && !memchr("\\&`'+", letter, 5)) continue;
    mrb_str_cat_part(mrb, out, replacement, copied, at - copied - (letter != '\\'));
    copied = at + 1;
    if (letter == '0' || letter == '&') mrb_str_cat_part(mrb, out, text, start, end - start);
    if (letter == '`') mrb_str_cat_part(mrb, out, text, 0, start);
    if (letter == '\'') mrb_str_cat_part(mrb, out, text, end, RSTRING_LEN(text) - end);
  }
  mrb_str_cat_part(mrb, out, replacement, copied, len - copied);
}

static mrb_value substitute(mrb_state *mrb, mrb_value self, mrb_bool all, mrb_bool in_place) {
  mrb_value block = given_block(mrb), table = mrb_nil_value(), replacement = mrb_nil_value();
  argument_pair arguments = str_argument_pair(mrb, 1, 2);
  if (in_place) str_check_frozen(mrb, self);
  if (!mrb_undef_p(arguments.second)) {
    if (!mrb_string_p(arguments.second)) table = mrb_check_hash_type(mrb, arguments.second);
    if (mrb_nil_p(table)) replacement = mrb_str_coerce(mrb, arguments.second);
  } else if (mrb_nil_p(block)) {
    if (!all) mrb_argnum_error(mrb, 1, 1, 2);
    mrb_value name = mrb_symbol_value(in_place ? MRB_SYM_B(gsub) : MRB_SYM(gsub));
    return mrb_funcall_id(mrb, self, MRB_SYM(to_enum), 2, name, arguments.first);
  }
  mrb_value text = self, pattern = pattern_argument(mrb, arguments.first);
  mrb_int start = mrb_str_find(mrb, text, pattern, 0), end = 0;
  if (start < 0) return in_place ? mrb_nil_value() : mrb_str_dup(mrb, self);
  // A block or a Hash runs Ruby, which may change either.
  if (mrb_nil_p(replacement)) {
    text = mrb_str_dup(mrb, text);
    pattern = mrb_str_dup(mrb, pattern);
  }
  mrb_value out = str_buffer(mrb, RSTRING_LEN(text), mrb_str_encoding(text));
  for (int arena = mrb_gc_arena_save(mrb); start >= 0; mrb_gc_arena_restore(mrb, arena)) {
    mrb_str_cat_part(mrb, out, text, end, start - end);
    end = start + RSTRING_LEN(pattern);
    if (mrb_nil_p(replacement)) {
      mrb_value match = mrb_str_byte_subseq(mrb, text, start, end - start);
      mrb_str_concat(mrb, out,
                     mrb_nil_p(table) ? mrb_yield(mrb, block, match) : mrb_hash_get(mrb, table, match));
      if (RSTRING_LEN(self) != RSTRING_LEN(text)) mrb_raise(mrb, E_RUNTIME_ERROR, "string modified");
    } else {
      expand(mrb, out, replacement, text, start, end);
    }
    start = all ? next_match(mrb, text, pattern, start, end) : -1;
  }
  mrb_str_cat_part(mrb, out, text, end, RSTRING_LEN(text) - end);
  return in_place ? mrb_str_replace(mrb, self, out) : out;
}

static mrb_value str_sub(mrb_state *mrb, mrb_value self) { return substitute(mrb, self, FALSE, FALSE); }
static mrb_value str_gsub(mrb_state *mrb, mrb_value self) { return substitute(mrb, self, TRUE, FALSE); }
static mrb_value str_sub_bang(mrb_state *mrb, mrb_value self) { return substitute(mrb, self, FALSE, TRUE); }
static mrb_value str_gsub_bang(mrb_state *mrb, mrb_value self) { return substitute(mrb, self, TRUE, TRUE); }

static mrb_value str_scan(mrb_state *mrb, mrb_value self) {
  mrb_value pattern = mrb_str_dup(mrb, pattern_argument(mrb, only_argument(mrb))), block = given_block(mrb);
  mrb_value text = mrb_str_dup(mrb, self), result = mrb_nil_p(block) ? mrb_ary_new(mrb) : self;
  mrb_str_check_valid(mrb, text);
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int start = mrb_str_find(mrb, text, pattern, 0); start >= 0;
       start = next_match(mrb, text, pattern, start, start + RSTRING_LEN(pattern))) {
    mrb_value match = mrb_str_byte_subseq(mrb, text, start, RSTRING_LEN(pattern));
    if (mrb_nil_p(block)) {
      mrb_ary_push(mrb, result, match);
    } else {
      mrb_yield(mrb, block, match);
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return result;
}

void mrb_init_string_substitute(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(sub), str_sub, MRB_ARGS_ARG(1, 1) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(gsub), str_gsub, MRB_ARGS_ARG(1, 1) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM_B(sub), str_sub_bang, MRB_ARGS_ARG(1, 1) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM_B(gsub), str_gsub_bang, MRB_ARGS_ARG(1, 1) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(scan), str_scan, MRB_ARGS_REQ(1) | MRB_ARGS_BLOCK());
}
