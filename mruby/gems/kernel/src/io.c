/* IO: opening, closing, positioning and waiting. */
#include "stream.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

static mrb_value io_initialize(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  int fd = (int)mrb_as_int(mrb, args.values[0]), flags = fcntl(fd, F_GETFL);
  struct stat status;
  if (flags < 0 || fstat(fd, &status)) mrb_sys_fail(mrb, NULL);
  mrb_value mode = args.count > 1 ? args.values[1] : kernel_option(mrb, &args, MRB_SYM(mode));
  stream *s =
      stream_init(mrb, self, fd, stream_parse_mode(mrb, mrb_nil_p(mode) ? mrb_fixnum_value(flags) : mode));
  s->io.sync = S_ISSOCK(status.st_mode);
  s->keep_open = mrb_false_p(kernel_option(mrb, &args, MRB_SYM(autoclose)));
  return self;
}

static mrb_value io_s_for_fd(mrb_state *mrb, mrb_value cls) {
  return io_initialize(mrb, stream_new(mrb, mrb_class_ptr(cls), -1, O_RDONLY));
}

static int access_flags(const stream *s) {
  return !s->io.writable ? O_RDONLY : s->io.readable ? O_RDWR : O_WRONLY;
}

static mrb_value io_initialize_copy(mrb_state *mrb, mrb_value self) {
  mrb_value original = mrb_get_arg1(mrb);
  stream *from = stream_open(mrb, original);
  if (from == DATA_PTR(self)) return self;
  stream_settle(mrb, from);
  int fd = fcntl(from->io.fd, F_DUPFD_CLOEXEC, 3);
  if (fd < 0) mrb_sys_fail(mrb, NULL);
  stream *to = stream_init(mrb, self, fd, (stream_mode){access_flags(from), from->binary});
  to->io.sync = from->io.sync;
  to->line_number = from->line_number;
  if (from->io.fd2 >= 0 && (to->io.fd2 = fcntl(from->io.fd2, F_DUPFD_CLOEXEC, 3)) < 0)
    mrb_sys_fail(mrb, NULL);
  return self;
}

static mrb_value io_reopen(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  mrb_value other = args.values[0];
  mrb_bool by_path = !mrb_data_check_get_ptr(mrb, other, &mrb_io_type);
  if (by_path) {
    mrb_value mode = kernel_arg(&args, 1);
    if (mrb_nil_p(mode) && access_flags(stream_open(mrb, self)) == O_WRONLY) mode = mrb_str_new_lit(mrb, "w");
    other = mrb_obj_new(mrb, mrb_class_get_id(mrb, MRB_SYM(File)), 2, (mrb_value[]){other, mode});
  }
  stream *to = stream_open(mrb, self), *from = stream_open(mrb, other);
  stream_settle(mrb, to);
  stream_settle(mrb, from);
  if (dup2(from->io.fd, to->io.fd) < 0) mrb_sys_fail(mrb, NULL);
  to->start = to->end;
  to->io.readable = from->io.readable;
  to->io.writable = from->io.writable;
  mrb_iv_set(mrb, self, MRB_SYM(path), mrb_iv_get(mrb, other, MRB_SYM(path)));
  if (by_path) stream_close(mrb, other);
  return self;
}

static mrb_value call_close(mrb_state *mrb, mrb_value io) {
  return mrb_funcall_argv(mrb, io, MRB_SYM(close), 0, NULL);
}

static mrb_value io_s_open(mrb_state *mrb, mrb_value cls) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  mrb_value block = mrb_vm_keep_block(mrb, call->block);
  mrb_value io = mrb_vm_send(mrb, mrb_undef_value(), cls, MRB_SYM(new), call->argc, call->argv,
                             call->keywords, mrb_nil_value());
  return mrb_nil_p(block) ? io : kernel_yield_ensure(mrb, block, io, call_close, io);
}

static mrb_value f_open(mrb_state *mrb, mrb_value self) {
  return io_s_open(mrb, mrb_obj_value(mrb_class_get_id(mrb, MRB_SYM(File))));
}

