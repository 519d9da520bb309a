/* Matching arguments to parameters, for Ruby code and for mrb_get_args. */
#include <mruby/vm_internal.h>
#include <mruby/collections/keywords.h>
#include <mruby/data.h>

void mrb_vm_intern_names(mrb_state *mrb, const char *names, mrb_sym *out, size_t count) {
  if (!names) names = "";
  for (size_t i = 0; i < count; i++) {
    size_t length = strcspn(names, " ");
    out[i] = length ? mrb_intern(mrb, names, length) : 0;
    names += length + (names[length] == ' ');
  }
}

static mrb_value join_names(mrb_state *mrb, const char *what, mrb_value names, const char *format) {
  mrb_value text = mrb_format(mrb, "%s keyword%s: ", what, RARRAY_LEN(names) > 1 ? "s" : "");
  for (mrb_int i = 0; i < RARRAY_LEN(names); i++) {
    if (i) mrb_str_cat_lit(mrb, text, ", ");
    mrb_str_cat_str(mrb, text, mrb_format(mrb, format, RARRAY_PTR(names)[i]));
  }
  return text;
}

static mrb_value names_in(mrb_state *mrb, const mrb_sym *names, uint64_t chosen) {
  mrb_value list = mrb_ary_new(mrb);
  for (; chosen; chosen &= chosen - 1)
    mrb_ary_push(mrb, list, mrb_symbol_value(names[__builtin_ctzll(chosen)]));
  return list;
}

/* `given` is a Hash or nil. Those of its pairs that have no name here go to `rest`, unless that is NULL. */
static void take_keywords(mrb_state *mrb, mrb_value given, const mrb_sym *names, int count, uint64_t required,
                          mrb_value *values, mrb_value *rest) {
  for (int i = 0; i < count; i++) values[i] = UNDEF;
  mrb_value others = mrb_nil_p(given) ? NIL : mrb_hash_claim_keywords(mrb, given, names, count, values);
  for (int i = 0; required && i < count; i++) required &= ~((uint64_t)!mrb_undef_p(values[i]) << i);
  if (required) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "%v",
               join_names(mrb, "missing", names_in(mrb, names, required), "%!v"));
  }
  if (rest) {
    *rest = mrb_nil_p(others) ? mrb_hash_new(mrb) : others;
  } else if (!mrb_nil_p(others)) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "%v", join_names(mrb, "unknown", mrb_hash_keys(mrb, others), "%!v"));
  }
}

static mrb_noreturn void raise_arity(mrb_state *mrb, mrb_int argc, int min, int max,
                                     mrb_value missing_keywords) {
  mrb_value message = mrb_format(mrb, "wrong number of arguments (given %i, expected %d", argc, min);
  if (max != min) mrb_str_cat_str(mrb, message, mrb_format(mrb, max < 0 ? "+" : "..%d", max));
  if (!mrb_nil_p(missing_keywords))
    mrb_str_cat_str(mrb, message, join_names(mrb, "; required", missing_keywords, "%v"));
  mrb_exc_raise(mrb, mrb_exc_new_str(mrb, E_ARGUMENT_ERROR, mrb_str_cat_lit(mrb, message, ")")));
}

MRB_API void mrb_argnum_error(mrb_state *mrb, mrb_int argc, int min, int max) {
  raise_arity(mrb, argc, min, max, NIL);
}

void mrb_vm_bind_keywords(mrb_state *mrb, const mrb_call *call, const mrb_body *body, const mrb_sym *names,
                          mrb_value *out) {
  mrb_aspec aspec = body->aspec;
  int required = MRB_ASPEC_REQ(aspec), optional = MRB_ASPEC_OPT(aspec), rest = MRB_ASPEC_REST(aspec);
  int post = MRB_ASPEC_POST(aspec), keywords = MRB_ASPEC_KEY(aspec), mandatory = required + post;
  mrb_bool takes_keywords = keywords || MRB_ASPEC_KDICT(aspec);
  const mrb_value *argv = call->argv;
  mrb_int argc = call->argc;
  int arena = mrb_gc_arena_save(mrb);
  mrb_value given = takes_keywords && call->keywords ? argv[--argc] : NIL;

  if (call->proc->flags & MRB_PROC_STRICT) {
    if (argc < mandatory || (!rest && argc > mandatory + optional)) {
      mrb_bool name_keywords = body->required_keywords && mrb_nil_p(given);
      raise_arity(mrb, argc, mandatory, rest ? -1 : mandatory + optional,
                  name_keywords ? names_in(mrb, names, body->required_keywords) : NIL);
    }
  } else if (argc == 1 && mandatory + optional + rest > 1 && mrb_nil_p(given)) {
    mrb_value array = mrb_array_p(argv[0]) ? argv[0] : mrb_vm_destructure(mrb, argv[0]);
    if (!mrb_undef_p(array)) {
      if (rest) mrb_gc_protect(mrb, array);
      argv = RARRAY_PTR(array);
      argc = RARRAY_LEN(array);
    }
  }

  mrb_int next = 0;
  for (int i = 0; i < required; i++) *out++ = next < argc ? argv[next++] : NIL;
  for (int i = 0; i < optional; i++) *out++ = next < argc - post ? argv[next++] : UNDEF;
  if (rest) {
    mrb_int count = argc - post > next ? argc - post - next : 0;
    *out++ = count ? mrb_ary_new_from_values(mrb, count, argv + next) : mrb_ary_new(mrb);
    next += count;
  }
  for (int i = 0; i < post; i++) *out++ = next < argc ? argv[next++] : NIL;
  if (takes_keywords) {
    take_keywords(mrb, given, names, keywords, body->required_keywords, out,
                  MRB_ASPEC_KDICT(aspec) ? out + keywords : NULL);
  }
  mrb_gc_arena_restore(mrb, arena);
}

