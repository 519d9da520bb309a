/* Kernel#pp. A value goes on one line if it fits, and else has one line for each of its parts. */
#include "kernel.h"

enum { WIDTH = 79, MAX_DEPTH = 1000 };

typedef struct {
  mrb_state *mrb;
  mrb_value text, enclosing;
  mrb_int column;
  /* Inside a group that is being tried on one line, the last column that it may reach; else 0. */
  mrb_int limit;
} printer;

/* Where a group starts its further lines, and how much text must follow it on its last. */
typedef struct {
  mrb_int indent, trailing;
} place;

typedef void layout(printer *, mrb_value, place);
static layout print_value;

static mrb_bool overflowed(const printer *p) { return p->limit && p->column > p->limit; }

static void put(printer *p, mrb_value str) {
  mrb_str_cat_str(p->mrb, p->text, str);
  for (mrb_int i = 0; i < RSTRING_LEN(str); i++) p->column += (RSTRING_PTR(str)[i] & 0xc0) != 0x80;
}

static void put_cstr(printer *p, const char *text) { put(p, mrb_str_new_cstr(p->mrb, text)); }

static void breakable(printer *p, const char *flat, mrb_int indent) {
  if (p->limit) {
    put_cstr(p, flat);
    return;
  }
  mrb_str_cat_lit(p->mrb, p->text, "\n");
  for (p->column = 0; p->column < indent; p->column++) mrb_str_cat_lit(p->mrb, p->text, " ");
}

static void group(printer *p, layout *print, mrb_value value, place at) {
  if (!p->limit) {
    mrb_int size = RSTRING_LEN(p->text), column = p->column;
    p->limit = WIDTH > at.trailing ? WIDTH - at.trailing : 1;
    print(p, value, at);
    mrb_bool fits = !overflowed(p);
    p->limit = 0;
    if (fits) return;
    mrb_str_resize(p->mrb, p->text, size);
    p->column = column;
  }
  print(p, value, at);
}

static mrb_value call(printer *p, mrb_value value, mrb_sym name) {
  return mrb_funcall_argv(p->mrb, value, name, 0, NULL);
}

static void print_items(printer *p, mrb_value items, layout *print, const char *close, place at) {
  mrb_ensure_array_type(p->mrb, items);
  for (mrb_int i = 0; i < RARRAY_LEN(items) && !overflowed(p); i++) {
    int arena = mrb_gc_arena_save(p->mrb);
    if (i) {
      put_cstr(p, ",");
      breakable(p, " ", at.indent + 1);
    }
    print(p, RARRAY_PTR(items)[i],
          (place){at.indent + 1, 1 + (i + 1 == RARRAY_LEN(items) ? at.trailing : 0)});
    mrb_gc_arena_restore(p->mrb, arena);
  }
  put_cstr(p, close);
}

static void layout_array(printer *p, mrb_value array, place at) {
  put_cstr(p, "[");
  print_items(p, array, print_value, "]", at);
}

static void layout_pair(printer *p, mrb_value pair, place at) {
  mrb_state *mrb = p->mrb;
  mrb_value key = mrb_ary_ref(mrb, pair, 0);
  if (mrb_symbol_p(key)) {
    /* Hash#inspect knows when a key needs quotes. */
    mrb_value sample = mrb_hash_new(mrb);
    mrb_hash_set(mrb, sample, key, mrb_fixnum_value(0));
    mrb_value text = mrb_inspect(mrb, sample);
    put(p, mrb_str_new(mrb, RSTRING_PTR(text) + 1, RSTRING_LEN(text) - strlen("{ 0}")));
  } else {
    print_value(p, key, (place){at.indent, strlen(" =>")});
    put_cstr(p, " =>");
  }
  breakable(p, " ", at.indent + 1);
  print_value(p, mrb_ary_ref(mrb, pair, 1), (place){at.indent + 1, at.trailing});
}

static void print_pair(printer *p, mrb_value pair, place at) { group(p, layout_pair, pair, at); }

static void layout_hash(printer *p, mrb_value hash, place at) {
  put_cstr(p, "{");
  print_items(p, call(p, hash, MRB_SYM_2(p->mrb, to_a)), print_pair, "}", at);
}

static void layout_field_value(printer *p, mrb_value value, place at) {
  breakable(p, "", at.indent);
  print_value(p, value, at);
}

static void print_field(printer *p, mrb_value pair, place at) {
  put(p, mrb_format(p->mrb, "%v=", mrb_ary_ref(p->mrb, pair, 0)));
  group(p, layout_field_value, mrb_ary_ref(p->mrb, pair, 1), (place){at.indent + 1, at.trailing});
}

static void print_fields(printer *p, mrb_value heading, mrb_value pairs, place at) {
  put(p, heading);
  if (RARRAY_LEN(mrb_ensure_array_type(p->mrb, pairs))) breakable(p, " ", at.indent + 1);
  print_items(p, pairs, print_field, ">", at);
}

static mrb_bool kind_of(mrb_state *mrb, mrb_value value, mrb_sym name) {
  return mrb_obj_is_kind_of(mrb, value, mrb_class_get_id(mrb, name));
}

