/* Numbers, strings, regexps, Arrays and Hashes. */
#include "generator.h"

#include <errno.h>
#include <stdlib.h>

#include <mruby/regexp_literal.h>
#include <mruby/string.h>

enum {
  MAX_STRING = UINT16_MAX, /* bytes in one pool entry */
  MAX_DIGITS = INT8_MAX,   /* in one pool entry */
  BATCH = 64,              /* registers that a collection's elements wait in */
  CROWDED = 32768 /* pool entries or names, past which constant elements move to a scope of their own */
};

void cg_integer(scope *s, int reg, mrb_int value) {
  if (value >= -1 && value <= 7) {
    cg_op1(s, (enum mrb_insn)(OP_LOADI_0 + value), reg);
  } else if (value >= -UINT8_MAX && value <= UINT8_MAX) {
    cg_op2(s, value < 0 ? OP_LOADINEG : OP_LOADI, reg, abs((int)value));
  } else if (value == (int16_t)value) {
    cg_op2(s, OP_LOADI16, reg, (uint16_t)value);
  } else if (value == (int32_t)value) {
    cg_op3(s, OP_LOADI32, reg, (uint16_t)(value >> 16), (uint16_t)value);
  } else {
    cg_op2(s, OP_LOADL, reg, cg_literal(s, (mrb_pool_value){IREP_TT_INT64, {.i64 = value}}, 0));
  }
}

static const char *digits_of(const node *integer) {
  const char *text = (const char *)integer->cdr->car;
  return text + (*text == '+');
}

mrb_bool cg_small_integer(const node *n, mrb_int *value) {
  mrb_bool negative = type_of(n) == NODE_NEGATE;
  if (negative) n = n->cdr;
  if (type_of(n) != NODE_INT) return FALSE;
  errno = 0;
  uint64_t magnitude = strtoull(digits_of(n), NULL, number_of(nth(n, 2)));
  *value = (mrb_int)(negative ? -magnitude : magnitude);
  return !errno && magnitude <= (uint64_t)MRB_INT_MAX + negative;
}

static void big_integer(scope *s, const node *n, mrb_bool negative) {
  size_t size = strlen(digits_of(n));
  int radix = number_of(nth(n, 2)), base = s->top;
  char *text = cg_allocate(s, size + 2);
  memcpy(text + 2, digits_of(n), size);
  if (size <= MAX_DIGITS) {
    text[0] = (char)size;
    text[1] = (char)(negative ? -radix : radix);
    cg_op2(s, OP_LOADL, cg_push(s), cg_literal(s, (mrb_pool_value){IREP_TT_BIGINT, {.str = text}}, size + 2));
    return;
  }
  text[1] = negative ? '-' : '+';
  cg_bytes(s, text + 1, size + 1);
  cg_integer(s, cg_push(s), radix);
  cg_send(s, OP_SEND, base, SYM(to_i), 1);
}

void cg_number(scope *s, const node *n) {
  mrb_bool negative = type_of(n) == NODE_NEGATE;
  if (negative) n = n->cdr;
  if (type_of(n) == NODE_INT) {
    big_integer(s, n, negative);
  } else if (type_of(n) == NODE_FLOAT) {
    double value;
    mrb_read_float((const char *)n->cdr, NULL, &value);
    cg_op2(s, OP_LOADL, cg_push(s),
           cg_literal(s, (mrb_pool_value){IREP_TT_FLOAT, {.f = negative ? -value : value}}, 0));
  } else {
    cg_send(s, OP_SEND, cg_value(s, n), OPSYM(minus), 0);
  }
}

static void concatenate(scope *s, int base) {
  if (s->top > base + 1) cg_op1(s, OP_STRCAT, base);
  s->top = base + 1;
}

void cg_bytes(scope *s, const char *bytes, size_t size) {
  int base = s->top;
  do {
    size_t part = size < MAX_STRING ? size : MAX_STRING;
    while (part < size && part > MAX_STRING - 3 && (bytes[part] & 0xc0) == 0x80) part--;
    mrb_pool_value text = {(uint32_t)part << 2 | IREP_TT_STR, {.str = part ? bytes : ""}};
    cg_relay_jumps(s);
    cg_op2(s, OP_STRING, cg_push(s), cg_literal(s, text, part));
    concatenate(s, base);
    bytes += part;
    size -= part;
  } while (size);
}

static mrb_bool text_p(const node *n) { return type_of(n) == NODE_STR || type_of(n) == NODE_XSTR; }

/* A String being joined from parts. Neighbouring texts become one literal. */
typedef struct {
  int base;
  vector text;
  mrb_bool interpolated;
} joiner;

static void add_text(scope *s, joiner *j, const char *bytes, size_t size) {
  if (size) memcpy(cg_extend(s, &j->text, 1, size), bytes, size);
}

static void flush_text(scope *s, joiner *j) {
  if (j->text.count || s->top == j->base) cg_bytes(s, j->text.count ? j->text.items : "", j->text.count);
  j->text = (vector){0};
  concatenate(s, j->base);
}

