/* Buffering, positioning and closing of streams. */
#include "stream.h"

#include <poll.h>
#include <sys/wait.h>

enum { READ_SIZE = 16384, BRIEF_READ_SIZE = 2048 };

static mrb_bool standard_p(int fd) { return fd <= STDERR_FILENO; }

/* Returns errno, or 0. */
static int close_output(stream *s) {
  int fd = s->io.fd2 >= 0 ? s->io.fd2 : s->io.fd, failed;
  if (standard_p(fd)) {
    failed = s->output && kernel_flush(s->output);
  } else {
    failed = s->output && kernel_flush(s->output);
    failed |= s->output ? fclose(s->output) : close(fd);
  }
  s->output = NULL;
  *(s->io.fd2 >= 0 ? &s->io.fd2 : &s->io.fd) = -1;
  return failed ? errno : 0;
}

static int close_descriptors(stream *s) {
  int error = 0;
  while (s->io.fd >= 0) {
    int last = close_output(s);
    if (!error) error = last;
  }
  return error;
}

static void stream_free(mrb_state *mrb, void *data) {
  stream *s = data;
  if (!s) return;
  if (!s->keep_open) close_descriptors(s);
  if (s->io.pid) waitpid(s->io.pid, NULL, WNOHANG);
  mrb_free(mrb, s->input);
  mrb_free(mrb, s);
}

const struct mrb_data_type mrb_io_type = {"IO", stream_free};

stream_mode stream_parse_mode(mrb_state *mrb, mrb_value mode) {
  if (mrb_nil_p(mode)) return (stream_mode){O_RDONLY, FALSE};
  if (mrb_integer_p(mode)) return (stream_mode){(int)mrb_integer(mode), FALSE};
  const char *text = kernel_path_cstr(mrb, mode), *at = text + 1;
  stream_mode result = {O_RDONLY, FALSE};
  mrb_bool valid = *text && strchr("rwa", *text);
  if (*text != 'r') result.flags = O_WRONLY | O_CREAT | (*text == 'w' ? O_TRUNC : O_APPEND);
  for (; valid && *at && *at != ':'; at++) {
    if (*at == '+') {
      result.flags = (result.flags & ~O_ACCMODE) | O_RDWR;
    } else if (*at == 'b') {
      result.binary = TRUE;
    } else if (*at == 'x' && *text == 'w') {
      result.flags |= O_EXCL;
    } else {
      valid = *at == 't';
    }
  }
  if (!valid) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid access mode %s", text);
  if (*at == ':') result.binary = mrb_encoding_find(mrb, mrb_str_new_cstr(mrb, at + 1)) == MRB_ENC_BINARY;
  return result;
}

stream *stream_init(mrb_state *mrb, mrb_value self, int fd, stream_mode mode) {
  stream *s = mrb_calloc(mrb, 1, sizeof(stream));
  stream_free(mrb, DATA_PTR(self));
  mrb_data_init(self, s, &mrb_io_type);
  s->io.fd = fd;
  s->io.fd2 = -1;
  s->io.readable = (mode.flags & O_ACCMODE) != O_WRONLY;
  s->io.writable = (mode.flags & O_ACCMODE) != O_RDONLY;
  s->in_memory = fd < 0;
  s->binary = mode.binary;
  s->append = (mode.flags & O_APPEND) != 0;
  return s;
}

mrb_value stream_new(mrb_state *mrb, struct RClass *cls, int fd, int flags) {
  mrb_value self = mrb_obj_value(mrb_data_object_alloc(mrb, cls, NULL, &mrb_io_type));
  stream_init(mrb, self, fd, (stream_mode){flags, FALSE});
  return self;
}

int stream_open_path(mrb_state *mrb, const char *path, int flags, int permissions) {
  int fd = open(path, flags | O_CLOEXEC, permissions);
  if (fd < 0 && (errno == EMFILE || errno == ENFILE)) {
    mrb_full_gc(mrb);
    fd = open(path, flags | O_CLOEXEC, permissions);
  }
  if (fd < 0) kernel_fail(mrb, "rb_sysopen", path);
  return fd;
}

