// MatchData, which is stored as mruby/match_data.h says.
#include <mruby.h>
#include <mruby/hash.h>
#include <mruby/heap.h>
#include <mruby/match_data.h>
#include <mruby/range.h>

#include "regexp.h"

enum { PATTERN = MRB_MATCH_PATTERN, SUBJECT = MRB_MATCH_SUBJECT, SPANS = MRB_MATCH_SPANS };
enum { START, END };

void re_freeze_subject(mrb_state *mrb, re_search *search) {
  if (MRB_FROZEN_P(RSTRING(search->subject))) return;
  search->subject = mrb_str_dup(mrb, search->subject);
  MRB_SET_FROZEN_FLAG(RSTRING(search->subject));
}

mrb_value re_new_match(mrb_state *mrb, re_search *search) {
  re_freeze_subject(mrb, search);
  mrb_value pattern = search->pattern;
  if (!search->regexp && !MRB_FROZEN_P(RSTRING(pattern))) pattern = mrb_str_dup(mrb, pattern);
  size_t size = SPANS + 2 * (size_t)(uint32_t)search->group_count;
  struct RArray *match;
  if (size <= MRB_ARY_EMBED_LEN_MAX) {
    match = mrb_heap_array(mrb, MRB_TT_STRUCT, mrb->regexp->match_class, size, size);
    mrb_gc_arena_push(mrb, match);
  } else {
    match = (struct RArray *)mrb_obj_alloc(mrb, MRB_TT_STRUCT, mrb->regexp->match_class);
    mrb_ary_resize(mrb, mrb_obj_value(match), size);
    mrb_gc_barrier_all(mrb, match);
  }
  mrb_value *fields = ARY_PTR(match);
  fields[PATTERN] = pattern;
  fields[SUBJECT] = search->subject;
  for (int32_t i = 0; i < search->group_count; i++) {
    fields[SPANS + 2 * i + START] = mrb_fixnum_value(search->spans[i][START]);
    fields[SPANS + 2 * i + END] = mrb_fixnum_value(search->spans[i][END]);
  }
  return mrb_obj_value(match);
}

static bool is_match(mrb_state *mrb, mrb_value value) {
  return mrb_type(value) == MRB_TT_STRUCT && mrb_obj_class(mrb, value) == mrb->regexp->match_class;
}

static inline const mrb_value *fields_of(mrb_state *mrb, mrb_value match) {
  if (RARRAY_LEN(match) == 0) mrb_raise(mrb, E_TYPE_ERROR, "uninitialized MatchData");
  return RARRAY_PTR(match);
}

static inline mrb_value subject_of(mrb_state *mrb, mrb_value match) { return fields_of(mrb, match)[SUBJECT]; }

static inline mrb_int group_count(mrb_state *mrb, mrb_value match) {
  fields_of(mrb, match);
  return (RARRAY_LEN(match) - SPANS) / 2;
}

static inline mrb_int edge_of(mrb_value match, mrb_int group, int edge) {
  return mrb_fixnum(RARRAY_PTR(match)[SPANS + 2 * group + edge]);
}

// NULL where a String was searched for.
static re_regexp *regexp_of(mrb_state *mrb, mrb_value match) {
  mrb_value pattern = fields_of(mrb, match)[PATTERN];
  return mrb_string_p(pattern) ? NULL : DATA_PTR(pattern);
}

static inline mrb_value group_text(mrb_state *mrb, mrb_value match, mrb_int group) {
  if (group < 0 || group >= group_count(mrb, match) || edge_of(match, group, START) < 0)
    return mrb_nil_value();
  return re_slice(mrb, subject_of(mrb, match), edge_of(match, group, START), edge_of(match, group, END));
}

static bool is_name(mrb_value index) { return mrb_symbol_p(index) || mrb_string_p(index); }

static bool took_part(const void *match, int32_t group) {
  return edge_of(*(const mrb_value *)match, group, START) >= 0;
}

static mrb_int named_group(mrb_state *mrb, mrb_value match, mrb_value name) {
  return re_named_group(mrb, regexp_of(mrb, match), name, took_part, &match);
}

static mrb_int existing_group(mrb_state *mrb, mrb_value match, mrb_value index) {
  mrb_int group = is_name(index) ? named_group(mrb, match, index) : mrb_as_int(mrb, index);
  if (group < 0 || group >= group_count(mrb, match))
    mrb_raisef(mrb, E_INDEX_ERROR, "index %i out of matches", group);
  return group;
}

// Texts

static mrb_value texts_from(mrb_state *mrb, mrb_value match, mrb_int first) {
  mrb_int count = group_count(mrb, match);
  mrb_value texts = mrb_ary_new_capa(mrb, count - first);
  for (mrb_int i = first; i < count; i++) mrb_ary_push(mrb, texts, group_text(mrb, match, i));
  return texts;
}

static mrb_value match_to_a(mrb_state *mrb, mrb_value self) { return texts_from(mrb, self, 0); }
static mrb_value match_captures(mrb_state *mrb, mrb_value self) { return texts_from(mrb, self, 1); }
static mrb_value match_to_s(mrb_state *mrb, mrb_value self) { return group_text(mrb, self, 0); }
static mrb_value match_string(mrb_state *mrb, mrb_value self) { return subject_of(mrb, self); }
static mrb_value match_size(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(group_count(mrb, self));
}

