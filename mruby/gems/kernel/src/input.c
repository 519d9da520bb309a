/* The reading methods of IO and StringIO. */
#include "stream.h"

#include <mruby/internal.h>

static mrb_value text(mrb_state *mrb, const stream *s, mrb_value str) {
  return s->binary ? kernel_binary(str) : str;
}

static mrb_value take(mrb_state *mrb, stream *s, stream_view view, size_t size) {
  mrb_value str = mrb_str_new(mrb, view.bytes, size);
  s->start += size;
  return str;
}

static mrb_value or_eof_error(mrb_state *mrb, mrb_value value) {
  if (mrb_nil_p(value)) mrb_raise(mrb, E_EOF_ERROR, "end of file reached");
  return value;
}

static size_t to_length(mrb_state *mrb, mrb_value value) {
  mrb_int length = mrb_as_int(mrb, value);
  if (length < 0) mrb_raisef(mrb, E_ARGUMENT_ERROR, "negative length %i given", length);
  return length;
}

mrb_value stream_read(mrb_state *mrb, mrb_value self, mrb_value length) {
  size_t left = mrb_nil_p(length) ? SIZE_MAX : to_length(mrb, length);
  stream *s = stream_readable(mrb, self);
  mrb_value result = mrb_str_new(mrb, NULL, 0);
  stream_view view;
  while (left && (view = stream_peek(mrb, self, s, 1)).size) {
    size_t size = view.size < left ? view.size : left;
    mrb_str_cat(mrb, result, view.bytes, size);
    s->start += size;
    left -= size;
  }
  if (mrb_nil_p(length)) return text(mrb, s, result);
  return left && !RSTRING_LEN(result) ? mrb_nil_value() : kernel_binary(result);
}

static mrb_value into_buffer(mrb_state *mrb, mrb_value result, mrb_value buffer) {
  if (mrb_nil_p(buffer)) return result;
  mrb_str_resize(mrb, buffer, 0);
  if (mrb_nil_p(result)) return result;
  return mrb_str_cat(mrb, buffer, RSTRING_PTR(result), RSTRING_LEN(result));
}

static mrb_value io_read(mrb_state *mrb, mrb_value self) {
  mrb_value length = mrb_nil_value(), buffer = mrb_nil_value();
  mrb_get_args(mrb, "|oS!", &length, &buffer);
  return into_buffer(mrb, stream_read(mrb, self, length), buffer);
}

/* One read(2) at most, and none beyond `length`. A nil offset is the current position. */
static mrb_value read_once(mrb_state *mrb, mrb_value self, mrb_value length, mrb_value offset) {
  size_t size = to_length(mrb, length);
  if (size == 0) return mrb_str_new(mrb, NULL, 0);
  off_t at = mrb_nil_p(offset) ? 0 : mrb_as_int(mrb, offset);
  stream *s = stream_readable(mrb, self);
  stream_view view = stream_peek(mrb, self, s, 0);
  if (mrb_nil_p(offset) && view.size) {
    return kernel_binary(take(mrb, s, view, view.size < size ? view.size : size));
  }
  if (s->in_memory) return mrb_nil_value();
  stream_flush(mrb, s);
  if (s->io.fd == STDIN_FILENO) kernel_flush(stdout);
  mrb_value result = mrb_str_new(mrb, NULL, size);
  char *bytes = RSTRING_PTR(result);
  ssize_t count =
      TEMP_FAILURE_RETRY(mrb_nil_p(offset) ? read(s->io.fd, bytes, size) : pread(s->io.fd, bytes, size, at));
  if (count < 0) mrb_sys_fail(mrb, NULL);
  return count ? kernel_binary(mrb_str_resize(mrb, result, count)) : mrb_nil_value();
}

static mrb_value io_readpartial(mrb_state *mrb, mrb_value self) {
  mrb_value length, buffer = mrb_nil_value();
  mrb_get_args(mrb, "o|S!", &length, &buffer);
  return or_eof_error(mrb, into_buffer(mrb, read_once(mrb, self, length, mrb_nil_value()), buffer));
}

static mrb_value io_pread(mrb_state *mrb, mrb_value self) {
  mrb_value length, offset, buffer = mrb_nil_value();
  mrb_get_args(mrb, "oo|S!", &length, &offset, &buffer);
  return or_eof_error(mrb, into_buffer(mrb, read_once(mrb, self, length, offset), buffer));
}

