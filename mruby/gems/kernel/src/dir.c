/* Dir, and matching of file names. */
#include "kernel.h"

#include <dirent.h>
#include <fnmatch.h>
#include <ftw.h>
#include <sys/stat.h>

/* The values that Ruby gives to File::FNM_*. */
enum { NOESCAPE = 1, PATHNAME = 2, DOTMATCH = 4, CASEFOLD = 8, EXTGLOB = 16 };

static mrb_bool dots_p(const char *name) { return !strcmp(name, ".") || !strcmp(name, ".."); }

static mrb_bool directory_p(const char *path, int flags) {
  struct stat status;
  return !fstatat(AT_FDCWD, path, &status, flags) && S_ISDIR(status.st_mode);
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

/* The sorted names in a directory, or nil with errno set. */
static mrb_value try_list(mrb_state *mrb, const char *path, mrb_bool with_dots) {
  struct dirent **entries;
  int count = scandir(path, &entries, NULL, compare_names);
  if (count < 0) return mrb_nil_value();
  mrb_value names = mrb_ary_new_capa(mrb, count);
  for (int i = 0; i < count; i++) {
    if (with_dots || !dots_p(entries[i]->d_name))
      mrb_ary_push(mrb, names, mrb_str_new_cstr(mrb, entries[i]->d_name));
    free(entries[i]);
  }
  free(entries);
  return names;
}

static mrb_value list(mrb_state *mrb, mrb_value directory, mrb_bool with_dots) {
  const char *path = kernel_path_cstr(mrb, directory);
  mrb_value names = try_list(mrb, path, with_dots);
  if (mrb_nil_p(names)) kernel_fail(mrb, "dir_initialize", path);
  return names;
}

static void yield_each(mrb_state *mrb, mrb_value block, mrb_value names) {
  for (mrb_int i = 0; i < RARRAY_LEN(names); i++) mrb_yield(mrb, block, RARRAY_PTR(names)[i]);
}

/* An open Dir holds the names that it had when opened, and a position among them. */
static mrb_value names_of(mrb_state *mrb, mrb_value self) {
  mrb_value names = mrb_iv_get(mrb, self, MRB_SYM(names));
  if (mrb_nil_p(names)) mrb_raise(mrb, mrb_exc_get_id(mrb, MRB_SYM(IOError)), "closed directory");
  return names;
}

static mrb_value dir_path(mrb_state *mrb, mrb_value self) { return mrb_iv_get(mrb, self, MRB_SYM(path)); }

/* A class method lists its argument, and an instance method its receiver. */
static mrb_value listing(mrb_state *mrb, mrb_value self, mrb_bool with_dots) {
  if (mrb_class_p(self)) return list(mrb, kernel_get_args(mrb, 1, 1).values[0], with_dots);
  names_of(mrb, self);
  return list(mrb, dir_path(mrb, self), with_dots);
}

static mrb_value each_listed(mrb_state *mrb, mrb_value self, mrb_bool with_dots) {
  mrb_value block = kernel_get_args(mrb, 0, 1).block;
  if (mrb_nil_p(block)) return kernel_enumerator(mrb, self);
  yield_each(mrb, block, listing(mrb, self, with_dots));
  return mrb_class_p(self) ? mrb_nil_value() : self;
}

static mrb_value dir_entries(mrb_state *mrb, mrb_value self) { return listing(mrb, self, TRUE); }
static mrb_value dir_children(mrb_state *mrb, mrb_value self) { return listing(mrb, self, FALSE); }
static mrb_value dir_each(mrb_state *mrb, mrb_value self) { return each_listed(mrb, self, TRUE); }
static mrb_value dir_each_child(mrb_state *mrb, mrb_value self) { return each_listed(mrb, self, FALSE); }

static mrb_value move_to(mrb_state *mrb, mrb_value self, mrb_int position) {
  names_of(mrb, self);
  mrb_iv_set(mrb, self, MRB_SYM(position), mrb_int_value(mrb, position));
  return self;
}

static mrb_value dir_initialize(mrb_state *mrb, mrb_value self) {
  mrb_value path = kernel_to_path(mrb, mrb_get_arg1(mrb));
  mrb_iv_set(mrb, self, MRB_SYM(path), path);
  mrb_iv_set(mrb, self, MRB_SYM(names), list(mrb, path, TRUE));
  return move_to(mrb, self, 0);
}

static mrb_value dir_tell(mrb_state *mrb, mrb_value self) {
  names_of(mrb, self);
  return mrb_iv_get(mrb, self, MRB_SYM(position));
}

static mrb_value dir_read(mrb_state *mrb, mrb_value self) {
  mrb_int position = mrb_integer(dir_tell(mrb, self));
  mrb_value name = mrb_ary_ref(mrb, names_of(mrb, self), position);
  if (!mrb_nil_p(name)) move_to(mrb, self, position + 1);
  return mrb_obj_dup(mrb, name);
}

static mrb_value dir_rewind(mrb_state *mrb, mrb_value self) { return move_to(mrb, self, 0); }
static mrb_value dir_seek(mrb_state *mrb, mrb_value self) {
  return move_to(mrb, self, mrb_as_int(mrb, mrb_get_arg1(mrb)));
}

static mrb_value dir_close(mrb_state *mrb, mrb_value self) {
  mrb_iv_set(mrb, self, MRB_SYM(names), mrb_nil_value());
  return mrb_nil_value();
}

static mrb_value dir_s_open(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 1);
  mrb_value dir = mrb_obj_new(mrb, mrb_class_ptr(cls), 1, args.values);
  return mrb_nil_p(args.block) ? dir : kernel_yield_ensure(mrb, args.block, dir, dir_close, dir);
}