static mrb_value io_s_sysopen(mrb_state *mrb, mrb_value cls) {
  mrb_value path, mode = mrb_nil_value();
  mrb_int permissions = 0666;
  mrb_get_args(mrb, "o|oi", &path, &mode, &permissions);
  int flags = stream_parse_mode(mrb, mode).flags;
  return mrb_fixnum_value(stream_open_path(mrb, kernel_path_cstr(mrb, path), flags, (int)permissions));
}

/* The socket gem calls this. */
static mrb_value io_s_sysclose(mrb_state *mrb, mrb_value cls) {
  if (close((int)mrb_as_int(mrb, mrb_get_arg1(mrb)))) mrb_sys_fail(mrb, NULL);
  return mrb_fixnum_value(0);
}

static mrb_value close_both(mrb_state *mrb, mrb_value pair) {
  stream_close(mrb, mrb_ary_ref(mrb, pair, 0));
  return stream_close(mrb, mrb_ary_ref(mrb, pair, 1));
}

static mrb_value io_s_pipe(mrb_state *mrb, mrb_value cls) {
  mrb_value block = kernel_get_args(mrb, 0, 0).block;
  int fds[2];
  if (pipe2(fds, O_CLOEXEC)) mrb_sys_fail(mrb, NULL);
  mrb_value reader = stream_new(mrb, mrb_class_ptr(cls), fds[0], O_RDONLY);
  mrb_value writer = stream_new(mrb, mrb_class_ptr(cls), fds[1], O_WRONLY);
  stream_get(mrb, writer)->io.sync = TRUE;
  mrb_value pair = mrb_assoc_new(mrb, reader, writer);
  if (mrb_nil_p(block)) return pair;
  return kernel_yield_ensure(mrb, block, pair, close_both, mrb_assoc_new(mrb, reader, writer));
}

static mrb_value io_s_select(mrb_state *mrb, mrb_value cls) {
  static const short events[] = {POLLIN, POLLOUT, POLLPRI};
  mrb_value sets[] = {mrb_nil_value(), mrb_nil_value(), mrb_nil_value()}, seconds = mrb_nil_value();
  mrb_get_args(mrb, "A!|A!A!o", &sets[0], &sets[1], &sets[2], &seconds);
  struct timespec timeout = mrb_nil_p(seconds) ? (struct timespec){0, 0} : kernel_interval(mrb, seconds);
  size_t count = 0;
  for (int set = 0; set < 3; set++) {
    if (mrb_nil_p(sets[set])) sets[set] = mrb_ary_new(mrb);
    count += RARRAY_LEN(sets[set]);
  }
  struct pollfd *polled = mrb_alloca(mrb, (count + 1) * sizeof(struct pollfd)), *next = polled;
  mrb_bool buffered = FALSE;
  for (int set = 0; set < 3; set++) {
    for (mrb_int i = 0; i < RARRAY_LEN(sets[set]); i++) {
      stream *s = stream_open(mrb, RARRAY_PTR(sets[set])[i]);
      mrb_bool ready = set == 0 && s->start < s->end;
      /* poll(2) skips a negative descriptor, which here marks one that is ready already. */
      *next++ = (struct pollfd){ready                        ? -1
                                : set == 1 && s->io.fd2 >= 0 ? s->io.fd2
                                                             : s->io.fd,
                                events[set], 0};
      buffered |= ready;
    }
  }
  if (buffered) timeout = (struct timespec){0, 0};
  int found =
      TEMP_FAILURE_RETRY(ppoll(polled, count, mrb_nil_p(seconds) && !buffered ? NULL : &timeout, NULL));
  if (found < 0) mrb_sys_fail(mrb, NULL);
  if (!found && !buffered) return mrb_nil_value();
  mrb_value result = mrb_ary_new(mrb);
  for (int set = 0; set < 3; set++) {
    mrb_value ready = mrb_ary_new(mrb);
    for (mrb_int i = 0; i < RARRAY_LEN(sets[set]); i++, polled++) {
      if (polled->fd < 0 || polled->revents & (set == 2 ? POLLPRI : ~0))
        mrb_ary_push(mrb, ready, RARRAY_PTR(sets[set])[i]);
    }
    mrb_ary_push(mrb, result, ready);
  }
  return result;
}