line_format stream_line_format(mrb_state *mrb, const kernel_args *args, mrb_int first) {
  line_format format = {mrb_undef_value(), -1, mrb_test(kernel_option(mrb, args, MRB_SYM(chomp)))};
  mrb_value limit = kernel_arg(args, first + 1);
  if (args->count == first + 1 && mrb_integer_p(args->values[first])) {
    limit = args->values[first];
  } else if (args->count > first) {
    format.separator = args->values[first];
  }
  if (mrb_undef_p(format.separator)) format.separator = GLOBAL("$/");
  if (!mrb_nil_p(format.separator)) format.separator = mrb_str_coerce(mrb, format.separator);
  if (!mrb_nil_p(limit)) format.limit = mrb_as_int(mrb, limit);
  return format;
}

static void skip_newlines(mrb_state *mrb, mrb_value self, stream *s) {
  stream_view view;
  while ((view = stream_peek(mrb, self, s, 1)).size && *view.bytes == '\n') s->start++;
}

/* The size of the character at `offset` in the input, which holds at least its first byte. */
static size_t char_size(mrb_state *mrb, mrb_value self, stream *s, size_t offset) {
  unsigned char lead = stream_peek(mrb, self, s, 0).bytes[offset];
  if (s->binary || lead < 0xc2) return 1;
  stream_view view = stream_peek(mrb, self, s, offset + (lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4));
  return mrb_utf8len(view.bytes + offset, view.bytes + view.size);
}

/* Moves a limit that falls inside a character to that character's end. */
static size_t round_to_char(mrb_state *mrb, mrb_value self, stream *s, size_t limit) {
  const char *bytes = stream_peek(mrb, self, s, 0).bytes;
  size_t last = limit - 1;
  while (last > 0 && limit - last < 4 && (bytes[last] & 0xc0) == 0x80) last--;
  size_t end = last + char_size(mrb, self, s, last);
  return end > limit ? end : limit;
}

mrb_value stream_read_line(mrb_state *mrb, mrb_value self, const line_format *format) {
  stream *s = stream_readable(mrb, self);
  if (format->limit == 0) return mrb_str_new(mrb, NULL, 0);
  stream_view separator = {NULL, 0}, view = {NULL, 0};
  if (!mrb_nil_p(format->separator)) {
    separator = (stream_view){RSTRING_PTR(format->separator), RSTRING_LEN(format->separator)};
  }
  mrb_bool paragraph = separator.bytes && !separator.size;
  if (paragraph) {
    separator = (stream_view){"\n\n", 2};
    skip_newlines(mrb, self, s);
  }
  size_t limit = format->limit, size = 0;
  const char *found = NULL;
  while (!found && size < limit && (view = stream_peek(mrb, self, s, size + 1)).size > size) {
    size_t from = size < separator.size ? 0 : size - separator.size;
    size = view.size < limit ? view.size : limit;
    if (separator.size == 1) {
      found = memchr(view.bytes + from, *separator.bytes, size - from);
    } else if (separator.size) {
      found = memmem(view.bytes + from, size - from, separator.bytes, separator.size);
    }
    if (found) size = found - view.bytes + separator.size;
  }
  if (size == 0) return mrb_nil_value();
  if (!found && size == limit) size = round_to_char(mrb, self, s, limit);
  if (!found) view = stream_peek(mrb, self, s, 0);
  size_t kept = size;
  if (found && format->chomp) {
    kept -= separator.size;
    if (separator.size == 1 && *separator.bytes == '\n' && kept && view.bytes[kept - 1] == '\r') kept--;
  }
  mrb_value line = mrb_str_new(mrb, view.bytes, kept);
  s->start += size;
  s->line_number++;
  if (!s->in_memory) SET_GLOBAL("$.", mrb_int_value(mrb, s->line_number));
  if (paragraph) skip_newlines(mrb, self, s);
  return text(mrb, s, line);
}

mrb_value stream_each_line(mrb_state *mrb, mrb_value self, const line_format *format, mrb_value block) {
  if (format->limit == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid limit: 0");
  mrb_value lines = mrb_nil_p(block) ? mrb_ary_new(mrb) : self, line;
  int arena = mrb_gc_arena_save(mrb);
  while (!mrb_nil_p(line = stream_read_line(mrb, self, format))) {
    if (mrb_nil_p(block)) {
      mrb_ary_push(mrb, lines, line);
    } else {
      mrb_yield(mrb, block, line);
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return lines;
}

static mrb_value io_gets(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 2);
  line_format format = stream_line_format(mrb, &args, 0);
  mrb_value line = stream_read_line(mrb, self, &format);
  SET_GLOBAL("$_", line);
  return line;
}

static mrb_value io_readline(mrb_state *mrb, mrb_value self) { return or_eof_error(mrb, io_gets(mrb, self)); }

static mrb_value io_readlines(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 2);
  line_format format = stream_line_format(mrb, &args, 0);
  return stream_each_line(mrb, self, &format, mrb_nil_value());
}

static mrb_value io_each_line(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 2);
  if (mrb_nil_p(args.block)) return kernel_enumerator(mrb, self);
  line_format format = stream_line_format(mrb, &args, 0);
  return stream_each_line(mrb, self, &format, args.block);
}