mrb_value re_match_aref(mrb_state *mrb, mrb_value match, mrb_value index) {
  if (is_name(index)) return group_text(mrb, match, named_group(mrb, match, index));
  mrb_int group = mrb_fixnum_p(index) ? mrb_fixnum(index) : mrb_as_int(mrb, index);
  return group_text(mrb, match, group < 0 ? group + group_count(mrb, match) : group);
}

static mrb_value match_aref(mrb_state *mrb, mrb_value self) {
  const mrb_callinfo *call = re_arguments(mrb, 1, 2);
  mrb_int argc = call->argc == 2 && !mrb_nil_p(call->argv[1]) ? 2 : 1;
  if (argc == 1 && !mrb_range_p(call->argv[0])) return re_match_aref(mrb, self, call->argv[0]);
  return mrb_funcall_argv(mrb, match_to_a(mrb, self), MRB_OPSYM(aref), argc, call->argv);
}

static mrb_value match_values_at(mrb_state *mrb, mrb_value self) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  mrb_value values = mrb_ary_new_capa(mrb, call->argc);
  for (mrb_int i = 0; i < call->argc; i++) {
    if (mrb_range_p(call->argv[i])) {
      mrb_value part = mrb_funcall_argv(mrb, match_to_a(mrb, self), MRB_SYM(values_at), 1, &call->argv[i]);
      mrb_ary_concat(mrb, values, mrb_ensure_array_type(mrb, part));
    } else {
      mrb_ary_push(mrb, values, re_match_aref(mrb, self, call->argv[i]));
    }
  }
  return values;
}

static mrb_value match_group(mrb_state *mrb, mrb_value self) {
  mrb_value index = re_arguments(mrb, 1, 1)->argv[0];
  return mrb_fixnum_p(index) ? group_text(mrb, self, mrb_fixnum(index)) : re_match_aref(mrb, self, index);
}

static mrb_value match_last_group(mrb_state *mrb, mrb_value self) {
  mrb_int group = group_count(mrb, self) - 1;
  while (edge_of(self, group, START) < 0) group--;
  return group > 0 ? group_text(mrb, self, group) : mrb_nil_value();
}

static mrb_value match_pre_match(mrb_state *mrb, mrb_value self) {
  mrb_value subject = subject_of(mrb, self);
  return re_slice(mrb, subject, 0, edge_of(self, 0, START));
}

static mrb_value match_post_match(mrb_state *mrb, mrb_value self) {
  mrb_value subject = subject_of(mrb, self);
  return re_slice(mrb, subject, edge_of(self, 0, END), RSTRING_LEN(subject));
}

static mrb_value match_match(mrb_state *mrb, mrb_value self) {
  return group_text(mrb, self, existing_group(mrb, self, mrb_get_arg1(mrb)));
}

static mrb_value match_match_length(mrb_state *mrb, mrb_value self) {
  mrb_value text = match_match(mrb, self);
  return mrb_nil_p(text) ? text : mrb_fixnum_value(mrb_str_char_len(mrb, text));
}

// Offsets

static mrb_value offset_of(mrb_state *mrb, mrb_value match, int edge, bool in_bytes) {
  mrb_int offset = edge_of(match, existing_group(mrb, match, mrb_get_arg1(mrb)), edge);
  if (offset < 0) return mrb_nil_value();
  return mrb_fixnum_value(in_bytes ? offset : mrb_str_byte_to_char(mrb, subject_of(mrb, match), offset));
}

static mrb_value match_begin(mrb_state *mrb, mrb_value self) { return offset_of(mrb, self, START, false); }
static mrb_value match_end(mrb_state *mrb, mrb_value self) { return offset_of(mrb, self, END, false); }
static mrb_value match_bytebegin(mrb_state *mrb, mrb_value self) { return offset_of(mrb, self, START, true); }
static mrb_value match_byteend(mrb_state *mrb, mrb_value self) { return offset_of(mrb, self, END, true); }

static mrb_value match_offset(mrb_state *mrb, mrb_value self) {
  return mrb_assoc_new(mrb, match_begin(mrb, self), match_end(mrb, self));
}

static mrb_value match_byteoffset(mrb_state *mrb, mrb_value self) {
  return mrb_assoc_new(mrb, match_bytebegin(mrb, self), match_byteend(mrb, self));
}

// Names

static mrb_value match_names(mrb_state *mrb, mrb_value self) { return re_names(mrb, regexp_of(mrb, self)); }

static mrb_value named_captures(mrb_state *mrb, mrb_value match, bool symbol_keys) {
  return re_named_captures(mrb, regexp_of(mrb, match), match, re_match_aref, symbol_keys);
}

static mrb_value match_named_captures(mrb_state *mrb, mrb_value self) {
  mrb_value symbolize;
  mrb_kwargs keywords = {1, 0, (mrb_sym[]){MRB_SYM(symbolize_names)}, &symbolize, NULL};
  mrb_get_args(mrb, ":", &keywords);
  return named_captures(mrb, self, !mrb_undef_p(symbolize) && mrb_test(symbolize));
}

