/* The File methods that work on a path's text. */
#include "kernel.h"

#include <limits.h>
#include <pwd.h>

mrb_value kernel_cwd(mrb_state *mrb) {
  char buffer[PATH_MAX];
  if (!getcwd(buffer, sizeof(buffer))) mrb_sys_fail(mrb, "getcwd");
  return mrb_str_new_cstr(mrb, buffer);
}

mrb_value kernel_home(mrb_state *mrb, const char *user) {
  if (!*user && getenv("HOME")) return mrb_str_new_cstr(mrb, getenv("HOME"));
  char buffer[4096];
  struct passwd entry, *found = NULL;
  if (*user) {
    getpwnam_r(user, &entry, buffer, sizeof(buffer), &found);
  } else {
    getpwuid_r(getuid(), &entry, buffer, sizeof(buffer), &found);
  }
  if (!found) mrb_raisef(mrb, E_ARGUMENT_ERROR, "user %s doesn't exist", user);
  return mrb_str_new_cstr(mrb, found->pw_dir);
}

mrb_value kernel_absolute_path(mrb_state *mrb, mrb_value path, mrb_value base) {
  if (!RSTRING_LEN(path) || RSTRING_PTR(path)[0] != '/') {
    base = mrb_nil_p(base) ? kernel_cwd(mrb) : kernel_absolute_path(mrb, base, mrb_nil_value());
    path = mrb_format(mrb, "%v/%v", base, path);
  }
  mrb_value clean = kernel_to_path(mrb, path);
  char *start = RSTRING_PTR(clean), *to = start;
  for (const char *from = start; *from;) {
    size_t size = strchrnul(from + 1, '/') - from;
    if (size == 3 && !memcmp(from, "/..", 3)) {
      while (to > start && *--to != '/') continue;
    } else if (size > 2 || (size == 2 && from[1] != '.')) {
      to = (char *)memmove(to, from, size) + size;
    }
    from += size;
  }
  return mrb_str_new(mrb, start, to > start ? to - start : 1);
}

static mrb_value expand_home(mrb_state *mrb, mrb_value path) {
  path = kernel_to_path(mrb, path);
  const char *text = RSTRING_PTR(path), *rest = strchrnul(text, '/');
  if (*text != '~') return path;
  mrb_value user = mrb_str_new(mrb, text + 1, rest - text - 1);
  return mrb_str_cat_cstr(mrb, kernel_home(mrb, RSTRING_PTR(user)), rest);
}

mrb_value kernel_expand_path(mrb_state *mrb, mrb_value path, mrb_value base) {
  path = expand_home(mrb, path);
  return kernel_absolute_path(mrb, path, mrb_nil_p(base) ? base : expand_home(mrb, base));
}

typedef struct {
  const char *path, *start, *end;
} component;

static component last_component(mrb_state *mrb, mrb_value path) {
  component last = {.path = kernel_path_cstr(mrb, path)};
  last.end = last.path + strlen(last.path);
  while (last.end > last.path && last.end[-1] == '/') last.end--;
  last.start = last.end;
  while (last.start > last.path && last.start[-1] != '/') last.start--;
  return last;
}

/* Where the extension starts, or the component's end. Leading dots start none. */
static const char *extension(component last) {
  const char *name = last.start + strspn(last.start, ".");
  const char *dot = name < last.end ? memrchr(name, '.', last.end - name) : NULL;
  return dot ? dot : last.end;
}

mrb_value kernel_dirname(mrb_state *mrb, mrb_value path) {
  component last = last_component(mrb, path);
  while (last.start > last.path && last.start[-1] == '/') last.start--;
  if (last.start == last.path) return mrb_str_new_cstr(mrb, *last.path == '/' ? "/" : ".");
  while (last.path[0] == '/' && last.path[1] == '/') last.path++;
  return mrb_str_new(mrb, last.path, last.start - last.path);
}

static mrb_value basename_without(mrb_state *mrb, mrb_value path, const char *suffix) {
  component last = last_component(mrb, path);
  size_t size = strlen(suffix);
  if (last.start == last.end) return mrb_str_new(mrb, "/", *last.path == '/');
  if (!strcmp(suffix, ".*")) {
    last.end = extension(last);
  } else if (size < (size_t)(last.end - last.start) && !memcmp(last.end - size, suffix, size)) {
    last.end -= size;
  }
  return mrb_str_new(mrb, last.start, last.end - last.start);
}

