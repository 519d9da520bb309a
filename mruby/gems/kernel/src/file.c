/* File, and the methods of IO that take a path. */
#include "stream.h"

#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>

/* `mode` and `permissions` may be nil, and then come from the options. */
static mrb_value open_file(mrb_state *mrb, mrb_value self, const kernel_args *args, mrb_value mode,
                           mrb_value permissions) {
  mrb_value path = kernel_to_path(mrb, args->values[0]);
  mrb_value named_mode = kernel_option(mrb, args, MRB_SYM(mode)),
            encoding = kernel_option(mrb, args, MRB_SYM(encoding));
  stream_mode parsed = stream_parse_mode(mrb, mrb_nil_p(named_mode) ? mode : named_mode);
  if (mrb_test(kernel_option(mrb, args, MRB_SYM(newline))))
    mrb_raise(mrb, E_NOTIMP_ERROR, "newline: is not supported");
  parsed.binary |= mrb_test(kernel_option(mrb, args, MRB_SYM(binmode)));
  if (!mrb_nil_p(encoding)) parsed.binary = mrb_encoding_find(mrb, encoding) == MRB_ENC_BINARY;
  if (mrb_nil_p(permissions)) permissions = kernel_option(mrb, args, MRB_SYM(perm));
  int bits = mrb_nil_p(permissions) ? 0666 : (int)mrb_as_int(mrb, permissions);
  mrb_iv_set(mrb, self, MRB_SYM(path), path);
  stream_init(mrb, self, stream_open_path(mrb, RSTRING_PTR(path), parsed.flags, bits), parsed);
  return self;
}

static mrb_value file_initialize(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 1, 3);
  if (!mrb_integer_p(args.values[0]))
    return open_file(mrb, self, &args, kernel_arg(&args, 1), kernel_arg(&args, 2));
  int fd = (int)mrb_integer(args.values[0]);
  if (fcntl(fd, F_GETFL) < 0) mrb_sys_fail(mrb, NULL);
  stream_init(mrb, self, fd, stream_parse_mode(mrb, kernel_arg(&args, 1)));
  return self;
}

typedef struct whole_file {
  mrb_value (*use)(mrb_state *, const struct whole_file *);
  kernel_args args;
  mrb_value file;
} whole_file;

static mrb_value use_file(mrb_state *mrb, mrb_value job) {
  const whole_file *whole = mrb_cptr(job);
  return whole->use(mrb, whole);
}

/* Opens the file that the first argument names, for one use. */
static mrb_value with_file(mrb_state *mrb, whole_file *whole, int flags, mrb_bool binary) {
  whole->file = stream_new(mrb, mrb_class_get_id(mrb, MRB_SYM(File)), -1, O_RDONLY);
  open_file(mrb, whole->file, &whole->args, mrb_fixnum_value(flags), mrb_nil_value());
  stream_get(mrb, whole->file)->binary |= binary;
  return mrb_ensure(mrb, use_file, mrb_cptr_value(mrb, whole), stream_close, whole->file);
}

static void seek_to_offset(mrb_state *mrb, const whole_file *whole) {
  mrb_value offset = kernel_arg(&whole->args, 2);
  if (!mrb_nil_p(offset)) stream_seek(mrb, whole->file, mrb_as_int(mrb, offset), SEEK_SET);
}

static mrb_value read_whole(mrb_state *mrb, const whole_file *whole) {
  seek_to_offset(mrb, whole);
  return stream_read(mrb, whole->file, kernel_arg(&whole->args, 1));
}

static mrb_value read_lines(mrb_state *mrb, const whole_file *whole) {
  line_format format = stream_line_format(mrb, &whole->args, 1);
  return stream_each_line(mrb, whole->file, &format, whole->args.block);
}

static mrb_value write_whole(mrb_state *mrb, const whole_file *whole) {
  seek_to_offset(mrb, whole);
  return mrb_funcall_argv(mrb, whole->file, MRB_SYM(write), 1, &whole->args.values[1]);
}

static mrb_value io_s_read(mrb_state *mrb, mrb_value cls) {
  return with_file(mrb, &(whole_file){.use = read_whole, .args = kernel_get_args(mrb, 1, 3)}, O_RDONLY,
                   FALSE);
}

static mrb_value io_s_binread(mrb_state *mrb, mrb_value cls) {
  return with_file(mrb, &(whole_file){.use = read_whole, .args = kernel_get_args(mrb, 1, 3)}, O_RDONLY, TRUE);
}

