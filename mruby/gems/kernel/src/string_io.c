/* StringIO. Its reading and writing methods are those of IO. */
#include "stream.h"

static mrb_value string_io_string(mrb_state *mrb, mrb_value self) {
  stream_get(mrb, self);
  return mrb_iv_get(mrb, self, MRB_SYM(string));
}

static mrb_value string_io_initialize(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 2);
  mrb_value string = args.count ? mrb_str_coerce(mrb, args.values[0]) : mrb_str_new(mrb, NULL, 0);
  mrb_value given = args.count > 1 ? args.values[1] : kernel_option(mrb, &args, MRB_SYM(mode));
  mrb_bool frozen = mrb_frozen_p(mrb_basic_ptr(string));
  stream_mode mode =
      stream_parse_mode(mrb, mrb_nil_p(given) ? mrb_fixnum_value(frozen ? O_RDONLY : O_RDWR) : given);
  errno = EACCES;
  if (frozen && (mode.flags & O_ACCMODE) != O_RDONLY) mrb_sys_fail(mrb, NULL);
  mode.binary |= mrb_str_encoding(string) == MRB_ENC_BINARY;
  if (mode.flags & O_TRUNC) mrb_str_resize(mrb, string, 0);
  mrb_iv_set(mrb, self, MRB_SYM(string), string);
  stream_init(mrb, self, -1, mode)->io.sync = TRUE;
  return self;
}

static mrb_value string_io_initialize_copy(mrb_state *mrb, mrb_value self) {
  mrb_value original = mrb_get_arg1(mrb);
  stream from = *stream_get(mrb, original);
  if (!from.in_memory) mrb_raise(mrb, E_TYPE_ERROR, "can't convert IO into StringIO");
  mrb_iv_set(mrb, self, MRB_SYM(string), string_io_string(mrb, original));
  *stream_init(mrb, self, -1, (stream_mode){O_RDONLY, FALSE}) = from;
  return self;
}

static mrb_value string_io_size(mrb_state *mrb, mrb_value self) {
  mrb_value string = string_io_string(mrb, self);
  return mrb_int_value(mrb, RSTRING_LEN(string));
}

static mrb_value string_io_truncate(mrb_state *mrb, mrb_value self) {
  mrb_int size = mrb_as_int(mrb, mrb_get_arg1(mrb));
  stream_writable(mrb, self);
  mrb_value string = string_io_string(mrb, self);
  mrb_int length = RSTRING_LEN(string);
  errno = EINVAL;
  if (size < 0) mrb_sys_fail(mrb, "negative length");
  mrb_str_resize(mrb, string, size);
  if (size > length) memset(RSTRING_PTR(string) + length, 0, size - length);
  return mrb_fixnum_value(0);
}

void kernel_init_string_io(mrb_state *mrb) {
  struct RClass *cls = mrb_define_class_id(mrb, MRB_SYM(StringIO), mrb->object_class);
  stream_define_methods(mrb, cls);
  METHOD(cls, "initialize", string_io_initialize, MRB_ARGS_ANY());
  METHOD(cls, "initialize_copy", string_io_initialize_copy, MRB_ARGS_REQ(1));
  METHOD(cls, "reopen", string_io_initialize, MRB_ARGS_ANY());
  METHOD(cls, "string=", string_io_initialize, MRB_ARGS_REQ(1));
  METHOD(cls, "string", string_io_string, MRB_ARGS_NONE());
  METHOD(cls, "size", string_io_size, MRB_ARGS_NONE());
  METHOD(cls, "length", string_io_size, MRB_ARGS_NONE());
  METHOD(cls, "truncate", string_io_truncate, MRB_ARGS_REQ(1));
}