static void layout_record(printer *p, mrb_value record, place at) {
  mrb_state *mrb = p->mrb;
  mrb_value name = call(p, mrb_obj_value(mrb_obj_class(mrb, record)), MRB_SYM(name));
  mrb_value heading = kind_of(mrb, record, MRB_SYM(Struct))
                          ? mrb_format(mrb, "#<struct %v", name)
                          : mrb_format(mrb, "#<data%s%v", mrb_nil_p(name) ? "" : " ", name);
  print_fields(p, heading, call(p, call(p, record, MRB_SYM(to_h)), MRB_SYM(to_a)), at);
}

static void layout_object(printer *p, mrb_value object, place at) {
  mrb_state *mrb = p->mrb;
  mrb_value names =
      mrb_ensure_array_type(mrb, call(p, call(p, object, MRB_SYM(instance_variables)), MRB_SYM(sort)));
  mrb_value pairs = mrb_ary_new(mrb), heading = mrb_any_to_s(mrb, object);
  for (mrb_int i = 0; i < RARRAY_LEN(names); i++) {
    mrb_value name = RARRAY_PTR(names)[i];
    mrb_ary_push(mrb, pairs, mrb_assoc_new(mrb, name, mrb_iv_get(mrb, object, mrb_obj_to_sym(mrb, name))));
  }
  print_fields(p, mrb_str_resize(mrb, heading, RSTRING_LEN(heading) - 1), pairs, at);
}

static void layout_string(printer *p, mrb_value string, place at) {
  mrb_value lines = mrb_ensure_array_type(p->mrb, call(p, string, MRB_SYM_2(p->mrb, lines)));
  if (!RARRAY_LEN(lines)) put(p, mrb_inspect(p->mrb, string));
  for (mrb_int i = 0; i < RARRAY_LEN(lines) && !overflowed(p); i++) {
    if (i) {
      put_cstr(p, " +");
      breakable(p, " ", at.indent);
    }
    put(p, mrb_inspect(p->mrb, RARRAY_PTR(lines)[i]));
  }
}

static mrb_bool default_inspect_p(mrb_state *mrb, mrb_value value) {
  struct RClass *owner = mrb_class(mrb, value);
  mrb_method_search_vm(mrb, &owner, MRB_SYM(inspect));
  return (owner->tt == MRB_TT_ICLASS ? owner->c : owner) == mrb->kernel_module;
}

static layout *layout_of(mrb_state *mrb, mrb_value value) {
  if (mrb_array_p(value)) return layout_array;
  if (mrb_hash_p(value)) return layout_hash;
  if (mrb_string_p(value)) return layout_string;
  if (kind_of(mrb, value, MRB_SYM(Struct)) || kind_of(mrb, value, MRB_SYM(Data))) return layout_record;
  return mrb_object_p(value) && default_inspect_p(mrb, value) ? layout_object : NULL;
}

static mrb_value cycle_text(mrb_state *mrb, mrb_value value) {
  if (mrb_array_p(value) || mrb_hash_p(value))
    return mrb_str_new_cstr(mrb, mrb_array_p(value) ? "[...]" : "{...}");
  if (layout_of(mrb, value) == layout_record)
    return mrb_format(mrb, "#<%s %T:...>", kind_of(mrb, value, MRB_SYM(Struct)) ? "struct" : "data", value);
  mrb_value text = mrb_any_to_s(mrb, value);
  return mrb_str_cat_lit(mrb, mrb_str_resize(mrb, text, RSTRING_LEN(text) - 1), " ...>");
}

static void print_value(printer *p, mrb_value value, place at) {
  mrb_state *mrb = p->mrb;
  layout *print = layout_of(mrb, value);
  if (!print) {
    put(p, mrb_inspect(mrb, value));
    return;
  }
  for (mrb_int i = 0; i < RARRAY_LEN(p->enclosing); i++) {
    if (!mrb_obj_eq(mrb, RARRAY_PTR(p->enclosing)[i], value)) continue;
    put(p, cycle_text(mrb, value));
    return;
  }
  if (RARRAY_LEN(p->enclosing) == MAX_DEPTH)
    mrb_raise(mrb, mrb_class_get_id(mrb, MRB_SYM(SystemStackError)), "stack level too deep");
  mrb_ary_push(mrb, p->enclosing, value);
  group(p, print, value, at);
  mrb_ary_pop(mrb, p->enclosing);
}

static mrb_value pretty_inspect(mrb_state *mrb, mrb_value self) {
  printer p = {mrb, mrb_str_new(mrb, NULL, 0), mrb_ary_new(mrb), 0, 0};
  print_value(&p, self, (place){0, 0});
  return mrb_str_cat_lit(mrb, p.text, "\n");
}

static mrb_value f_pp(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  for (mrb_int i = 0; i < argc; i++) {
    mrb_value text = pretty_inspect(mrb, argv[i]);
    kernel_puts(mrb, GLOBAL("$stdout"), 1, &text);
  }
  return argc == 0 ? mrb_nil_value() : argc == 1 ? argv[0] : mrb_ary_new_from_values(mrb, argc, argv);
}

void kernel_init_pp(mrb_state *mrb) {
  FUNCTION("pp", f_pp, MRB_ARGS_ANY());
  METHOD(mrb->kernel_module, "pretty_inspect", pretty_inspect, MRB_ARGS_NONE());
}