stream *stream_get(mrb_state *mrb, mrb_value self) {
  if (mrb_data_p(self) && DATA_TYPE(self) == &mrb_io_type && DATA_PTR(self)) return DATA_PTR(self);
  if (mrb_data_p(self) && !DATA_PTR(self)) mrb_raise(mrb, E_IO_ERROR, "uninitialized stream");
  return mrb_data_get_ptr(mrb, self, &mrb_io_type);
}

stream *stream_open(mrb_state *mrb, mrb_value self) {
  stream *s = stream_get(mrb, self);
  if (!s->in_memory && s->io.fd < 0) mrb_raise(mrb, E_IO_ERROR, "closed stream");
  return s;
}

stream *stream_readable(mrb_state *mrb, mrb_value self) {
  stream *s = stream_open(mrb, self);
  if (!s->io.readable) mrb_raise(mrb, E_IO_ERROR, "not opened for reading");
  return s;
}

stream *stream_writable(mrb_state *mrb, mrb_value self) {
  kernel_raise_pending_signal(mrb);
  stream *s = stream_open(mrb, self);
  if (!s->io.writable) mrb_raise(mrb, E_IO_ERROR, "not opened for writing");
  return s;
}

int mrb_io_fileno(mrb_state *mrb, mrb_value io) { return stream_open(mrb, io)->io.fd; }

static mrb_value string_of(mrb_state *mrb, mrb_value self) { return mrb_iv_get(mrb, self, MRB_SYM(string)); }

static void reserve_input(mrb_state *mrb, stream *s, size_t room) {
  if (s->start) memmove(s->input, s->input + s->start, s->end - s->start);
  s->end -= s->start;
  s->start = 0;
  if (s->capacity - s->end >= room) return;
  s->input = mrb_realloc(mrb, s->input, 2 * s->end + room);
  s->capacity = 2 * s->end + room;
}

stream_view stream_fill(mrb_state *mrb, mrb_value self, stream *s, size_t size) {
  if (s->in_memory) {
    mrb_value string = string_of(mrb, self);
    size_t length = RSTRING_LEN(string);
    if (s->start >= length) return (stream_view){"", 0};
    return (stream_view){RSTRING_PTR(string) + s->start, length - s->start};
  }
  while (s->end - s->start < size) {
    stream_flush(mrb, s);
    /* A prompt must show before the wait for its answer. */
    if (s->io.fd == STDIN_FILENO) kernel_flush(stdout);
    reserve_input(mrb, s, READ_SIZE);
    /* A signal interrupts poll, but not read. */
    do {
      kernel_raise_pending_signal(mrb);
    } while (!s->just_moved && poll(&(struct pollfd){s->io.fd, POLLIN, 0}, 1, -1) < 0 && errno == EINTR);
    ssize_t count = read(s->io.fd, s->input + s->end, s->just_moved ? BRIEF_READ_SIZE : s->capacity - s->end);
    s->just_moved = FALSE;
    if (count == 0) break;
    if (count > 0) {
      s->end += count;
    } else if (errno != EINTR) {
      mrb_value path = mrb_obj_as_string(mrb, mrb_iv_get(mrb, self, MRB_SYM(path)));
      kernel_fail(mrb, "io_fread", RSTRING_CSTR(mrb, path));
    }
  }
  return (stream_view){s->input + s->start, s->end - s->start};
}

static void overwrite_string(mrb_state *mrb, mrb_value self, stream *s, const char *bytes, size_t size) {
  mrb_value string = string_of(mrb, self);
  size_t length = RSTRING_LEN(string);
  if (s->start == length) {
    mrb_str_cat(mrb, string, bytes, size);
    return;
  }
  mrb_value copy = mrb_str_new(mrb, bytes, size); /* The bytes may be the string's own. */
  mrb_str_modify(mrb, RSTRING(string));
  if (s->start + size > length) {
    mrb_str_resize(mrb, string, s->start + size);
    memset(RSTRING_PTR(string) + length, 0, s->start + size - length);
  }
  memcpy(RSTRING_PTR(string) + s->start, RSTRING_PTR(copy), size);
}