static mrb_value io_s_readlines(mrb_state *mrb, mrb_value cls) {
  whole_file whole = {.use = read_lines, .args = kernel_get_args(mrb, 1, 3)};
  whole.args.block = mrb_nil_value();
  return with_file(mrb, &whole, O_RDONLY, FALSE);
}

static mrb_value io_s_foreach(mrb_state *mrb, mrb_value cls) {
  whole_file whole = {.use = read_lines, .args = kernel_get_args(mrb, 1, 3)};
  if (mrb_nil_p(whole.args.block)) return kernel_enumerator(mrb, cls);
  with_file(mrb, &whole, O_RDONLY, FALSE);
  return mrb_nil_value();
}

static mrb_value io_s_write(mrb_state *mrb, mrb_value cls) {
  whole_file whole = {.use = write_whole, .args = kernel_get_args(mrb, 2, 3)};
  return with_file(mrb, &whole, O_WRONLY | O_CREAT | (mrb_nil_p(kernel_arg(&whole.args, 2)) ? O_TRUNC : 0),
                   FALSE);
}

static mrb_value file_s_delete(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 0, -1);
  for (mrb_int i = 0; i < args.count; i++) {
    const char *path = kernel_path_cstr(mrb, args.values[i]);
    if (unlink(path)) kernel_fail(mrb, "apply2files", path);
  }
  return mrb_int_value(mrb, args.count);
}

static mrb_value file_s_chmod(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, -1);
  mode_t mode = (mode_t)mrb_as_int(mrb, args.values[0]);
  for (mrb_int i = 1; i < args.count; i++) {
    const char *path = kernel_path_cstr(mrb, args.values[i]);
    if (chmod(path, mode)) kernel_fail(mrb, "apply2files", path);
  }
  return mrb_int_value(mrb, args.count - 1);
}

static mrb_value on_two_paths(mrb_state *mrb, int (*call)(const char *, const char *),
                              const char *operation) {
  kernel_args args = kernel_get_args(mrb, 2, 2);
  const char *from = kernel_path_cstr(mrb, args.values[0]), *to = kernel_path_cstr(mrb, args.values[1]);
  const char *both = kernel_path_cstr(mrb, mrb_format(mrb, "(%s, %s)", from, to));
  if (call(from, to)) kernel_fail(mrb, operation, both);
  return mrb_fixnum_value(0);
}

static mrb_value file_s_rename(mrb_state *mrb, mrb_value cls) {
  return on_two_paths(mrb, rename, "rb_file_s_rename");
}
static mrb_value file_s_symlink(mrb_state *mrb, mrb_value cls) {
  return on_two_paths(mrb, symlink, "rb_file_s_symlink");
}
static mrb_value file_s_link(mrb_state *mrb, mrb_value cls) {
  return on_two_paths(mrb, link, "rb_file_s_link");
}

static mrb_value file_s_readlink(mrb_state *mrb, mrb_value cls) {
  const char *path = kernel_path_cstr(mrb, mrb_get_arg1(mrb));
  char target[PATH_MAX];
  ssize_t size = readlink(path, target, sizeof(target));
  if (size < 0) kernel_fail(mrb, "rb_readlink", path);
  return mrb_str_new(mrb, target, size);
}

static mrb_value file_s_truncate(mrb_state *mrb, mrb_value cls) {
  mrb_value name;
  mrb_int size;
  mrb_get_args(mrb, "oi", &name, &size);
  const char *path = kernel_path_cstr(mrb, name);
  if (truncate(path, size)) kernel_fail(mrb, "rb_file_s_truncate", path);
  return mrb_fixnum_value(0);
}

static mrb_value file_s_umask(mrb_state *mrb, mrb_value cls) {
  mrb_int mask = 0;
  mrb_bool given = mrb_get_args(mrb, "|i", &mask);
  mode_t previous = umask((mode_t)mask);
  if (!given) umask(previous);
  return mrb_fixnum_value(previous);
}

static int settled_descriptor(mrb_state *mrb, stream *s) {
  stream_settle(mrb, s);
  return s->io.fd;
}

static mrb_value file_truncate(mrb_state *mrb, mrb_value self) {
  mrb_int size = mrb_as_int(mrb, mrb_get_arg1(mrb));
  if (ftruncate(settled_descriptor(mrb, stream_writable(mrb, self)), size)) mrb_sys_fail(mrb, NULL);
  return mrb_fixnum_value(0);
}

static mrb_value file_chmod(mrb_state *mrb, mrb_value self) {
  mode_t mode = (mode_t)mrb_as_int(mrb, mrb_get_arg1(mrb));
  if (fchmod(mrb_io_fileno(mrb, self), mode)) mrb_sys_fail(mrb, NULL);
  return mrb_fixnum_value(0);
}