static mrb_value dir_s_pwd(mrb_state *mrb, mrb_value cls) { return kernel_cwd(mrb); }

static mrb_value dir_s_home(mrb_state *mrb, mrb_value cls) {
  const char *user = NULL;
  mrb_get_args(mrb, "|z!", &user);
  return kernel_home(mrb, user ? user : "");
}

static mrb_value change_directory(mrb_state *mrb, mrb_value directory) {
  const char *path = kernel_path_cstr(mrb, directory);
  if (chdir(path)) kernel_fail(mrb, "dir_chdir0", path);
  return mrb_fixnum_value(0);
}

static mrb_value dir_s_chdir(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 0, 1);
  mrb_value path = args.count ? args.values[0] : kernel_home(mrb, "");
  if (mrb_nil_p(args.block)) return change_directory(mrb, path);
  mrb_value previous = kernel_cwd(mrb);
  change_directory(mrb, path);
  return kernel_yield_ensure(mrb, args.block, path, change_directory, previous);
}

static mrb_value dir_s_mkdir(mrb_state *mrb, mrb_value cls) {
  mrb_value directory;
  mrb_int mode = 0777;
  mrb_get_args(mrb, "o|i", &directory, &mode);
  const char *path = kernel_path_cstr(mrb, directory);
  if (mkdir(path, (mode_t)mode)) kernel_fail(mrb, "dir_s_mkdir", path);
  return mrb_fixnum_value(0);
}

static mrb_value dir_s_rmdir(mrb_state *mrb, mrb_value cls) {
  const char *path = kernel_path_cstr(mrb, mrb_get_arg1(mrb));
  if (rmdir(path)) kernel_fail(mrb, "dir_s_rmdir", path);
  return mrb_fixnum_value(0);
}

static mrb_value dir_s_exist_p(mrb_state *mrb, mrb_value cls) {
  return mrb_bool_value(directory_p(kernel_path_cstr(mrb, mrb_get_arg1(mrb)), 0));
}

static mrb_value dir_s_empty_p(mrb_state *mrb, mrb_value cls) {
  const char *path = kernel_path_cstr(mrb, mrb_get_arg1(mrb));
  mrb_value names = try_list(mrb, path, FALSE);
  if (mrb_nil_p(names) && errno != ENOTDIR) kernel_fail(mrb, "rb_dir_s_empty_p", path);
  return mrb_bool_value(!mrb_nil_p(names) && !RARRAY_LEN(names));
}

static mrb_value dir_s_tmpdir(mrb_state *mrb, mrb_value cls) {
  const char *path = getenv("TMPDIR");
  return kernel_absolute_path(mrb, mrb_str_new_cstr(mrb, path && directory_p(path, 0) ? path : P_tmpdir),
                              mrb_nil_value());
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  return remove(path);
}

