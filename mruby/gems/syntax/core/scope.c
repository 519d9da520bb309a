/* Scopes, their tables, and the ireps made of them. Until a scope closes, all is in the parser's pool. */
#include "generator.h"

#include <mruby/debug.h>
#include <mruby/internal.h>
#include <mruby/proc.h>

/* The bytecode format counts in 16 bits. */
enum { MAX_ENTRIES = UINT16_MAX, MAX_REGISTERS = INT16_MAX };
/* A send may use registers past its arguments, for an operator's immediate operand and for a block. */
enum { SPARE_REGISTERS = 2 };

typedef struct {
  mrb_pool_value value;
  size_t size; /* Of the text that u.str points to, or 0 for a number. */
} literal;

void cg_fail(scope *s, const char *message) {
  const node *at = s->at;
  mrb_syntax_error(s->parser, mrb_parser_get_filename(s->parser, at->filename_index), at->lineno, at->column,
                   message);
  longjmp(s->generator->failure, 1);
}

void *cg_allocate(scope *s, size_t size) {
  void *memory = mrb_pool_alloc(s->parser->pool, size);
  if (!memory) cg_fail(s, "out of memory");
  return memset(memory, 0, size);
}

void *cg_extend(scope *s, vector *v, size_t item_size, size_t count) {
  if (v->count + count > v->capacity) {
    if (v->count + count > INT32_MAX / 2) cg_fail(s, "too much code in one method or file");
    v->capacity = 2 * (v->count + count) + 8;
    void *larger = cg_allocate(s, v->capacity * item_size);
    v->items = v->count ? memcpy(larger, v->items, v->count * item_size) : larger;
  }
  v->count += count;
  return (char *)v->items + (v->count - count) * item_size;
}

static mrb_bool text_p(const literal *l) {
  return l->value.tt == IREP_TT_BIGINT || !(l->value.tt & IREP_TT_NFLAG);
}
static const void *bytes_of(const literal *l) {
  return text_p(l) ? (const void *)l->value.u.str : &l->value.u.i64;
}
static size_t size_of(const literal *l) { return text_p(l) ? l->size : sizeof(l->value.u.i64); }

static uint32_t *slot_for(const table *t, const literal *wanted) {
  const unsigned char *bytes = bytes_of(wanted);
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < size_of(wanted); i++) hash = (hash ^ bytes[i]) * 16777619u;
  for (hash ^= hash >> 15;; hash++) {
    uint32_t *slot = &t->slots[hash & (t->slot_count - 1)];
    if (!*slot) return slot;
    const literal *entry = (const literal *)t->entries.items + (*slot - 1);
    if (entry->value.tt == wanted->value.tt && size_of(entry) == size_of(wanted) &&
        !memcmp(bytes_of(entry), bytes, size_of(entry)))
      return slot;
  }
}

static int intern(scope *s, table *t, literal entry, const char *overflow) {
  if (2 * t->entries.count >= t->slot_count) {
    t->slot_count = t->slot_count ? 4 * t->slot_count : 16;
    t->slots = cg_allocate(s, t->slot_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < t->entries.count; i++) *slot_for(t, (literal *)t->entries.items + i) = i + 1;
  }
  uint32_t *slot = slot_for(t, &entry);
  if (!*slot) {
    if (t->entries.count == MAX_ENTRIES) cg_fail(s, overflow);
    *(literal *)cg_extend(s, &t->entries, sizeof(literal), 1) = entry;
    *slot = t->entries.count;
  }
  return (int)*slot - 1;
}

int cg_symbol(scope *s, mrb_sym name) {
  return intern(s, &s->symbols, (literal){{IREP_TT_INT64, {.i64 = name}}, 0},
                "more than 65535 names in one method, block or file");
}

int cg_literal(scope *s, mrb_pool_value value, size_t size) {
  return intern(s, &s->literals, (literal){value, size},
                "more than 65535 literals in one method, block or file");
}

int cg_push(scope *s) {
  if (s->top == MAX_REGISTERS) cg_fail(s, "expression needs more than 32767 registers");
  if (s->top >= s->register_count) s->register_count = s->top + 1;
  return s->top++;
}

void cg_add_local(scope *s, mrb_sym name) {
  *(mrb_sym *)cg_extend(s, &s->locals, sizeof(mrb_sym), 1) = name;
  cg_push(s);
}

scope *cg_open_scope(scope *parent, scope_kind kind, const node *locals) {
  scope *s = cg_allocate(parent, sizeof(scope));
  *s = (scope){.mrb = parent->mrb,
               .parser = parent->parser,
               .generator = parent->generator,
               .parent = parent,
               .kind = kind,
               .at = parent->at};
  s->generator->innermost = s;
  cg_push(s); /* self */
  for (; locals; locals = locals->cdr) cg_add_local(s, symbol_of(locals->car));
  return s;
}

scope *cg_home(scope *s, int *levels) {
  for (*levels = 0; s->kind == SCOPE_BLOCK || s->kind == SCOPE_FOR; s = s->parent) ++*levels;
  return s;
}

