/* What stat(2) says of a file: FileTest, File::Stat, and the same questions put to File. */
#include "stream.h"

#include <sys/stat.h>

#include "time_value.h"

static const struct mrb_data_type stat_type = {"File::Stat", mrb_free};

/* `subject` is a File::Stat, an IO or a path. */
static mrb_bool try_stat(mrb_state *mrb, mrb_value subject, struct stat *status, int flags) {
  const struct stat *known = mrb_data_check_get_ptr(mrb, subject, &stat_type);
  if (known) {
    *status = *known;
    return TRUE;
  }
  if (!mrb_data_check_get_ptr(mrb, subject, &mrb_io_type))
    return !fstatat(AT_FDCWD, kernel_path_cstr(mrb, subject), status, flags);
  stream *s = stream_open(mrb, subject);
  stream_flush(mrb, s);
  return !fstat(s->io.fd, status);
}

/* A class method asks about its argument, and an instance method about its receiver. */
static mrb_value subject_of(mrb_state *mrb, mrb_value self) {
  return mrb_data_p(self) ? self : mrb_get_arg1(mrb);
}

static struct stat must_stat(mrb_state *mrb, mrb_value self, int flags) {
  struct stat status;
  mrb_value subject = subject_of(mrb, self);
  if (!try_stat(mrb, subject, &status, flags)) {
    int error = errno;
    const char *operation = kernel_path_cstr(mrb, mrb_format(mrb, "rb_file_s_%n", mrb_get_mid(mrb)));
    const char *path = kernel_path_cstr(mrb, subject);
    errno = error;
    kernel_fail(mrb, operation, path);
  }
  return status;
}

#define PREDICATE(name, flags, condition)                                                       \
  static mrb_value name(mrb_state *mrb, mrb_value self) {                                       \
    struct stat status;                                                                         \
    return mrb_bool_value(try_stat(mrb, subject_of(mrb, self), &status, flags) && (condition)); \
  }
PREDICATE(exist_p, 0, TRUE)
PREDICATE(file_p, 0, S_ISREG(status.st_mode))
PREDICATE(directory_p, 0, S_ISDIR(status.st_mode))
PREDICATE(pipe_p, 0, S_ISFIFO(status.st_mode))
PREDICATE(socket_p, 0, S_ISSOCK(status.st_mode))
PREDICATE(symlink_p, AT_SYMLINK_NOFOLLOW, S_ISLNK(status.st_mode))
PREDICATE(zero_p, 0, status.st_size == 0)

static mrb_value size_p(mrb_state *mrb, mrb_value self) {
  struct stat status;
  mrb_bool found = try_stat(mrb, subject_of(mrb, self), &status, 0);
  return found && status.st_size ? mrb_int_value(mrb, status.st_size) : mrb_nil_value();
}

static mrb_value permitted(mrb_state *mrb, int mode) {
  return mrb_bool_value(!eaccess(kernel_path_cstr(mrb, mrb_get_arg1(mrb)), mode));
}

static mrb_value readable_p(mrb_state *mrb, mrb_value self) { return permitted(mrb, R_OK); }
static mrb_value writable_p(mrb_state *mrb, mrb_value self) { return permitted(mrb, W_OK); }
static mrb_value executable_p(mrb_state *mrb, mrb_value self) { return permitted(mrb, X_OK); }

#define FIELD(name, convert, field)                       \
  static mrb_value name(mrb_state *mrb, mrb_value self) { \
    return convert(mrb, must_stat(mrb, self, 0).field);   \
  }
FIELD(status_size, mrb_int_value, st_size)
FIELD(status_mode, mrb_int_value, st_mode)
FIELD(status_ino, mrb_int_value, st_ino)
FIELD(status_nlink, mrb_int_value, st_nlink)
FIELD(status_uid, mrb_int_value, st_uid)
FIELD(status_gid, mrb_int_value, st_gid)
FIELD(status_atime, time_from_timespec, st_atim)
FIELD(status_mtime, time_from_timespec, st_mtim)
FIELD(status_ctime, time_from_timespec, st_ctim)