static mrb_value io_getbyte(mrb_state *mrb, mrb_value self) {
  stream *s = stream_readable(mrb, self);
  stream_view view = stream_peek(mrb, self, s, 1);
  if (!view.size) return mrb_nil_value();
  s->start++;
  return mrb_fixnum_value((unsigned char)*view.bytes);
}

static mrb_value io_getc(mrb_state *mrb, mrb_value self) {
  stream *s = stream_readable(mrb, self);
  if (!stream_peek(mrb, self, s, 1).size) return mrb_nil_value();
  size_t size = char_size(mrb, self, s, 0);
  return text(mrb, s, take(mrb, s, stream_peek(mrb, self, s, 0), size));
}

static mrb_value io_readbyte(mrb_state *mrb, mrb_value self) {
  return or_eof_error(mrb, io_getbyte(mrb, self));
}
static mrb_value io_readchar(mrb_state *mrb, mrb_value self) { return or_eof_error(mrb, io_getc(mrb, self)); }

static mrb_value each_of(mrb_state *mrb, mrb_value self, mrb_func_t next) {
  mrb_value block = kernel_get_args(mrb, 0, 0).block, item;
  if (mrb_nil_p(block)) return kernel_enumerator(mrb, self);
  int arena = mrb_gc_arena_save(mrb);
  while (!mrb_nil_p(item = next(mrb, self))) {
    mrb_yield(mrb, block, item);
    mrb_gc_arena_restore(mrb, arena);
  }
  return self;
}

static mrb_value io_each_byte(mrb_state *mrb, mrb_value self) { return each_of(mrb, self, io_getbyte); }
static mrb_value io_each_char(mrb_state *mrb, mrb_value self) { return each_of(mrb, self, io_getc); }

static mrb_value unread(mrb_state *mrb, mrb_value self, mrb_value value) {
  if (mrb_nil_p(value)) return value;
  value = mrb_str_coerce(mrb, value);
  stream_unread(mrb, self, RSTRING_PTR(value), RSTRING_LEN(value));
  return mrb_nil_value();
}

static mrb_value io_ungetc(mrb_state *mrb, mrb_value self) {
  mrb_value value = mrb_get_arg1(mrb);
  if (mrb_integer_p(value))
    value = mrb_funcall_id(mrb, value, MRB_SYM(chr), 1, mrb_str_new_lit(mrb, "UTF-8"));
  return unread(mrb, self, value);
}

static mrb_value io_ungetbyte(mrb_state *mrb, mrb_value self) {
  mrb_value value = mrb_get_arg1(mrb);
  if (mrb_integer_p(value)) value = mrb_str_new(mrb, &(char){(char)mrb_integer(value)}, 1);
  return unread(mrb, self, value);
}

static mrb_value io_eof_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(!stream_peek(mrb, self, stream_readable(mrb, self), 1).size);
}

void kernel_init_input(mrb_state *mrb, struct RClass *cls) {
  METHOD(cls, "read", io_read, MRB_ARGS_OPT(2));
  METHOD(cls, "readpartial", io_readpartial, MRB_ARGS_ARG(1, 1));
  METHOD(cls, "sysread", io_readpartial, MRB_ARGS_ARG(1, 1));
  if (cls == mrb_class_get_id(mrb, MRB_SYM(IO))) METHOD(cls, "pread", io_pread, MRB_ARGS_ARG(2, 1));
  METHOD(cls, "gets", io_gets, MRB_ARGS_ANY());
  METHOD(cls, "readline", io_readline, MRB_ARGS_ANY());
  METHOD(cls, "readlines", io_readlines, MRB_ARGS_ANY());
  METHOD(cls, "each", io_each_line, MRB_ARGS_ANY());
  METHOD(cls, "each_line", io_each_line, MRB_ARGS_ANY());
  METHOD(cls, "getbyte", io_getbyte, MRB_ARGS_NONE());
  METHOD(cls, "getc", io_getc, MRB_ARGS_NONE());
  METHOD(cls, "readbyte", io_readbyte, MRB_ARGS_NONE());
  METHOD(cls, "readchar", io_readchar, MRB_ARGS_NONE());
  METHOD(cls, "each_byte", io_each_byte, MRB_ARGS_BLOCK());
  METHOD(cls, "each_char", io_each_char, MRB_ARGS_BLOCK());
  METHOD(cls, "ungetc", io_ungetc, MRB_ARGS_REQ(1));
  METHOD(cls, "ungetbyte", io_ungetbyte, MRB_ARGS_REQ(1));
  METHOD(cls, "eof?", io_eof_p, MRB_ARGS_NONE());
  METHOD(cls, "eof", io_eof_p, MRB_ARGS_NONE());
}
