/* Backtraces. A raise only notes where each frame is; text is made when it is asked for. */
#include <stdio.h>

#include <mruby/vm_internal.h>
#include <mruby/range.h>

/* An Array with each frame's site, and after an interpreted one its pc and its unit. */
static mrb_value capture(mrb_state *mrb, mrb_int limit) {
  mrb_int length = 0, frames = 0;
  const mrb_frame *end = mrb->frame;
  for (; end && frames < limit; end = end->up) {
    if (end->site->file) frames++;
    if (end->site->file || end->site->inlined_in) length += end->site->kind == MRB_SITE_INTERPRETED ? 3 : 1;
  }
  mrb_value packed = mrb_ary_new_capa(mrb, length), *out = RARRAY_PTR(packed);
  for (const mrb_frame *frame = mrb->frame; frame != end; frame = frame->up) {
    if (!frame->site->file && !frame->site->inlined_in) continue;
    *out++ = hide_address(frame->site);
    if (frame->site->kind != MRB_SITE_INTERPRETED) continue;
    *out++ = hide_address(((const interpreted_frame *)frame)->pc);
    *out++ = mrb_obj_value(body_of_site(frame->site)->unit);
  }
  ARY_SET_LEN(RARRAY(packed), length);
  mrb_gc_barrier_all(mrb, RARRAY(packed));
  return packed;
}

mrb_value mrb_vm_capture_backtrace(mrb_state *mrb) { return capture(mrb, MRB_INT_MAX); }

typedef mrb_value (*presenter)(mrb_state *, mrb_value file, mrb_value line, mrb_value label);