static mrb_value remove_tree(mrb_state *mrb, mrb_value directory) {
  const char *path = kernel_path_cstr(mrb, directory);
  if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS)) kernel_fail(mrb, "mktmpdir", path);
  return mrb_nil_value();
}

static mrb_value dir_s_mktmpdir(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 0, 2);
  mrb_value prefix = kernel_arg(&args, 0), parent = kernel_arg(&args, 1);
  parent = mrb_nil_p(parent) ? dir_s_tmpdir(mrb, cls) : kernel_to_path(mrb, parent);
  mrb_value path = kernel_to_path(
      mrb, mrb_format(mrb, "%v/%sXXXXXX", parent, mrb_nil_p(prefix) ? "d" : kernel_path_cstr(mrb, prefix)));
  if (!mkdtemp(RSTRING_PTR(path))) kernel_fail(mrb, "dir_s_mkdir", RSTRING_PTR(path));
  return mrb_nil_p(args.block)
             ? path
             : kernel_yield_ensure(mrb, args.block, mrb_str_dup(mrb, path), remove_tree, path);
}

/* Appends to `patterns` each choice among the {a,b} groups of `pattern`. */
static void expand_braces(mrb_state *mrb, mrb_value pattern, mrb_value patterns) {
  const char *text = kernel_path_cstr(mrb, pattern), *open = NULL, *start = NULL;
  mrb_value choices = mrb_ary_new(mrb);
  int depth = 0;
  for (const char *at = text; *at; at++) {
    if (*at == '\\' && at[1]) {
      at++;
    } else if (*at == '{' && depth++ == 0) {
      start = (open = at) + 1;
    } else if (depth == 1 && (*at == ',' || *at == '}')) {
      mrb_ary_push(mrb, choices, mrb_str_new(mrb, start, at - start));
      start = at + 1;
      if (*at == ',') continue;
      for (mrb_int i = 0; i < RARRAY_LEN(choices); i++) {
        expand_braces(mrb,
                      mrb_format(mrb, "%l%v%s", text, (size_t)(open - text), RARRAY_PTR(choices)[i], start),
                      patterns);
      }
      return;
    } else if (*at == '}' && depth) {
      depth--;
    }
  }
  mrb_ary_push(mrb, patterns, pattern);
}

static mrb_bool name_matches(const char *pattern, const char *name, int flags) {
  return !fnmatch(pattern, name,
                  (flags & NOESCAPE ? FNM_NOESCAPE : 0) | (flags & PATHNAME ? FNM_PATHNAME : 0) |
                      (flags & DOTMATCH ? 0 : FNM_PERIOD) | (flags & CASEFOLD ? FNM_CASEFOLD : 0));
}

static mrb_bool any_depth_p(const char *pattern) { return !strncmp(pattern, "**/", 3); }

static const char *first_component(mrb_state *mrb, const char *path) {
  mrb_value component = mrb_str_new(mrb, path, strcspn(path, "/"));
  return RSTRING_PTR(component);
}

static mrb_bool path_matches(mrb_state *mrb, const char *pattern, const char *path, int flags) {
  const char *rest = strchr(pattern, '/'), *deeper = strchr(path, '/');
  if (!(flags & PATHNAME) || !rest) return name_matches(pattern, path, flags);
  mrb_bool any_depth = any_depth_p(pattern);
  if (any_depth && path_matches(mrb, rest + 1, path, flags)) return TRUE;
  return deeper && name_matches(first_component(mrb, pattern), first_component(mrb, path), flags) &&
         path_matches(mrb, any_depth ? pattern : rest + 1, deeper + 1, flags);
}

static mrb_value file_s_fnmatch(mrb_state *mrb, mrb_value cls) {
  mrb_value pattern, path, patterns = mrb_ary_new(mrb);
  mrb_int flags = 0;
  mrb_get_args(mrb, "So|i", &pattern, &path, &flags);
  if (flags & EXTGLOB) {
    expand_braces(mrb, pattern, patterns);
  } else {
    mrb_ary_push(mrb, patterns, pattern);
  }
  for (mrb_int i = 0; i < RARRAY_LEN(patterns); i++) {
    if (path_matches(mrb, kernel_path_cstr(mrb, RARRAY_PTR(patterns)[i]), kernel_path_cstr(mrb, path),
                     (int)flags))
      return mrb_true_value();
  }
  return mrb_false_value();
}