static mrb_value new_stat(mrb_state *mrb, struct stat status) {
  struct RClass *cls = mrb_class_get_under_id(mrb, mrb_class_get_id(mrb, MRB_SYM(File)), MRB_SYM(Stat));
  struct RData *object = mrb_data_object_alloc(mrb, cls, NULL, &stat_type);
  object->data = memcpy(mrb_malloc(mrb, sizeof(status)), &status, sizeof(status));
  return mrb_obj_value(object);
}

static mrb_value status_stat(mrb_state *mrb, mrb_value self) {
  return new_stat(mrb, must_stat(mrb, self, 0));
}

static mrb_value status_lstat(mrb_state *mrb, mrb_value self) {
  return new_stat(mrb, must_stat(mrb, self, AT_SYMLINK_NOFOLLOW));
}

static struct RClass *singleton(mrb_state *mrb, struct RClass *cls) {
  return mrb_class_ptr(mrb_singleton_class(mrb, mrb_obj_value(cls)));
}

static void define_kinds(mrb_state *mrb, struct RClass *cls, mrb_aspec aspec) {
  METHOD(cls, "file?", file_p, aspec);
  METHOD(cls, "directory?", directory_p, aspec);
  METHOD(cls, "pipe?", pipe_p, aspec);
  METHOD(cls, "socket?", socket_p, aspec);
  METHOD(cls, "symlink?", symlink_p, aspec);
  METHOD(cls, "zero?", zero_p, aspec);
  METHOD(cls, "size?", size_p, aspec);
  METHOD(cls, "size", status_size, aspec);
}

static void define_tests(mrb_state *mrb, struct RClass *cls) {
  define_kinds(mrb, cls, MRB_ARGS_REQ(1));
  METHOD(cls, "exist?", exist_p, MRB_ARGS_REQ(1));
  METHOD(cls, "empty?", zero_p, MRB_ARGS_REQ(1));
  METHOD(cls, "readable?", readable_p, MRB_ARGS_REQ(1));
  METHOD(cls, "writable?", writable_p, MRB_ARGS_REQ(1));
  METHOD(cls, "executable?", executable_p, MRB_ARGS_REQ(1));
}

static void define_times(mrb_state *mrb, struct RClass *cls, mrb_aspec aspec) {
  METHOD(cls, "atime", status_atime, aspec);
  METHOD(cls, "mtime", status_mtime, aspec);
  METHOD(cls, "ctime", status_ctime, aspec);
}

/* Called by the stock IO gem's entry point. */
void mrb_init_file_test(mrb_state *mrb) {
  struct RClass *file = mrb_class_get_id(mrb, MRB_SYM(File));
  struct RClass *status = mrb_define_class_under_id(mrb, file, MRB_SYM(Stat), mrb->object_class);
  MRB_SET_INSTANCE_TT(status, MRB_TT_CDATA);
  define_tests(mrb, singleton(mrb, mrb_define_module_id(mrb, MRB_SYM(FileTest))));
  define_tests(mrb, singleton(mrb, file));
  define_times(mrb, singleton(mrb, file), MRB_ARGS_REQ(1));
  define_times(mrb, file, MRB_ARGS_NONE());
  define_times(mrb, status, MRB_ARGS_NONE());
  define_kinds(mrb, status, MRB_ARGS_NONE());
  CLASS_METHOD(file, "stat", status_stat, MRB_ARGS_REQ(1));
  CLASS_METHOD(file, "lstat", status_lstat, MRB_ARGS_REQ(1));
  CLASS_METHOD(status, "new", status_stat, MRB_ARGS_REQ(1));
  METHOD(mrb_class_get_id(mrb, MRB_SYM(IO)), "stat", status_stat, MRB_ARGS_NONE());
  METHOD(file, "size", status_size, MRB_ARGS_NONE());
  METHOD(status, "mode", status_mode, MRB_ARGS_NONE());
  METHOD(status, "ino", status_ino, MRB_ARGS_NONE());
  METHOD(status, "nlink", status_nlink, MRB_ARGS_NONE());
  METHOD(status, "uid", status_uid, MRB_ARGS_NONE());
  METHOD(status, "gid", status_gid, MRB_ARGS_NONE());
}