static mrb_value match_deconstruct_keys(mrb_state *mrb, mrb_value self) {
  mrb_value keys = mrb_get_arg1(mrb), all = named_captures(mrb, self, true);
  if (mrb_nil_p(keys)) return all;
  if (!mrb_array_p(keys)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Array)", keys);
  mrb_value chosen = mrb_hash_new(mrb);
  for (mrb_int i = 0; i < RARRAY_LEN(keys) && RARRAY_LEN(keys) <= mrb_hash_size(mrb, all); i++) {
    mrb_value key = RARRAY_PTR(keys)[i];
    if (!mrb_symbol_p(key)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Symbol)", key);
    if (!mrb_hash_key_p(mrb, all, key)) break;
    mrb_hash_set(mrb, chosen, key, mrb_hash_get(mrb, all, key));
  }
  return chosen;
}

// As an object

static mrb_value match_regexp(mrb_state *mrb, mrb_value self) {
  if (!regexp_of(mrb, self)) {
    mrb_value regexp = re_new_regexp(mrb, re_escape(mrb, RARRAY_PTR(self)[PATTERN]), 0);
    RARRAY_PTR(self)[PATTERN] = regexp;
    mrb_gc_barrier(mrb, mrb_ptr(self), regexp);
  }
  return RARRAY_PTR(self)[PATTERN];
}

static mrb_value comparable_fields(mrb_state *mrb, mrb_value match) {
  match_regexp(mrb, match);
  return mrb_ary_new_from_values(mrb, RARRAY_LEN(match), RARRAY_PTR(match));
}

static mrb_value match_equal(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  return mrb_bool_value(is_match(mrb, other) &&
                        mrb_equal(mrb, comparable_fields(mrb, self), comparable_fields(mrb, other)));
}

static mrb_value match_hash(mrb_state *mrb, mrb_value self) {
  return mrb_funcall_id(mrb, comparable_fields(mrb, self), MRB_SYM(hash), 0);
}

static mrb_value match_initialize_copy(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  if (!is_match(mrb, other) || RARRAY_LEN(self) > 0)
    mrb_raise(mrb, E_TYPE_ERROR, "initialize_copy should take same class object");
  mrb_ary_resize(mrb, self, SPANS + 2 * group_count(mrb, other));
  for (mrb_int i = 0; i < RARRAY_LEN(self); i++) mrb_ary_set(mrb, self, i, RARRAY_PTR(other)[i]);
  return self;
}

static mrb_value match_inspect(mrb_state *mrb, mrb_value self) {
  const re_regexp *regexp = regexp_of(mrb, self);
  mrb_value out = mrb_format(mrb, "#<MatchData %!v", group_text(mrb, self, 0));
  for (mrb_int i = 1; i < group_count(mrb, self); i++) {
    const re_group *group = &regexp->pattern.groups[i];
    mrb_value label = group->name ? mrb_str_new(mrb, group->name, group->name_length) : mrb_fixnum_value(i);
    mrb_str_cat_str(mrb, out, mrb_format(mrb, " %v:%!v", label, group_text(mrb, self, i)));
  }
  return mrb_str_cat_lit(mrb, out, ">");
}

void re_define_match_data(mrb_state *mrb) {
  struct RClass *c = mrb->regexp->match_class =
      mrb_define_class_id(mrb, MRB_SYM(MatchData), mrb->object_class);
  MRB_SET_INSTANCE_TT(c, MRB_TT_STRUCT);
  mrb_undef_class_method_id(mrb, c, MRB_SYM(new));
  mrb_undef_class_method_id(mrb, c, MRB_SYM(allocate));
  mrb_define_private_method_id(mrb, c, MRB_SYM(initialize_copy), match_initialize_copy, MRB_ARGS_REQ(1));

  // What `$1`, `$&`, `$+`, `` $` `` and `$'` compile to.
  mrb_define_method_id(mrb, c, MRB_SYM(__group), match_group, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(__last_group), match_last_group, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(__pre_match), match_pre_match, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(__post_match), match_post_match, MRB_ARGS_NONE());

  mrb_define_method_id(mrb, c, MRB_OPSYM(aref), match_aref, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_OPSYM(eq), match_equal, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_Q(eql), match_equal, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(deconstruct), match_captures, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(length), match_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(to_a), match_to_a, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(captures), match_captures, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(to_s), match_to_s, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(string), match_string, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(size), match_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(pre_match), match_pre_match, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(post_match), match_post_match, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(names), match_names, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(regexp), match_regexp, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(hash), match_hash, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(inspect), match_inspect, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(match), match_match, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(match_length), match_match_length, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(begin), match_begin, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(end), match_end, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(bytebegin), match_bytebegin, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(byteend), match_byteend, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(offset), match_offset, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(byteoffset), match_byteoffset, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(deconstruct_keys), match_deconstruct_keys, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(values_at), match_values_at, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, c, MRB_SYM(named_captures), match_named_captures, MRB_ARGS_ANY());
}