static mrb_value io_closed_p(mrb_state *mrb, mrb_value self) {
  stream *s = stream_get(mrb, self);
  return mrb_bool_value(!s->io.readable && !s->io.writable);
}

static mrb_value io_close_write(mrb_state *mrb, mrb_value self) {
  stream *s = stream_get(mrb, self);
  if (!s->io.readable) return stream_close(mrb, self);
  stream_flush(mrb, s);
  if (s->io.is_socket && shutdown(s->io.fd, SHUT_WR)) mrb_sys_fail(mrb, NULL);
  stream_close_write(mrb, s);
  return mrb_nil_value();
}

static mrb_value io_close_read(mrb_state *mrb, mrb_value self) {
  stream *s = stream_get(mrb, self);
  s->io.readable = FALSE;
  return s->io.writable ? mrb_nil_value() : stream_close(mrb, self);
}

static mrb_value io_sysseek(mrb_state *mrb, mrb_value self) {
  mrb_int offset;
  mrb_value whence = mrb_fixnum_value(SEEK_SET);
  mrb_get_args(mrb, "i|o", &offset, &whence);
  if (mrb_symbol_p(whence)) {
    mrb_value name = mrb_format(mrb, "SEEK_%n", mrb_symbol(whence));
    whence = mrb_const_get(mrb, mrb_obj_value(mrb_obj_class(mrb, self)), mrb_intern_str(mrb, name));
  }
  return mrb_int_value(mrb, stream_seek(mrb, self, offset, (int)mrb_as_int(mrb, whence)));
}

static mrb_value io_seek(mrb_state *mrb, mrb_value self) {
  io_sysseek(mrb, self);
  return mrb_fixnum_value(0);
}

static mrb_value io_pos(mrb_state *mrb, mrb_value self) {
  stream *s = stream_open(mrb, self);
  if (s->in_memory) return mrb_int_value(mrb, s->start);
  stream_flush(mrb, s);
  off_t position = lseek(s->io.fd, 0, SEEK_CUR);
  if (position < 0) mrb_sys_fail(mrb, NULL);
  return mrb_int_value(mrb, position - (s->end - s->start));
}

static mrb_value io_rewind(mrb_state *mrb, mrb_value self) {
  stream_seek(mrb, self, 0, SEEK_SET);
  stream_get(mrb, self)->line_number = 0;
  return mrb_fixnum_value(0);
}

static mrb_value io_lineno(mrb_state *mrb, mrb_value self) {
  return mrb_int_value(mrb, stream_open(mrb, self)->line_number);
}

static mrb_value io_set_lineno(mrb_state *mrb, mrb_value self) {
  mrb_int number = mrb_as_int(mrb, mrb_get_arg1(mrb));
  stream_open(mrb, self)->line_number = number;
  return mrb_int_value(mrb, number);
}

static mrb_value io_flush(mrb_state *mrb, mrb_value self) {
  stream_flush(mrb, stream_open(mrb, self));
  return self;
}

static mrb_value io_fsync(mrb_state *mrb, mrb_value self) {
  if (fsync(mrb_io_fileno(mrb, io_flush(mrb, self)))) mrb_sys_fail(mrb, NULL);
  return mrb_fixnum_value(0);
}

static mrb_value io_sync(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(stream_open(mrb, self)->io.sync);
}

static mrb_value io_set_sync(mrb_state *mrb, mrb_value self) {
  stream_open(mrb, io_flush(mrb, self))->io.sync = mrb_test(mrb_get_arg1(mrb));
  return mrb_get_arg1(mrb);
}

static mrb_value io_binmode(mrb_state *mrb, mrb_value self) {
  stream_open(mrb, self)->binary = TRUE;
  return self;
}

