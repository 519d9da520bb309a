/* The data of an IO or a StringIO, so that both share their reading and writing methods. */
#ifndef RULES_MRUBY_STREAM_H
#define RULES_MRUBY_STREAM_H

#include "kernel.h"

#include <mruby/ext/io.h>

typedef struct {
  struct mrb_io io; /* First, because other gems cast DATA_PTR to it. */
  mrb_bool in_memory, binary, append, keep_open;
  mrb_bool just_moved; /* by a seek, so it is a file, and may well be read only briefly */
  mrb_int line_number;
  /* Output goes through stdio, so that it stays in order with a host's own. Opened on first use. */
  FILE *output;
  /* Input read ahead is input[start..end). For a StringIO, start is the position. */
  char *input;
  size_t start, end, capacity;
} stream;

typedef struct {
  const char *bytes;
  size_t size;
} stream_view;

typedef struct {
  int flags;
  mrb_bool binary;
} stream_mode;

extern const struct mrb_data_type mrb_io_type;

stream_mode stream_parse_mode(mrb_state *mrb, mrb_value mode);
/* Makes `self` a stream over `fd`, or over its string if `fd` is negative. */
stream *stream_init(mrb_state *mrb, mrb_value self, int fd, stream_mode mode);
mrb_value stream_new(mrb_state *mrb, struct RClass *cls, int fd, int flags);
int stream_open_path(mrb_state *mrb, const char *path, int flags, int permissions);

stream *stream_get(mrb_state *mrb, mrb_value self);
stream *stream_open(mrb_state *mrb, mrb_value self);
stream *stream_readable(mrb_state *mrb, mrb_value self);
stream *stream_writable(mrb_state *mrb, mrb_value self);

/* The input read ahead: at least `size` bytes, unless the stream ends first. Good until the next call. */
stream_view stream_fill(mrb_state *mrb, mrb_value self, stream *s, size_t size);
static inline stream_view stream_peek(mrb_state *mrb, mrb_value self, stream *s, size_t size) {
  if (s->in_memory || s->end - s->start < size) return stream_fill(mrb, self, s, size);
  return (stream_view){s->input + s->start, s->end - s->start};
}
void stream_unread(mrb_state *mrb, mrb_value self, const char *bytes, size_t size);
void stream_write(mrb_state *mrb, mrb_value self, stream *s, const char *bytes, size_t size);
void stream_flush(mrb_state *mrb, stream *s);
/* Flushes, and gives back the input read ahead, so that the descriptor is where Ruby believes it is. */
void stream_settle(mrb_state *mrb, stream *s);
off_t stream_seek(mrb_state *mrb, mrb_value self, off_t offset, int whence);
void stream_close_write(mrb_state *mrb, stream *s);
mrb_value stream_close(mrb_state *mrb, mrb_value self);

/* input.c */
typedef struct {
  mrb_value separator;
  mrb_int limit;
  mrb_bool chomp;
} line_format;

/* Reads the separator, limit and chomp: from the arguments, starting at `first`. */
line_format stream_line_format(mrb_state *mrb, const kernel_args *args, mrb_int first);
mrb_value stream_read_line(mrb_state *mrb, mrb_value self, const line_format *format);
/* Yields each line to `block`, or with a nil block returns them all. */
mrb_value stream_each_line(mrb_state *mrb, mrb_value self, const line_format *format, mrb_value block);
mrb_value stream_read(mrb_state *mrb, mrb_value self, mrb_value length);

/* io.c: the methods that position, close and describe a stream. */
void stream_define_methods(mrb_state *mrb, struct RClass *cls);

#endif