static void add_parts(scope *s, joiner *j, const node *parts) {
  for (; parts; parts = parts->cdr) {
    const node *part = parts->car;
    if (text_p(part)) {
      add_text(s, j, (const char *)part->cdr->car, (size_t)part->cdr->cdr);
    } else {
      flush_text(s, j);
      cg_value(s, part);
      concatenate(s, j->base);
      j->interpolated = TRUE;
    }
  }
}

/* Pushes the joined text of a node, and returns whether it is constant. */
static mrb_bool join(scope *s, const node *n) {
  joiner j = {.base = s->top};
  const node single = {.car = (node *)n};
  add_parts(s, &j,
            text_p(n)                    ? &single
            : type_of(n) == NODE_HEREDOC ? ((const struct mrb_parser_heredoc_info *)n->cdr)->doc
                                         : n->cdr);
  flush_text(s, &j);
  return !j.interpolated;
}

void cg_string(scope *s, const node *n, mrb_bool frozen) {
  int base = s->top;
  mrb_bool constant = join(s, n);
  if (n->binary) cg_send(s, OP_SEND, base, SYM(b), 0);
  if (frozen && constant) cg_send(s, OP_SEND, base, SYM(__frozen_literal), 0);
}

int cg_shared_value(scope *s, const node *n) {
  if (type_of(n) != NODE_STR) return cg_value(s, n);
  cg_string(s, n, TRUE);
  return s->top - 1;
}

void cg_command(scope *s, const node *n) {
  int base = cg_push(s);
  join(s, n);
  cg_send(s, OP_SSEND, base, OPSYM(tick), 1);
}

static mrb_bool has_option(const node *regexp, char letter) {
  const char *options = (const char *)regexp->cdr->cdr->car, *encoding = (const char *)regexp->cdr->cdr->cdr;
  return (options && strchr(options, letter)) || (encoding && *encoding == letter);
}

int cg_regexp_flags(const node *regexp) {
  int flags = 0;
  for (int i = 0; MRB_REGEXP_LITERAL_LETTERS[i]; i++)
    flags |= has_option(regexp, MRB_REGEXP_LITERAL_LETTERS[i]) << i;
  return flags;
}

/* A global variable that no program can name. */
static mrb_sym site_variable(scope *s, const node *n) {
  mrb_sym file = mrb_parser_get_filename(s->parser, n->filename_index);
  return mrb_intern_str(
      s->mrb, mrb_format(s->mrb, "$%n:%d:%d", file ? file : SYM(eval), (int)n->lineno, (int)n->column));
}

void cg_regexp(scope *s, const node *n) {
  mrb_bool constant = type_of(n) == NODE_REGX;
  const node *tail = constant ? n : n->cdr->cdr;
  mrb_bool once = !constant && has_option(tail, 'o') && !s->parser->upper;
  joiner j = {.base = s->top};
  label done = {0};
  if (once) {
    cg_named(s, OP_GETGV, cg_push(s), site_variable(s, n));
    cg_jump(s, OP_JMPIF, --s->top, &done);
  }
  if (constant) {
    cg_check_regexp(s, n);
  } else {
    add_parts(s, &j, n->cdr->car);
  }
  add_text(s, &j, (const char *)tail->cdr->car, strlen((const char *)tail->cdr->car));
  flush_text(s, &j);
  cg_integer(s, cg_push(s), cg_regexp_flags(tail));
  cg_send(s, OP_SEND, j.base, constant ? SYM(__regexp_literal) : SYM(__regexp), 1);
  if (once) cg_named(s, OP_SETGV, j.base, site_variable(s, n));
  cg_bind(s, &done);
}

/* An Array or Hash being built in `base` from the registers above it. */
typedef struct {
  mrb_bool hash;
  int base;
  mrb_bool made;
} collection;

static mrb_bool constant_p(const node *n, int depth);

static mrb_bool constant_item_p(const node *item, mrb_bool pair, int depth) {
  return pair ? constant_p(item->car, depth) && constant_p(item->cdr, depth) : constant_p(item, depth);
}

static mrb_bool constant_p(const node *n, int depth) {
  switch (type_of(n)) {
    case NODE_NIL:
    case NODE_TRUE:
    case NODE_FALSE:
    case NODE_INT:
    case NODE_FLOAT:
    case NODE_STR:
    case NODE_SYM:
      return TRUE;
    case NODE_NEGATE:
      return type_of(n->cdr) == NODE_INT || type_of(n->cdr) == NODE_FLOAT;
    case NODE_ARRAY:
    case NODE_HASH:
      for (const node *items = n->cdr; items; items = items->cdr) {
        if (!depth || !constant_item_p(items->car, type_of(n) == NODE_HASH, depth - 1)) return FALSE;
      }
      return TRUE;
    default:
      return FALSE;
  }
}

static mrb_bool movable_p(const collection *c, const node *items) {
  return items && constant_item_p(items->car, c->hash, 16);
}

static mrb_bool crowded_p(const scope *s) {
  return s->literals.entries.count > CROWDED || s->symbols.entries.count > CROWDED;
}

