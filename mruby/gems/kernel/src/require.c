/* require, require_relative and load, over built-in files or files on disk.
 *
 * Both kinds are known by absolute path. A built-in file's is its name under the directory that the
 * program started in, so ordinary path arithmetic on __dir__ and __FILE__ finds it. */
#include "kernel.h"

#include <limits.h>
#include <sys/stat.h>

#include <mruby/program.h>
#include <mruby/script.h>

/* Libraries that need no file, each with a constant that shows that its gem is linked. */
static const struct {
  const char *feature, *constant;
} libraries[] = {{"complex", "Complex"}, {"enumerator", "Enumerator"}, {"fiber", "Fiber"},
                 {"pp", "Kernel"},       {"rational", "Rational"},     {"set", "Set"},
                 {"socket", "Socket"},   {"stringio", "StringIO"},     {"strscan", "StringScanner"},

                 {"tmpdir", "Dir"}};

static const mrb_script_reader *disk_reader(mrb_state *mrb) {
  mrb_value reader = STATE(MRB_SYM(disk_reader));
  return mrb_nil_p(reader) ? NULL : mrb_cptr(reader);
}

static const mrb_program_file *built_in(mrb_state *mrb, mrb_value path) {
  mrb_value file = mrb_hash_get(mrb, STATE(MRB_SYM(built_in_files)), path);
  return mrb_nil_p(file) ? NULL : mrb_cptr(file);
}

static mrb_bool exists(mrb_state *mrb, mrb_value path) {
  struct stat status;
  return built_in(mrb, path) ||
         (disk_reader(mrb) && !stat(kernel_path_cstr(mrb, path), &status) && !S_ISDIR(status.st_mode));
}

/* The one path of a file that symbolic links may give several. */
static mrb_value identity(mrb_state *mrb, mrb_value path) {
  char real[PATH_MAX];
  return disk_reader(mrb) && realpath(kernel_path_cstr(mrb, path), real) ? mrb_str_new_cstr(mrb, real) : path;
}

static mrb_value run(mrb_state *mrb, mrb_value path) {
  const mrb_program_file *file = built_in(mrb, path);
  mrb_value result = file ? file->run(mrb) : disk_reader(mrb)->run(mrb, kernel_path_cstr(mrb, path));
  if (mrb->exc) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  return result;
}

static mrb_value load_path(mrb_state *mrb) { return mrb_ensure_array_type(mrb, GLOBAL("$LOAD_PATH")); }

/* A built-in file's __FILE__ is relative, so a path that it makes from that is too. */
static mrb_bool beside_caller_p(mrb_state *mrb, const char *name) {
  const char *caller = disk_reader(mrb) ? NULL : mrb_vm_caller_file(mrb);
  const char *slash = caller ? strrchr(caller, '/') : NULL;
  return slash && !strncmp(name, caller, slash + 1 - caller);
}

/* The absolute path of the file that `name` means, or nil. */
static mrb_value search(mrb_state *mrb, mrb_value name) {
  const char *text = kernel_path_cstr(mrb, name);
  if (*text == '/' || *text == '~' || !strncmp(text, "./", 2) || !strncmp(text, "../", 3)) {
    mrb_value path = kernel_expand_path(mrb, name, mrb_nil_value());
    return exists(mrb, path) ? path : mrb_nil_value();
  }
  for (mrb_int i = 0; i < RARRAY_LEN(load_path(mrb)); i++) {
    mrb_value path = kernel_expand_path(mrb, name, mrb_ary_ref(mrb, load_path(mrb), i));
    if (exists(mrb, path)) return path;
  }
  if (!beside_caller_p(mrb, text)) return mrb_nil_value();
  mrb_value path = kernel_absolute_path(mrb, name, STATE(MRB_SYM(start_directory)));
  return built_in(mrb, path) ? path : mrb_nil_value();
}

static mrb_noreturn void load_error(mrb_state *mrb, mrb_value name) {
  mrb_value error = mrb_exc_new_str(mrb, mrb_class_get_id(mrb, MRB_SYM(LoadError)),
                                    mrb_format(mrb, "cannot load such file -- %v", name));
  mrb_iv_set(mrb, error, MRB_SYM(path), name);
  mrb_exc_raise(mrb, error);
}