typedef struct {
  mrb_value found;
  size_t base_size; /* How much of each path came from base:, and is left out of the result. */
  int flags;
  mrb_bool listing;
} glob_search;

static void glob_from(mrb_state *mrb, const glob_search *search, const char *prefix, const char *pattern);

/* Goes on from an entry that matched the first component of `pattern`. */
static void glob_past(mrb_state *mrb, const glob_search *search, const char *prefix, const char *name,
                      const char *pattern) {
  const char *rest = strchr(pattern, '/');
  const char *path = kernel_path_cstr(mrb, mrb_format(mrb, "%s%s%s", prefix, name, rest ? "/" : ""));
  glob_from(mrb, search, path, rest ? rest + 1 : "");
}

static void glob_from(mrb_state *mrb, const glob_search *search, const char *prefix, const char *pattern) {
  struct stat status;
  if (!*pattern) {
    if (prefix[search->base_size] && !lstat(prefix, &status))
      mrb_ary_push(mrb, search->found, mrb_str_new_cstr(mrb, prefix + search->base_size));
    return;
  }
  mrb_bool any_depth = any_depth_p(pattern);
  const char *here = pattern;
  while (any_depth_p(here)) here += 3;
  const char *component = first_component(mrb, here);
  mrb_bool literal = !strpbrk(component, "*?[\\");
  if (!*here) glob_from(mrb, search, prefix, here);
  if (literal && !any_depth) {
    glob_past(mrb, search, prefix, component, here);
    return;
  }
  /* "." is an entry of the first directory that a wildcard lists, and of no other. */
  mrb_bool with_dot = !search->listing && name_matches(component, ".", search->flags);
  search = &(glob_search){search->found, search->base_size, search->flags, TRUE};
  if (with_dot) glob_past(mrb, search, prefix, ".", here);
  mrb_value names = try_list(mrb, *prefix ? prefix : ".", FALSE);
  for (mrb_int i = 0; !mrb_nil_p(names) && i < RARRAY_LEN(names); i++) {
    int arena = mrb_gc_arena_save(mrb);
    const char *name = kernel_path_cstr(mrb, RARRAY_PTR(names)[i]);
    if (name_matches(component, name, search->flags)) glob_past(mrb, search, prefix, name, here);
    if (any_depth && name_matches("*", name, search->flags) &&
        directory_p(kernel_path_cstr(mrb, mrb_format(mrb, "%s%s", prefix, name)), AT_SYMLINK_NOFOLLOW)) {
      glob_from(mrb, search, kernel_path_cstr(mrb, mrb_format(mrb, "%s%s/", prefix, name)), pattern);
    }
    mrb_gc_arena_restore(mrb, arena);
  }
}

static mrb_value glob_all(mrb_state *mrb, const kernel_args *args, mrb_value given, mrb_value flags) {
  mrb_value patterns = mrb_ary_new(mrb), base = kernel_option(mrb, args, MRB_SYM(base));
  glob_search search = {mrb_ary_new(mrb), 0, mrb_nil_p(flags) ? 0 : (int)mrb_as_int(mrb, flags) & ~CASEFOLD,
                        FALSE};
  if (!mrb_array_p(given)) given = mrb_ary_new_from_values(mrb, 1, &given);
  for (mrb_int i = 0; i < RARRAY_LEN(given); i++) expand_braces(mrb, RARRAY_PTR(given)[i], patterns);
  const char *prefix = mrb_nil_p(base) ? "" : kernel_path_cstr(mrb, base);
  if (*prefix) prefix = kernel_path_cstr(mrb, mrb_format(mrb, "%s/", prefix));
  for (mrb_int i = 0; i < RARRAY_LEN(patterns); i++) {
    const char *pattern = kernel_path_cstr(mrb, RARRAY_PTR(patterns)[i]);
    const char *start = *pattern == '/' ? "" : prefix;
    search.base_size = strlen(start);
    glob_from(mrb, &search, start, pattern);
  }
  if (mrb_nil_p(args->block)) return search.found;
  yield_each(mrb, args->block, search.found);
  return mrb_nil_value();
}

static mrb_value dir_s_glob(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  return glob_all(mrb, &args, args.values[0],
                  args.count > 1 ? args.values[1] : kernel_option(mrb, &args, MRB_SYM(flags)));
}