static void gather(scope *s, collection *c) {
  int count = (s->top - c->base - c->made) / (c->hash ? 2 : 1);
  if (!c->made) {
    cg_op2(s, c->hash ? OP_HASH : OP_ARRAY, c->base, count);
  } else if (count) {
    cg_op2(s, c->hash ? OP_HASHADD : OP_ARYPUSH, c->base, count);
  }
  c->made = TRUE;
  s->top = c->base;
  cg_push(s);
}

static void merge(scope *s, collection *c) {
  cg_op1(s, c->hash ? OP_HASHCAT : OP_ARYCAT, c->base);
  s->top = c->base + 1;
}

static mrb_bool only_double_splats_p(const node *n) {
  if (type_of(n) != NODE_KW_HASH) return FALSE;
  for (const node *pairs = n->cdr; pairs; pairs = pairs->cdr) {
    if (type_of(pairs->car->car) != NODE_KW_REST_ARGS) return FALSE;
  }
  return TRUE;
}

/* As in [a, **options]. */
static void add_unless_empty(scope *s, collection *c, const node *keywords) {
  label empty = {0};
  gather(s, c);
  int hash = cg_value(s, keywords);
  cg_move(s, cg_push(s), hash);
  cg_send(s, OP_SEND, hash + 1, SYM_Q(empty), 0);
  cg_jump(s, OP_JMPIF, --s->top, &empty);
  gather(s, c);
  cg_bind(s, &empty);
}

static void add_item(scope *s, collection *c, const node *item) {
  if (!c->hash && only_double_splats_p(item)) {
    add_unless_empty(s, c, item);
    return;
  }
  if (c->hash ? type_of(item->car) == NODE_KW_REST_ARGS : type_of(item) == NODE_SPLAT) {
    if (!c->hash && s->top == c->base) {
      cg_value(s, NULL); /* ARYCAT onto nil makes a new Array. */
      c->made = TRUE;
    }
    gather(s, c);
    cg_value(s, item->cdr);
    merge(s, c);
    return;
  }
  cg_value(s, c->hash ? item->car : item);
  if (c->hash) cg_value(s, item->cdr);
  if (s->top - c->base >= BATCH) gather(s, c);
}

/* Builds a run of constant items in a lambda, which has tables of its own. Returns the items left. */
static const node *add_through_lambda(scope *s, collection *c, const node *items) {
  gather(s, c);
  scope *inner = cg_open_scope(s, SCOPE_BLOCK, &(node){0});
  collection part = {c->hash, inner->top, FALSE};
  cg_op1(inner, OP_ENTER, 0);
  for (; movable_p(c, items) && !crowded_p(inner); items = items->cdr) add_item(inner, &part, items->car);
  gather(inner, &part);
  cg_op1(inner, OP_RETURN, part.base);
  cg_op2(s, OP_LAMBDA, cg_push(s), cg_close_scope(inner));
  cg_send(s, OP_SEND, c->base + 1, SYM(call), 0);
  merge(s, c);
  return items;
}

static void build(scope *s, collection c, const node *items) {
  while (items) {
    if (crowded_p(s) && movable_p(&c, items)) {
      items = add_through_lambda(s, &c, items);
    } else {
      add_item(s, &c, items->car);
      items = items->cdr;
    }
  }
  gather(s, &c);
}

void cg_array(scope *s, const node *items) { build(s, (collection){FALSE, s->top, FALSE}, items); }
void cg_hash(scope *s, const node *pairs) { build(s, (collection){TRUE, s->top, FALSE}, pairs); }

static node *new_cell(scope *s, const void *car, const node *cdr) {
  node *cell = cg_allocate(s, sizeof(node));
  *cell = *s->at;
  cell->car = (node *)car;
  cell->cdr = (node *)cdr;
  return cell;
}

/* The literal that one word's parts stand for. */
static const node *word(scope *s, const node *parts, mrb_bool symbol) {
  mrb_bool plain = !parts->cdr && text_p(parts->car);
  const node *string = plain ? parts->car : new_cell(s, (void *)NODE_DSTR, parts);
  if (!symbol) return string;
  if (!plain || (size_t)string->cdr->cdr >= MAX_STRING) return new_cell(s, (void *)NODE_DSYM, string);
  mrb_sym name = mrb_intern(s->mrb, (const char *)string->cdr->car, (size_t)string->cdr->cdr);
  return new_cell(s, (void *)NODE_SYM, (node *)(intptr_t)name);
}

void cg_words(scope *s, const node *n) {
  node words = {0}, *last_word = &words;
  for (const node *piece = n->cdr; piece; piece = piece ? piece->cdr : NULL) {
    node parts = {0}, *last_part = &parts;
    for (; piece && type_of(piece->car) != NODE_LITERAL_DELIM; piece = piece->cdr) {
      if (!text_p(piece->car) || piece->car->cdr->cdr)
        last_part = last_part->cdr = new_cell(s, piece->car, NULL);
    }
    if (parts.cdr)
      last_word = last_word->cdr = new_cell(s, word(s, parts.cdr, type_of(n) == NODE_SYMBOLS), NULL);
  }
  cg_array(s, words.cdr);
}