void stream_unread(mrb_state *mrb, mrb_value self, const char *bytes, size_t size) {
  stream *s = stream_readable(mrb, self);
  if (s->in_memory) {
    if (size <= s->start) {
      s->start -= size;
      overwrite_string(mrb, self, s, bytes, size);
      return;
    }
    stream_view rest = stream_peek(mrb, self, s, 0);
    mrb_value whole = mrb_str_cat(mrb, mrb_str_new(mrb, bytes, size), rest.bytes, rest.size);
    s->start = 0;
    overwrite_string(mrb, self, s, RSTRING_PTR(whole), RSTRING_LEN(whole));
    return;
  }
  if (s->start < size) {
    reserve_input(mrb, s, size);
    memmove(s->input + size, s->input, s->end);
    s->start = size;
    s->end += size;
  }
  s->start -= size;
  if (size) memcpy(s->input + s->start, bytes, size);
}

static void give_back_input(stream *s) {
  /* A pipe or a socket cannot seek, and keeps its input. */
  if (s->start < s->end && lseek(s->io.fd, -(off_t)(s->end - s->start), SEEK_CUR) >= 0) s->start = s->end;
}

void stream_write(mrb_state *mrb, mrb_value self, stream *s, const char *bytes, size_t size) {
  if (size == 0) return;
  if (s->in_memory) {
    mrb_value string = string_of(mrb, self);
    if (s->append) s->start = RSTRING_LEN(string);
    overwrite_string(mrb, self, s, bytes, size);
    s->start += size;
    return;
  }
  if (!s->output) {
    int fd = s->io.fd2 >= 0 ? s->io.fd2 : s->io.fd;
    s->output = fd == STDOUT_FILENO ? stdout : fd == STDERR_FILENO ? stderr : fdopen(fd, "w");
    if (!s->output) mrb_sys_fail(mrb, NULL);
  }
  give_back_input(s);
  if (s->output == stderr) kernel_flush(stdout);
  kernel_in_stdio++;
  /* Only the standard streams are shared with a host's threads. */
  size_t written = s->output == stdout || s->output == stderr ? fwrite(bytes, 1, size, s->output)
                   : size == 1 ? putc_unlocked((unsigned char)*bytes, s->output) != EOF
                               : fwrite_unlocked(bytes, 1, size, s->output);
  kernel_in_stdio--;
  if (written != size) mrb_sys_fail(mrb, NULL);
}

void stream_flush(mrb_state *mrb, stream *s) {
  if (s->output && kernel_flush(s->output)) mrb_sys_fail(mrb, NULL);
}

void stream_settle(mrb_state *mrb, stream *s) {
  if (s->in_memory) return;
  s->just_moved = FALSE;
  stream_flush(mrb, s);
  give_back_input(s);
}

off_t stream_seek(mrb_state *mrb, mrb_value self, off_t offset, int whence) {
  stream *s = stream_open(mrb, self);
  if (whence == SEEK_CUR) stream_settle(mrb, s);
  stream_flush(mrb, s);
  if (s->in_memory) {
    mrb_value string = string_of(mrb, self);
    off_t base = whence == SEEK_CUR ? (off_t)s->start : whence == SEEK_END ? RSTRING_LEN(string) : 0;
    if (__builtin_add_overflow(offset, base, &offset)) offset = -1;
    errno = EINVAL;
  } else {
    offset = lseek(s->io.fd, offset, whence);
  }
  if (offset < 0) mrb_sys_fail(mrb, NULL);
  s->start = s->end = s->in_memory ? offset : 0;
  s->just_moved = TRUE;
  return offset;
}

void stream_close_write(mrb_state *mrb, stream *s) {
  s->io.writable = FALSE;
  if (s->io.fd2 >= 0 && (errno = close_output(s))) mrb_sys_fail(mrb, NULL);
}

mrb_value stream_close(mrb_state *mrb, mrb_value self) {
  stream *s = stream_get(mrb, self);
  int error = close_descriptors(s), pid = s->io.pid;
  s->io.readable = s->io.writable = FALSE;
  s->io.pid = 0;
  if (pid) kernel_wait(mrb, pid, 0);
  if ((errno = error)) mrb_sys_fail(mrb, NULL);
  return mrb_nil_value();
}
