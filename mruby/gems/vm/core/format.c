/* mrb_format, the printf of error messages. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <mruby/vm_internal.h>

static mrb_value decimal(mrb_state *mrb, mrb_int number) {
  char digits[24];
  return mrb_str_new(mrb, digits, snprintf(digits, sizeof digits, "%" MRB_PRId, number));
}

static mrb_value take_argument(mrb_state *mrb, char directive, va_list *list) {
  switch (directive) {
    case 'c':
      return mrb_str_new(mrb, &(char){(char)va_arg(*list, int)}, 1);
    case 'd':
      return decimal(mrb, va_arg(*list, int));
    case 'i':
      return decimal(mrb, va_arg(*list, mrb_int));
    case 'f':
      return mrb_float_value(mrb, va_arg(*list, double));
    case 'n':
      return mrb_symbol_value(va_arg(*list, mrb_sym));
    case 's':
      return mrb_str_new_cstr(mrb, va_arg(*list, const char *));
    case 'v':
    case 'S':
      return va_arg(*list, mrb_value);
    case 'C':
      return mrb_obj_value(va_arg(*list, struct RClass *));
    case 't':
      return mrb_obj_value(mrb_class(mrb, va_arg(*list, mrb_value)));
    case 'T':
      return mrb_obj_value(mrb_obj_class(mrb, va_arg(*list, mrb_value)));
    case '%':
      return mrb_str_new_lit(mrb, "%");
    case 'l': {
      const char *text = va_arg(*list, const char *);
      return mrb_str_new(mrb, text, (mrb_int)va_arg(*list, size_t));
    }
    case 'Y': {
      mrb_value value = va_arg(*list, mrb_value);
      if (mrb_test(value) && !mrb_true_p(value)) return mrb_obj_value(mrb_obj_class(mrb, value));
      return mrb_str_new_cstr(mrb, mrb_nil_p(value) ? "nil" : mrb_test(value) ? "true" : "false");
    }
    default:
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "malformed format string - %%%c", directive);
  }
}

MRB_API mrb_value mrb_vformat(mrb_state *mrb, const char *format, va_list arguments) {
  mrb_value text = mrb_str_new_capa(mrb, 64);
  int arena = mrb_gc_arena_save(mrb);
  va_list list;
  va_copy(list, arguments);
  for (;;) {
    size_t plain = strcspn(format, "%\\");
    mrb_str_cat(mrb, text, format, plain);
    format += plain;
    if (!format[0] || !format[1]) break;
    if (*format++ == '\\') {
      mrb_str_cat(mrb, text, format++, 1);
      continue;
    }
    mrb_bool inspect = *format == '!' && format[1];
    format += inspect;
    mrb_bool is_number = *format == 'd' || *format == 'i';
    mrb_value value = take_argument(mrb, *format++, &list);
    if (inspect && !is_number) value = mrb_inspect(mrb, value);
    mrb_str_cat_str(mrb, text,
                    mrb_symbol_p(value) ? mrb_sym_str(mrb, mrb_symbol(value)) : mrb_vm_to_s(mrb, value));
    mrb_gc_arena_restore(mrb, arena);
  }
  va_end(list);
  return text;
}

MRB_API mrb_value mrb_format(mrb_state *mrb, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  mrb_value text = mrb_vformat(mrb, format, arguments);
  va_end(arguments);
  return text;
}

MRB_API void mrb_warn(mrb_state *mrb, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  mrb_value text = mrb_vformat(mrb, format, arguments);
  va_end(arguments);
  fprintf(stderr, "warning: %.*s\n", (int)RSTRING_LEN(text), RSTRING_PTR(text));
}

MRB_API void mrb_bug(mrb_state *mrb, const char *message) {
  fprintf(stderr, "bug: %s\n", message);
  exit(EXIT_FAILURE);
}

mrb_value mrb_vm_address(mrb_state *mrb, mrb_value object) {
  char digits[24];
  if (!mrb_immediate_p(object)) mrb_gc_pin(mrb_basic_ptr(object));
  return mrb_str_new(mrb, digits, snprintf(digits, sizeof digits, "0x%016" PRIxPTR, object.w));
}