static mrb_value file_flock(mrb_state *mrb, mrb_value self) {
  int operation = (int)mrb_as_int(mrb, mrb_get_arg1(mrb));
  if (!TEMP_FAILURE_RETRY(flock(settled_descriptor(mrb, stream_open(mrb, self)), operation)))
    return mrb_fixnum_value(0);
  if (errno != EWOULDBLOCK) mrb_sys_fail(mrb, NULL);
  return mrb_false_value();
}

static void define_constants(mrb_state *mrb, struct RClass *file) {
  static const struct {
    const char *name;
    int value;
  } numbers[] = {
      {"RDONLY", O_RDONLY}, {"WRONLY", O_WRONLY}, {"RDWR", O_RDWR},         {"APPEND", O_APPEND},
      {"CREAT", O_CREAT},   {"EXCL", O_EXCL},     {"TRUNC", O_TRUNC},       {"NONBLOCK", O_NONBLOCK},
      {"NOCTTY", O_NOCTTY}, {"SYNC", O_SYNC},     {"NOFOLLOW", O_NOFOLLOW}, {"BINARY", 0},
      {"LOCK_SH", LOCK_SH}, {"LOCK_EX", LOCK_EX}, {"LOCK_UN", LOCK_UN},     {"LOCK_NB", LOCK_NB}};
  struct RClass *constants = mrb_define_module_under_id(mrb, file, MRB_SYM(Constants));
  for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
    mrb_define_const_id(mrb, constants, mrb_intern_cstr(mrb, numbers[i].name),
                        mrb_fixnum_value(numbers[i].value));
  }
  mrb_define_const(mrb, constants, "NULL", mrb_obj_freeze(mrb, mrb_str_new_lit(mrb, "/dev/null")));
  mrb_define_const(mrb, file, "SEPARATOR", mrb_obj_freeze(mrb, mrb_str_new_lit(mrb, "/")));
  mrb_define_const(mrb, file, "PATH_SEPARATOR", mrb_obj_freeze(mrb, mrb_str_new_lit(mrb, ":")));
  mrb_define_const(mrb, file, "ALT_SEPARATOR", mrb_nil_value());
  mrb_include_module(mrb, mrb_class_get_id(mrb, MRB_SYM(IO)), constants);
}

/* Called by the stock IO gem's entry point. */
void mrb_init_file(mrb_state *mrb) {
  struct RClass *io = mrb_class_get_id(mrb, MRB_SYM(IO)), *file = mrb_define_class_id(mrb, MRB_SYM(File), io);
  define_constants(mrb, file);
  kernel_init_path(mrb, file);
  CLASS_METHOD(io, "read", io_s_read, MRB_ARGS_ANY());
  CLASS_METHOD(io, "binread", io_s_binread, MRB_ARGS_ANY());
  CLASS_METHOD(io, "readlines", io_s_readlines, MRB_ARGS_ANY());
  CLASS_METHOD(io, "foreach", io_s_foreach, MRB_ARGS_ANY());
  CLASS_METHOD(io, "write", io_s_write, MRB_ARGS_ANY());
  CLASS_METHOD(io, "binwrite", io_s_write, MRB_ARGS_ANY());
  CLASS_METHOD(file, "delete", file_s_delete, MRB_ARGS_ANY());
  CLASS_METHOD(file, "unlink", file_s_delete, MRB_ARGS_ANY());
  CLASS_METHOD(file, "chmod", file_s_chmod, MRB_ARGS_ANY());
  CLASS_METHOD(file, "rename", file_s_rename, MRB_ARGS_REQ(2));
  CLASS_METHOD(file, "symlink", file_s_symlink, MRB_ARGS_REQ(2));
  CLASS_METHOD(file, "link", file_s_link, MRB_ARGS_REQ(2));
  CLASS_METHOD(file, "readlink", file_s_readlink, MRB_ARGS_REQ(1));
  CLASS_METHOD(file, "truncate", file_s_truncate, MRB_ARGS_REQ(2));
  CLASS_METHOD(file, "umask", file_s_umask, MRB_ARGS_OPT(1));
  METHOD(file, "initialize", file_initialize, MRB_ARGS_ANY());
  METHOD(file, "truncate", file_truncate, MRB_ARGS_REQ(1));
  METHOD(file, "chmod", file_chmod, MRB_ARGS_REQ(1));
  METHOD(file, "flock", file_flock, MRB_ARGS_REQ(1));
}