static mrb_value file_s_basename(mrb_state *mrb, mrb_value cls) {
  mrb_value path;
  const char *suffix = "";
  mrb_get_args(mrb, "o|z", &path, &suffix);
  return basename_without(mrb, path, suffix);
}

static mrb_value file_s_dirname(mrb_state *mrb, mrb_value cls) {
  mrb_value path;
  mrb_int levels = 1;
  mrb_get_args(mrb, "o|i", &path, &levels);
  if (levels < 0) mrb_raisef(mrb, E_ARGUMENT_ERROR, "negative level: %i", levels);
  path = kernel_to_path(mrb, path);
  if (levels > RSTRING_LEN(path)) levels = RSTRING_LEN(path) + 1;
  while (levels--) path = kernel_dirname(mrb, path);
  return path;
}

static mrb_value file_s_extname(mrb_state *mrb, mrb_value cls) {
  component last = last_component(mrb, mrb_get_arg1(mrb));
  return mrb_str_new(mrb, extension(last), last.end - extension(last));
}

static mrb_value file_s_split(mrb_state *mrb, mrb_value cls) {
  mrb_value path = kernel_to_path(mrb, mrb_get_arg1(mrb));
  return mrb_assoc_new(mrb, kernel_dirname(mrb, path), basename_without(mrb, path, ""));
}

static mrb_value file_s_join(mrb_state *mrb, mrb_value cls) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  mrb_value parts =
      mrb_funcall_argv(mrb, mrb_ary_new_from_values(mrb, argc, argv), MRB_SYM(flatten), 0, NULL);
  mrb_value joined = mrb_str_new(mrb, NULL, 0);
  for (mrb_int i = 0; i < RARRAY_LEN(mrb_ensure_array_type(mrb, parts)); i++) {
    const char *part = kernel_path_cstr(mrb, RARRAY_PTR(parts)[i]);
    mrb_int kept = RSTRING_LEN(joined);
    while (kept && RSTRING_PTR(joined)[kept - 1] == '/') kept--;
    if (*part == '/') {
      mrb_str_resize(mrb, joined, kept);
    } else if (i && kept == RSTRING_LEN(joined)) {
      mrb_str_cat_lit(mrb, joined, "/");
    }
    mrb_str_cat_cstr(mrb, joined, part);
  }
  return joined;
}

static mrb_value file_s_expand_path(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  return kernel_expand_path(mrb, args.values[0], kernel_arg(&args, 1));
}

static mrb_value file_s_absolute_path(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  mrb_value path = kernel_to_path(mrb, args.values[0]), base = kernel_arg(&args, 1);
  return kernel_absolute_path(mrb, path, mrb_nil_p(base) ? base : kernel_to_path(mrb, base));
}

static mrb_value file_s_absolute_path_p(mrb_state *mrb, mrb_value cls) {
  return mrb_bool_value(*kernel_path_cstr(mrb, mrb_get_arg1(mrb)) == '/');
}

static mrb_value file_s_realpath(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  const char *path = kernel_path_cstr(mrb, args.values[0]);
  char buffer[PATH_MAX];
  if (*path != '/' && !mrb_nil_p(kernel_arg(&args, 1))) {
    path = kernel_path_cstr(mrb, mrb_format(mrb, "%v/%s", kernel_to_path(mrb, args.values[1]), path));
  }
  if (!realpath(path, buffer)) kernel_fail(mrb, "rb_realpath_internal", path);
  return mrb_str_new_cstr(mrb, buffer);
}

static mrb_value file_s_path(mrb_state *mrb, mrb_value cls) { return kernel_to_path(mrb, mrb_get_arg1(mrb)); }

void kernel_init_path(mrb_state *mrb, struct RClass *file) {
  CLASS_METHOD(file, "basename", file_s_basename, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(file, "dirname", file_s_dirname, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(file, "extname", file_s_extname, MRB_ARGS_REQ(1));
  CLASS_METHOD(file, "split", file_s_split, MRB_ARGS_REQ(1));
  CLASS_METHOD(file, "join", file_s_join, MRB_ARGS_ANY());
  CLASS_METHOD(file, "expand_path", file_s_expand_path, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(file, "absolute_path", file_s_absolute_path, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(file, "absolute_path?", file_s_absolute_path_p, MRB_ARGS_REQ(1));
  CLASS_METHOD(file, "realpath", file_s_realpath, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(file, "path", file_s_path, MRB_ARGS_REQ(1));
}