static mrb_value load_error_path(mrb_state *mrb, mrb_value self) {
  return mrb_iv_get(mrb, self, MRB_SYM(path));
}

static mrb_value features(mrb_state *mrb) { return mrb_ensure_array_type(mrb, GLOBAL("$LOADED_FEATURES")); }

static mrb_bool provided_p(mrb_state *mrb, mrb_value feature) {
  mrb_value all = features(mrb);
  for (mrb_int i = 0; i < RARRAY_LEN(all); i++) {
    if (mrb_str_equal(mrb, feature, RARRAY_PTR(all)[i])) return TRUE;
  }
  return FALSE;
}

static mrb_bool library_p(mrb_state *mrb, mrb_value file) {
  for (size_t i = 0; i < sizeof(libraries) / sizeof(*libraries); i++) {
    if (mrb_str_equal(mrb, file, mrb_format(mrb, "%s.rb", libraries[i].feature)))
      return mrb_class_defined(mrb, libraries[i].constant);
  }
  return FALSE;
}

static mrb_value finish_loading(mrb_state *mrb, mrb_value path) {
  return mrb_hash_delete_key(mrb, STATE(MRB_SYM(loading)), path);
}

static mrb_value require(mrb_state *mrb, mrb_value name) {
  mrb_int size = RSTRING_LEN(name);
  mrb_value file =
      size > 3 && !memcmp(RSTRING_PTR(name) + size - 3, ".rb", 3) ? name : mrb_format(mrb, "%v.rb", name);
  if (provided_p(mrb, file)) return mrb_false_value();
  mrb_value path = search(mrb, file);
  if (!mrb_nil_p(path)) {
    path = identity(mrb, path);
    if (provided_p(mrb, path) || mrb_hash_key_p(mrb, STATE(MRB_SYM(loading)), path)) return mrb_false_value();
    mrb_hash_set(mrb, STATE(MRB_SYM(loading)), path, mrb_true_value());
    mrb_ensure(mrb, run, path, finish_loading, path);
  } else if (!library_p(mrb, file)) {
    load_error(mrb, name);
  }
  mrb_ary_push(mrb, features(mrb), mrb_nil_p(path) ? file : path);
  return mrb_true_value();
}

/* The directory of the file that called the running method, or nil. */
static mrb_value f_dir(mrb_state *mrb, mrb_value self) {
  const char *name = mrb_vm_caller_file(mrb);
  if (!name || !strcmp(name, "-e") || *name == '(') return mrb_nil_value();
  mrb_value path = kernel_absolute_path(mrb, mrb_str_new_cstr(mrb, name), STATE(MRB_SYM(start_directory)));
  return kernel_dirname(mrb, identity(mrb, path));
}

static mrb_value f_require(mrb_state *mrb, mrb_value self) {
  return require(mrb, kernel_to_path(mrb, mrb_get_arg1(mrb)));
}

static mrb_value f_require_relative(mrb_state *mrb, mrb_value self) {
  mrb_value base = f_dir(mrb, self), name = kernel_to_path(mrb, mrb_get_arg1(mrb));
  if (mrb_nil_p(base)) mrb_raise(mrb, mrb_class_get_id(mrb, MRB_SYM(LoadError)), "cannot infer basepath");
  return require(mrb, kernel_absolute_path(mrb, name, base));
}

static mrb_value f_load(mrb_state *mrb, mrb_value self) {
  mrb_value name;
  mrb_bool wrap = FALSE;
  mrb_get_args(mrb, "o|b", &name, &wrap);
  if (wrap) mrb_raise(mrb, E_NOTIMP_ERROR, "load cannot wrap a file in a module");
  name = kernel_to_path(mrb, name);
  mrb_value path = search(mrb, name);
  if (mrb_nil_p(path)) path = kernel_expand_path(mrb, name, mrb_nil_value());
  if (!exists(mrb, path)) load_error(mrb, name);
  run(mrb, path);
  return mrb_true_value();
}