static mrb_value unpack(mrb_state *mrb, mrb_value packed, presenter present) {
  mrb_value entries = mrb_ary_new(mrb);
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int i = 0; i < RARRAY_LEN(packed); i++) {
    const mrb_site *site = hidden_address(RARRAY_PTR(packed)[i]);
    mrb_site located;
    if (site->kind == MRB_SITE_INTERPRETED) {
      body_of_site(site)->locate(mrb, body_of_site(site), hidden_address(RARRAY_PTR(packed)[i + 1]),
                                 &located);
      site = &located;
      i += 2;
    }
    for (; site; site = site->inlined_in) {
      if (site->file)
        mrb_ary_push(mrb, entries,
                     present(mrb, mrb_str_new_cstr(mrb, site->file), mrb_fixnum_value(site->line),
                             mrb_str_new_cstr(mrb, site->label)));
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return entries;
}

static mrb_value as_line(mrb_state *mrb, mrb_value file, mrb_value line, mrb_value label) {
  return mrb_format(mrb, "%v:%i:in '%v'", file, mrb_fixnum(line), label);
}

static mrb_value location_to_s(mrb_state *mrb, mrb_value self) {
  return as_line(mrb, mrb_iv_get(mrb, self, MRB_SYM(path)), mrb_iv_get(mrb, self, MRB_SYM(lineno)),
                 mrb_iv_get(mrb, self, MRB_SYM(label)));
}

static mrb_value location_inspect(mrb_state *mrb, mrb_value self) {
  return mrb_inspect(mrb, location_to_s(mrb, self));
}

static mrb_value location_base_label(mrb_state *mrb, mrb_value self) {
  const char *label = mrb_string_cstr(mrb, mrb_iv_get(mrb, self, MRB_SYM(label))),
             *in = strstr(label, " in ");
  return mrb_str_new_cstr(mrb, in ? in + 4 : label);
}

/* It is not a constant, since there is no Thread to hold it. */
static struct RClass *location_class(mrb_state *mrb) {
  mrb_value holder = mrb_obj_value(E_EXCEPTION), known = mrb_iv_get(mrb, holder, MRB_SYM(location_class));
  return mrb_class_ptr(known);
}

static mrb_value as_location(mrb_state *mrb, mrb_value file, mrb_value line, mrb_value label) {
  mrb_value location = mrb_vm_allocate(mrb, mrb_obj_value(location_class(mrb)));
  mrb_iv_set(mrb, location, MRB_SYM(path), file);
  mrb_iv_set(mrb, location, MRB_SYM(lineno), line);
  mrb_iv_set(mrb, location, MRB_SYM(label), label);
  return location;
}

mrb_value mrb_vm_backtrace_lines(mrb_state *mrb, mrb_value packed) { return unpack(mrb, packed, as_line); }
mrb_value mrb_vm_backtrace_locations(mrb_state *mrb, mrb_value packed) {
  return unpack(mrb, packed, as_location);
}
mrb_value mrb_get_backtrace(mrb_state *mrb) {
  return mrb_vm_backtrace_lines(mrb, mrb_vm_capture_backtrace(mrb));
}

static mrb_value as_pair(mrb_state *mrb, mrb_value file, mrb_value line, mrb_value label) {
  return mrb_assoc_new(mrb, file, line);
}

mrb_value mrb_vm_caller_location(mrb_state *mrb) {
  return mrb_ary_entry(unpack(mrb, capture(mrb, 1), as_pair), 0);
}

static mrb_value callers(mrb_state *mrb, presenter present) {
  check_argc(mrb, 0, 2);
  if (ARGC == 1 && mrb_range_p(ARG(0))) {
    return call_method(mrb, unpack(mrb, mrb_vm_capture_backtrace(mrb), present), MRB_OPSYM(aref), 1, &ARG(0));
  }
  mrb_int start = mrb_as_int(mrb, ARG_OR(0, mrb_fixnum_value(1)));
  mrb_int count = mrb_nil_p(ARG_OR(1, NIL)) ? MRB_INT_MAX : mrb_as_int(mrb, ARG(1));
  if (start < 0) mrb_raisef(mrb, E_ARGUMENT_ERROR, "negative level (%i)", start);
  if (count < 0) mrb_raisef(mrb, E_ARGUMENT_ERROR, "negative size (%i)", count);
  mrb_value entries =
      unpack(mrb, capture(mrb, count > MRB_INT_MAX - start ? MRB_INT_MAX : start + count), present);
  mrb_int left = RARRAY_LEN(entries) - start;
  return left < 0 ? NIL
                  : mrb_ary_new_from_values(mrb, left < count ? left : count, RARRAY_PTR(entries) + start);
}

static mrb_value kernel_caller(mrb_state *mrb, mrb_value self) { return callers(mrb, as_line); }
static mrb_value kernel_caller_locations(mrb_state *mrb, mrb_value self) { return callers(mrb, as_location); }

static void print_line(const char *prefix, mrb_value text, const char *suffix) {
  fputs(prefix, stderr);
  fwrite(RSTRING_PTR(text), 1, (size_t)RSTRING_LEN(text), stderr);
  fputs(suffix, stderr);
}

static mrb_value print_exception(mrb_state *mrb, void *exception) {
  mrb_value self = mrb_obj_value(exception), lines = mrb_exc_backtrace(mrb, self);
  mrb_int count = mrb_nil_p(lines) ? 0 : RARRAY_LEN(lines);
  if (count) print_line("", mrb_vm_to_s(mrb, RARRAY_PTR(lines)[0]), ": ");
  print_line("", mrb_vm_to_s(mrb, call_method(mrb, self, MRB_SYM(message), 0, NULL)), "");
  fprintf(stderr, " (%s)\n", mrb_obj_classname(mrb, self));
  for (mrb_int i = 1; i < count; i++) print_line("\tfrom ", mrb_vm_to_s(mrb, RARRAY_PTR(lines)[i]), "\n");
  return NIL;
}

MRB_API void mrb_print_backtrace(mrb_state *mrb) {
  struct RObject *exception = mrb->exc;
  if (!exception || exception->tt != MRB_TT_EXCEPTION) return;
  mrb->exc = NULL;
  mrb_protect_error(mrb, print_exception, exception, NULL);
  mrb->exc = exception;
}

MRB_API void mrb_print_error(mrb_state *mrb) { mrb_print_backtrace(mrb); }

void mrb_vm_init_backtrace(mrb_state *mrb) {
  struct RClass *location = mrb_class_new(mrb, mrb->object_class);
  mrb_iv_set(mrb, mrb_obj_value(E_EXCEPTION), MRB_SYM(location_class), mrb_obj_value(location));
  mrb_class_name_class(mrb, NULL, location, mrb_intern_lit(mrb, "Thread::Backtrace::Location"));
  mrb_undef_class_method_id(mrb, location, MRB_SYM(new));
  mrb_vm_define_attribute(mrb, location, MRB_SYM(absolute_path), MRB_TARGET_READER, MRB_SYM(path));
  mrb_vm_define_attribute(mrb, location, MRB_SYM(label), MRB_TARGET_READER, MRB_SYM(label));
  mrb_vm_define_attribute(mrb, location, MRB_SYM(lineno), MRB_TARGET_READER, MRB_SYM(lineno));
  mrb_vm_define_attribute(mrb, location, MRB_SYM(path), MRB_TARGET_READER, MRB_SYM(path));
  PUBLIC(location, MRB_SYM(base_label), location_base_label, 0);
  PUBLIC(location, MRB_SYM(inspect), location_inspect, 0);
  PUBLIC(location, MRB_SYM(to_s), location_to_s, 0);
  GLOBAL_FUNCTION(MRB_SYM(caller), kernel_caller, VARIADIC);
  GLOBAL_FUNCTION(MRB_SYM(caller_locations), kernel_caller_locations, VARIADIC);
}