MRB_API void mrb_vm_bind(mrb_state *mrb, const mrb_call *call, const mrb_body *body, mrb_value *out) {
  size_t count = MRB_ASPEC_KEY(body->aspec);
  mrb_sym names[KEYWORDS_MAX];
  if (count) {
    struct cached_keywords *cached =
        &mrb->vm->keywords[(uintptr_t)body / sizeof(mrb_body) % KEYWORD_CACHE_SIZE];
    if (cached->body != body) {
      cached->body = NULL;
      mrb_vm_intern_names(mrb, body->keywords, cached->names, count);
      cached->body = body;
    }
    memcpy(names, cached->names, sizeof names);
  }
  mrb_vm_bind_keywords(mrb, call, body, names, out);
}

/* For C functions */

MRB_API mrb_int mrb_get_argc(mrb_state *mrb) { return ARGC; }
MRB_API const mrb_value *mrb_get_argv(mrb_state *mrb) { return ARGS->argv; }
MRB_API mrb_bool mrb_block_given_p(mrb_state *mrb) { return !mrb_nil_p(BLOCK); }

MRB_API mrb_value mrb_get_arg1(mrb_state *mrb) {
  check_argc(mrb, 1, 1);
  return ARG(0);
}

/* Where mrb_get_args puts its results: a list of pointers, given in one of two ways. */
struct destinations {
  void **array;
  va_list list;
};

#define NEXT(to, Type) ((Type *)((to)->array ? *(to)->array++ : va_arg((to)->list, void *)))

static mrb_value module_argument(mrb_state *mrb, mrb_value value) {
  if (!is_module(value)) mrb_raise(mrb, E_TYPE_ERROR, "class or module required");
  return value;
}

/* `value` is undef for an optional argument that is absent, whose destinations are left alone. */
static void store_argument(mrb_state *mrb, char type, mrb_bool nullable, mrb_value value,
                           struct destinations *to) {
  void *first = NEXT(to, void);
  void *second = type == 's' || type == 'a' || type == 'd' ? NEXT(to, void) : NULL;
  if (mrb_undef_p(value)) return;
  mrb_bool null = nullable && mrb_nil_p(value);
  switch (type) {
    case 'o':
      *(mrb_value *)first = value;
      break;
    case 'C':
      *(mrb_value *)first = null ? NIL : module_argument(mrb, value);
      break;
    case 'S':
      *(mrb_value *)first = null ? NIL : mrb_ensure_string_type(mrb, value);
      break;
    case 'A':
      *(mrb_value *)first = null ? NIL : mrb_ensure_array_type(mrb, value);
      break;
    case 'H':
      *(mrb_value *)first = null ? NIL : mrb_ensure_hash_type(mrb, value);
      break;
    case 'c':
      *(struct RClass **)first = null ? NULL : mrb_class_ptr(module_argument(mrb, value));
      break;
    case 'z':
      *(const char **)first = null ? NULL : mrb_string_cstr(mrb, mrb_ensure_string_type(mrb, value));
      break;
    case 'f':
      *(mrb_float *)first = mrb_as_float(mrb, value);
      break;
    case 'i':
      *(mrb_int *)first = mrb_fixnum_p(value) ? mrb_fixnum(value) : mrb_as_int(mrb, value);
      break;
    case 'b':
      *(mrb_bool *)first = mrb_test(value);
      break;
    case 'n':
      *(mrb_sym *)first = mrb_obj_to_sym(mrb, value);
      break;
    case 'd':
      *(void **)first = null ? NULL : mrb_data_get_ptr(mrb, value, second);
      break;
    case 's':
      if (!null) value = mrb_ensure_string_type(mrb, value);
      *(const char **)first = null ? NULL : RSTRING_PTR(value);
      *(mrb_int *)second = null ? 0 : RSTRING_LEN(value);
      break;
    case 'a':
      if (!null) value = mrb_ensure_array_type(mrb, value);
      *(const mrb_value **)first = null ? NULL : RARRAY_PTR(value);
      *(mrb_int *)second = null ? 0 : RARRAY_LEN(value);
      break;
    default:
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid argument specifier %c", type);
  }
}