static mrb_value io_binmode_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(stream_open(mrb, self)->binary);
}

static mrb_value io_set_encoding(mrb_state *mrb, mrb_value self) {
  mrb_bool binary = mrb_encoding_find(mrb, mrb_get_arg1(mrb)) == MRB_ENC_BINARY;
  stream_open(mrb, self)->binary = binary;
  return self;
}

static mrb_value io_external_encoding(mrb_state *mrb, mrb_value self) {
  return mrb_encoding_object(mrb, stream_get(mrb, self)->binary ? MRB_ENC_BINARY : MRB_ENC_UTF8);
}

static mrb_value io_tty_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(isatty(mrb_io_fileno(mrb, self)));
}

static mrb_value io_fileno(mrb_state *mrb, mrb_value self) {
  int fd = mrb_io_fileno(mrb, self);
  return fd < 0 ? mrb_nil_value() : mrb_fixnum_value(fd);
}

static mrb_value io_pid(mrb_state *mrb, mrb_value self) {
  int pid = stream_open(mrb, self)->io.pid;
  return pid ? mrb_fixnum_value(pid) : mrb_nil_value();
}

static mrb_value io_path(mrb_state *mrb, mrb_value self) {
  return mrb_obj_dup(mrb, mrb_iv_get(mrb, self, MRB_SYM(path)));
}

static mrb_value io_inspect(mrb_state *mrb, mrb_value self) {
  stream *s = DATA_PTR(self);
  mrb_value path = io_path(mrb, self);
  if (!s) return mrb_any_to_s(mrb, self);
  if (!mrb_nil_p(path)) return mrb_format(mrb, "#<%T:%v%s>", self, path, s->io.fd < 0 ? " (closed)" : "");
  return s->io.fd < 0 ? mrb_format(mrb, "#<%T:(closed)>", self)
                      : mrb_format(mrb, "#<%T:fd %d>", self, s->io.fd);
}

static mrb_value io_close_on_exec_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(fcntl(mrb_io_fileno(mrb, self), F_GETFD) & FD_CLOEXEC);
}

static mrb_value io_set_close_on_exec(mrb_state *mrb, mrb_value self) {
  if (fcntl(mrb_io_fileno(mrb, self), F_SETFD, mrb_test(mrb_get_arg1(mrb)) ? FD_CLOEXEC : 0))
    mrb_sys_fail(mrb, NULL);
  return mrb_get_arg1(mrb);
}

static mrb_value io_pwrite(mrb_state *mrb, mrb_value self) {
  mrb_value object;
  mrb_int offset;
  mrb_get_args(mrb, "oi", &object, &offset);
  mrb_value str = mrb_obj_as_string(mrb, object);
  stream *s = stream_writable(mrb, self);
  stream_settle(mrb, s);
  ssize_t count = pwrite(s->io.fd, RSTRING_PTR(str), RSTRING_LEN(str), offset);
  if (count < 0) mrb_sys_fail(mrb, NULL);
  return mrb_int_value(mrb, count);
}

static mrb_value io_to_io(mrb_state *mrb, mrb_value self) { return self; }