static mrb_value dir_s_aref(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, -1);
  mrb_value patterns =
      args.count == 1 ? args.values[0] : mrb_ary_new_from_values(mrb, args.count, args.values);
  return glob_all(mrb, &args, patterns, mrb_nil_value());
}

void kernel_init_dir(mrb_state *mrb) {
  struct RClass *dir = mrb_define_class_id(mrb, MRB_SYM(Dir), mrb->object_class);
  struct RClass *file = mrb_class_get_id(mrb, MRB_SYM(File));
  struct RClass *constants = mrb_module_get_under_id(mrb, file, MRB_SYM(Constants));
  mrb_define_const(mrb, constants, "FNM_NOESCAPE", mrb_fixnum_value(NOESCAPE));
  mrb_define_const(mrb, constants, "FNM_PATHNAME", mrb_fixnum_value(PATHNAME));
  mrb_define_const(mrb, constants, "FNM_DOTMATCH", mrb_fixnum_value(DOTMATCH));
  mrb_define_const(mrb, constants, "FNM_CASEFOLD", mrb_fixnum_value(CASEFOLD));
  mrb_define_const(mrb, constants, "FNM_EXTGLOB", mrb_fixnum_value(EXTGLOB));
  mrb_include_module(mrb, dir, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  CLASS_METHOD(file, "fnmatch", file_s_fnmatch, MRB_ARGS_ARG(2, 1));
  CLASS_METHOD(file, "fnmatch?", file_s_fnmatch, MRB_ARGS_ARG(2, 1));
  CLASS_METHOD(dir, "glob", dir_s_glob, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "[]", dir_s_aref, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "open", dir_s_open, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "entries", dir_entries, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "children", dir_children, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "foreach", dir_each, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "each_child", dir_each_child, MRB_ARGS_ANY());
  CLASS_METHOD(dir, "pwd", dir_s_pwd, MRB_ARGS_NONE());
  CLASS_METHOD(dir, "getwd", dir_s_pwd, MRB_ARGS_NONE());
  CLASS_METHOD(dir, "home", dir_s_home, MRB_ARGS_OPT(1));
  CLASS_METHOD(dir, "chdir", dir_s_chdir, MRB_ARGS_OPT(1));
  CLASS_METHOD(dir, "mkdir", dir_s_mkdir, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(dir, "rmdir", dir_s_rmdir, MRB_ARGS_REQ(1));
  CLASS_METHOD(dir, "delete", dir_s_rmdir, MRB_ARGS_REQ(1));
  CLASS_METHOD(dir, "unlink", dir_s_rmdir, MRB_ARGS_REQ(1));
  CLASS_METHOD(dir, "exist?", dir_s_exist_p, MRB_ARGS_REQ(1));
  CLASS_METHOD(dir, "empty?", dir_s_empty_p, MRB_ARGS_REQ(1));
  CLASS_METHOD(dir, "tmpdir", dir_s_tmpdir, MRB_ARGS_NONE());
  CLASS_METHOD(dir, "mktmpdir", dir_s_mktmpdir, MRB_ARGS_OPT(2));
  METHOD(dir, "initialize", dir_initialize, MRB_ARGS_REQ(1));
  METHOD(dir, "path", dir_path, MRB_ARGS_NONE());
  METHOD(dir, "to_path", dir_path, MRB_ARGS_NONE());
  METHOD(dir, "each", dir_each, MRB_ARGS_BLOCK());
  METHOD(dir, "each_child", dir_each_child, MRB_ARGS_BLOCK());
  METHOD(dir, "children", dir_children, MRB_ARGS_NONE());
  METHOD(dir, "read", dir_read, MRB_ARGS_NONE());
  METHOD(dir, "tell", dir_tell, MRB_ARGS_NONE());
  METHOD(dir, "pos", dir_tell, MRB_ARGS_NONE());
  METHOD(dir, "seek", dir_seek, MRB_ARGS_REQ(1));
  METHOD(dir, "pos=", dir_seek, MRB_ARGS_REQ(1));
  METHOD(dir, "rewind", dir_rewind, MRB_ARGS_NONE());
  METHOD(dir, "close", dir_close, MRB_ARGS_NONE());
}