static void store_keywords(mrb_state *mrb, mrb_value given, const mrb_kwargs *wanted) {
  if (!wanted) {
    take_keywords(mrb, given, NULL, 0, 0, NULL, NULL);
    return;
  }
  if (wanted->num > 40 || wanted->required > wanted->num)
    mrb_raise(mrb, E_ARGUMENT_ERROR, "keyword number is too large");
  take_keywords(mrb, given, wanted->table, (int)wanted->num, ((uint64_t)1 << wanted->required) - 1,
                wanted->values, wanted->rest);
}

static mrb_int get_arguments(mrb_state *mrb, const char *format, struct destinations *to) {
  const mrb_callinfo *args = ARGS;
  mrb_int argc = args->argc, next = 0;
  mrb_value keywords = NIL;
  int min = -1, max = 0;
  mrb_bool unlimited = FALSE, found = FALSE;
  for (const char *p = format; *p; p++) {
    if (ISALPHA(*p)) {
      max++;
    } else if (*p == '|' || *p == '*') {
      if (min < 0) min = max;
      unlimited |= *p == '*';
    } else if (*p == ':' && args->keywords) {
      keywords = args->argv[--argc];
    }
  }
  if (min < 0) min = max;
  if (argc < min || (!unlimited && argc > max)) mrb_argnum_error(mrb, argc, min, unlimited ? -1 : max);

  while (*format) {
    char type = *format++;
    mrb_bool alternate = FALSE, modified = FALSE;
    for (; *format == '!' || *format == '+'; format++) *(*format == '!' ? &alternate : &modified) = TRUE;
    switch (type) {
      case '|':
        break;
      case '?':
        *NEXT(to, mrb_bool) = found;
        break;
      case ':':
        store_keywords(mrb, keywords, NEXT(to, const mrb_kwargs));
        break;
      case '&':
      case '^':
        if (alternate && mrb_nil_p(args->block)) mrb_raise(mrb, E_ARGUMENT_ERROR, "no block given");
        *NEXT(to, mrb_value) = type == '&' ? mrb_vm_keep_block(mrb, args->block) : args->block;
        break;
      case '*':
        *NEXT(to, const mrb_value *) = next < argc ? args->argv + next : NULL;
        *NEXT(to, mrb_int) = argc - next;
        next = argc;
        break;
      default: {
        found = next < argc;
        mrb_value value = found ? args->argv[next++] : UNDEF;
        if (modified && found && !mrb_nil_p(value)) mrb_check_frozen_value(mrb, value);
        store_argument(mrb, type, alternate, value, to);
      }
    }
  }
  return next;
}

/* Takes the arguments in one pass if the format is one letter for each, and they need no conversion. */
ALWAYS_INLINE mrb_bool get_plain_arguments(mrb_state *mrb, const char *format, va_list list) {
  const mrb_callinfo *args = ARGS;
  for (mrb_int i = 0; i < args->argc; i++) {
    mrb_value value = args->argv[i];
    char type = format[i];
    if (type == 'o' || (type == 'S' && mrb_string_p(value))) {
      *va_arg(list, mrb_value *) = value;
    } else if (type == 'i' && mrb_fixnum_p(value)) {
      *va_arg(list, mrb_int *) = mrb_fixnum(value);
    } else if (type == 'f' && mrb_float_p(value)) {
      *va_arg(list, mrb_float *) = mrb_float(value);
    } else {
      return FALSE;
    }
  }
  return format[args->argc] == '\0';
}

MRB_API mrb_int mrb_get_args(mrb_state *mrb, mrb_args_format format, ...) {
  va_list plain;
  va_start(plain, format);
  mrb_bool done = !ARGS->keywords && get_plain_arguments(mrb, format, plain);
  va_end(plain);
  if (done) return ARGC;
  struct destinations to;
  to.array = NULL;
  va_start(to.list, format);
  mrb_int count = get_arguments(mrb, format, &to);
  va_end(to.list);
  return count;
}

MRB_API mrb_int mrb_get_args_a(mrb_state *mrb, mrb_args_format format, void **pointers) {
  return get_arguments(mrb, format, &(struct destinations){.array = pointers});
}