void stream_define_methods(mrb_state *mrb, struct RClass *cls) {
  MRB_SET_INSTANCE_TT(cls, MRB_TT_CDATA);
  mrb_include_module(mrb, cls, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  mrb_define_const_id(mrb, cls, MRB_SYM(SEEK_SET), mrb_fixnum_value(SEEK_SET));
  mrb_define_const_id(mrb, cls, MRB_SYM(SEEK_CUR), mrb_fixnum_value(SEEK_CUR));
  mrb_define_const_id(mrb, cls, MRB_SYM(SEEK_END), mrb_fixnum_value(SEEK_END));
  kernel_init_input(mrb, cls);
  kernel_init_output(mrb, cls);
  CLASS_METHOD(cls, "open", io_s_open, MRB_ARGS_ANY());
  METHOD(cls, "close", stream_close, MRB_ARGS_NONE());
  METHOD(cls, "closed?", io_closed_p, MRB_ARGS_NONE());
  METHOD(cls, "close_read", io_close_read, MRB_ARGS_NONE());
  METHOD(cls, "close_write", io_close_write, MRB_ARGS_NONE());
  METHOD(cls, "seek", io_seek, MRB_ARGS_ARG(1, 1));
  METHOD(cls, "pos=", io_sysseek, MRB_ARGS_REQ(1));
  METHOD(cls, "pos", io_pos, MRB_ARGS_NONE());
  METHOD(cls, "tell", io_pos, MRB_ARGS_NONE());
  METHOD(cls, "rewind", io_rewind, MRB_ARGS_NONE());
  METHOD(cls, "lineno", io_lineno, MRB_ARGS_NONE());
  METHOD(cls, "lineno=", io_set_lineno, MRB_ARGS_REQ(1));
  METHOD(cls, "flush", io_flush, MRB_ARGS_NONE());
  METHOD(cls, "sync", io_sync, MRB_ARGS_NONE());
  METHOD(cls, "sync=", io_set_sync, MRB_ARGS_REQ(1));
  METHOD(cls, "binmode", io_binmode, MRB_ARGS_NONE());
  METHOD(cls, "set_encoding", io_set_encoding, MRB_ARGS_REQ(1));
  METHOD(cls, "external_encoding", io_external_encoding, MRB_ARGS_NONE());
  METHOD(cls, "tty?", io_tty_p, MRB_ARGS_NONE());
  METHOD(cls, "isatty", io_tty_p, MRB_ARGS_NONE());
  METHOD(cls, "fileno", io_fileno, MRB_ARGS_NONE());
  METHOD(cls, "pid", io_pid, MRB_ARGS_NONE());
}

/* Called by the stock IO gem's entry point. */
void mrb_init_io(mrb_state *mrb) {
  mrb_define_class_id(mrb, MRB_SYM(EOFError), mrb_define_class_id(mrb, MRB_SYM(IOError), E_STANDARD_ERROR));
  struct RClass *io = mrb_define_class_id(mrb, MRB_SYM(IO), mrb->object_class);
  stream_define_methods(mrb, io);
  CLASS_METHOD(io, "for_fd", io_s_for_fd, MRB_ARGS_ANY());
  CLASS_METHOD(io, "sysopen", io_s_sysopen, MRB_ARGS_ARG(1, 2));
  CLASS_METHOD(io, "_sysclose", io_s_sysclose, MRB_ARGS_REQ(1));
  CLASS_METHOD(io, "pipe", io_s_pipe, MRB_ARGS_BLOCK());
  CLASS_METHOD(io, "select", io_s_select, MRB_ARGS_ARG(1, 3));
  METHOD(io, "initialize", io_initialize, MRB_ARGS_ANY());
  METHOD(io, "initialize_copy", io_initialize_copy, MRB_ARGS_REQ(1));
  METHOD(io, "reopen", io_reopen, MRB_ARGS_ARG(1, 1));
  METHOD(io, "sysseek", io_sysseek, MRB_ARGS_ARG(1, 1));
  METHOD(io, "fsync", io_fsync, MRB_ARGS_NONE());
  METHOD(io, "binmode?", io_binmode_p, MRB_ARGS_NONE());
  METHOD(io, "to_i", io_fileno, MRB_ARGS_NONE());
  METHOD(io, "to_io", io_to_io, MRB_ARGS_NONE());
  METHOD(io, "path", io_path, MRB_ARGS_NONE());
  METHOD(io, "to_path", io_path, MRB_ARGS_NONE());
  METHOD(io, "inspect", io_inspect, MRB_ARGS_NONE());
  METHOD(io, "close_on_exec?", io_close_on_exec_p, MRB_ARGS_NONE());
  METHOD(io, "close_on_exec=", io_set_close_on_exec, MRB_ARGS_REQ(1));
  METHOD(io, "pwrite", io_pwrite, MRB_ARGS_REQ(2));
  FUNCTION("open", f_open, MRB_ARGS_ANY());
}