static void *heap_copy(mrb_state *mrb, const void *items, size_t size) {
  return size ? memcpy(mrb_malloc(mrb, size), items, size) : NULL;
}

static void copy_tables(scope *s, mrb_irep *irep) {
  mrb_state *mrb = s->mrb;
  const literal *names = s->symbols.entries.items, *literals = s->literals.entries.items;
  mrb_sym *symbols = mrb_calloc(mrb, s->symbols.entries.count, sizeof(mrb_sym));
  irep->syms = symbols;
  for (; irep->slen < s->symbols.entries.count; irep->slen++)
    symbols[irep->slen] = (mrb_sym)names[irep->slen].value.u.i64;
  mrb_pool_value *pool = mrb_calloc(mrb, s->literals.entries.count, sizeof(mrb_pool_value));
  irep->pool = pool;
  for (; irep->plen < s->literals.entries.count; irep->plen++) {
    const literal *l = &literals[irep->plen];
    pool[irep->plen] = l->value;
    if (text_p(l)) pool[irep->plen].u.str = memcpy(mrb_calloc(mrb, l->size + 1, 1), l->value.u.str, l->size);
  }
}

static void copy_lines(scope *s, mrb_irep *irep) {
  const uint16_t *files = s->files.items;
  mrb_debug_info_alloc(s->mrb, irep);
  for (uint32_t start = 0, end = 1; start < irep->ilen; end++) {
    if (end < irep->ilen && files[end] == files[start]) continue;
    const char *name = mrb_sym_name_len(s->mrb, mrb_parser_get_filename(s->parser, files[start]), NULL);
    mrb_debug_info_append_file(s->mrb, irep->debug_info, name, s->lines.items, start, end);
    start = end;
  }
}

int cg_close_scope(scope *s) {
  mrb_state *mrb = s->mrb;
  vector *siblings = &s->parent->children;
  if (siblings->count == MAX_ENTRIES)
    cg_fail(s, "more than 65535 methods, classes and blocks directly in one scope");
  mrb_irep **place = cg_extend(s, siblings, sizeof(mrb_irep *), 1), *irep = *place = mrb_add_irep(mrb);
  size_t handler_size = s->handlers.count * sizeof(struct mrb_irep_catch_handler);
  irep->ilen = s->code.count;
  irep->clen = s->handlers.count;
  if (handler_size) memcpy(cg_extend(s, &s->code, 1, handler_size), s->handlers.items, handler_size);
  irep->iseq = heap_copy(mrb, s->code.items, s->code.count);
  irep->nlocals = s->locals.count + 1;
  irep->nregs = s->register_count + SPARE_REGISTERS;
  irep->lv = heap_copy(mrb, s->locals.items, s->locals.count * sizeof(mrb_sym));
  irep->reps = heap_copy(mrb, s->children.items, s->children.count * sizeof(mrb_irep *));
  irep->rlen = s->children.count;
  s->generator->innermost = s->parent;
  copy_tables(s, irep);
  if (s->parser->filename_sym) copy_lines(s, irep);
  return (int)siblings->count - 1;
}

static void generate_file(scope *outside) {
  parser *p = outside->parser;
  scope *s = cg_open_scope(outside, SCOPE_TOP, p->tree->cdr->car);
  if (p->data_section && !p->upper) {
    int base = cg_push(s);
    cg_bytes(s, p->data_section, p->data_size);
    cg_send(s, OP_SSEND, base, SYM(__data_section), 1);
    s->top = base;
  }
  cg_op1(s, OP_RETURN, cg_operand(s, p->tree->cdr->cdr));
  cg_op0(s, OP_STOP);
  cg_close_scope(s);
}

static mrb_bool try_generate(scope *outside) {
  if (setjmp(outside->generator->failure)) return FALSE;
  generate_file(outside);
  return TRUE;
}

MRB_API struct RProc *mrb_generate_code(mrb_state *mrb, parser *p) {
  generator g = {.depth = 0};
  scope outside = {.mrb = mrb, .parser = p, .generator = &g, .at = p->tree};
  struct RProc *proc = NULL;
  g.innermost = &outside;
  if (try_generate(&outside)) {
    proc = mrb_proc_new(mrb, *(mrb_irep **)outside.children.items);
    proc->c = NULL;
    proc->upper = NULL;
  } else {
    mrb->exc = mrb_obj_ptr(mrb_syntax_exception(p));
  }
  for (const scope *s = g.innermost; s; s = s->parent) {
    for (uint32_t i = 0; i < s->children.count; i++)
      mrb_irep_decref(mrb, ((mrb_irep **)s->children.items)[i]);
  }
  return proc;
}

void mrb_irep_remove_lv(mrb_state *mrb, mrb_irep *irep) {
  if (irep->flags & MRB_IREP_NO_FREE) return;
  for (int i = 0; i < irep->rlen; i++) mrb_irep_remove_lv(mrb, (mrb_irep *)irep->reps[i]);
  mrb_free(mrb, (void *)irep->lv);
  irep->lv = NULL;
}