/* A file with __END__ starts by calling this with the text that follows. */
static mrb_value f_data_section(mrb_state *mrb, mrb_value self) {
  mrb_value text = mrb_get_arg1(mrb), main = STATE(MRB_SYM(main_file)),
            object = mrb_obj_value(mrb->object_class);
  const char *name = mrb_vm_caller_file(mrb);
  if (name && !mrb_nil_p(main) && !strcmp(name, RSTRING_PTR(main)) &&
      !mrb_const_defined(mrb, object, MRB_SYM(DATA))) {
    mrb_const_set(mrb, object, MRB_SYM(DATA),
                  mrb_obj_new(mrb, mrb_class_get_id(mrb, MRB_SYM(StringIO)), 1, &text));
  }
  return mrb_nil_value();
}

static mrb_value start_directory(mrb_state *mrb) {
  if (mrb_nil_p(STATE(MRB_SYM(start_directory)))) SET_STATE(MRB_SYM(start_directory), kernel_cwd(mrb));
  return STATE(MRB_SYM(start_directory));
}

static mrb_value from_start(mrb_state *mrb, const char *name) {
  return kernel_absolute_path(mrb, mrb_str_new_cstr(mrb, name), start_directory(mrb));
}

void mrb_script_set_main(mrb_state *mrb, const char *name) {
  SET_STATE(MRB_SYM(main_file), mrb_str_new_cstr(mrb, name));
  SET_GLOBAL("$0", mrb_str_new_cstr(mrb, name));
}

void mrb_script_read_from_disk(mrb_state *mrb, const mrb_script_reader *reader) {
  start_directory(mrb);
  SET_STATE(MRB_SYM(disk_reader), mrb_cptr_value(mrb, (void *)reader));
}

void mrb_script_add_load_path(mrb_state *mrb, const char *directory) {
  mrb_ary_push(mrb, load_path(mrb), from_start(mrb, directory));
}

static mrb_value load_program(mrb_state *mrb, void *data) {
  const mrb_program *program = data;
  int arena = mrb_gc_arena_save(mrb);
  for (int i = 0; i < program->load_path_count; i++) mrb_script_add_load_path(mrb, program->load_path[i]);
  for (int i = 0; i < program->file_count; i++) {
    const mrb_program_file *file = &program->files[i];
    mrb_hash_set(mrb, STATE(MRB_SYM(built_in_files)), from_start(mrb, file->name),
                 mrb_cptr_value(mrb, (void *)file));
    mrb_gc_arena_restore(mrb, arena);
  }
  return run(mrb, from_start(mrb, program->files[program->main].name));
}

static mrb_value start_program(mrb_state *mrb, void *data) {
  const mrb_program *program = data;
  mrb_script_set_main(mrb, program->files[program->main].name);
  return load_program(mrb, data);
}

int mrb_program_main(const mrb_program *program, int argc, char **argv) {
  return mrb_script_main(start_program, (void *)program, argc - 1, argv + 1);
}

void mrb_program_load(mrb_state *mrb, const mrb_program *program) {
  mrb_bool failed;
  mrb_value result = mrb_protect_error(mrb, load_program, (void *)program, &failed);
  if (failed) mrb->exc = mrb_obj_ptr(result);
}

void kernel_init_require(mrb_state *mrb) {
  struct RClass *error = mrb_define_class_id(mrb, MRB_SYM(LoadError), E_SCRIPT_ERROR);
  SET_STATE(MRB_SYM(built_in_files), mrb_hash_new(mrb));
  SET_STATE(MRB_SYM(loading), mrb_hash_new(mrb));
  SET_GLOBAL("$LOAD_PATH", mrb_ary_new(mrb));
  SET_GLOBAL("$:", load_path(mrb));
  SET_GLOBAL("$LOADED_FEATURES", mrb_ary_new(mrb));
  METHOD(error, "path", load_error_path, MRB_ARGS_NONE());
  FUNCTION("require", f_require, MRB_ARGS_REQ(1));
  FUNCTION("require_relative", f_require_relative, MRB_ARGS_REQ(1));
  FUNCTION("load", f_load, MRB_ARGS_ARG(1, 1));
  FUNCTION("__dir__", f_dir, MRB_ARGS_NONE());
  FUNCTION("__data_section", f_data_section, MRB_ARGS_REQ(1));
}
