/* Encoding of instructions, labels and handlers.
 *
 * A jump's offset has 16 bits. In long code, jumps reach their labels through relays: plain JMPs that are
 * set down at intervals for every label still in use. */
#include "generator.h"

#include <mruby/dump.h>

enum { RELAY_INTERVAL = 12000 };

enum operands { Z, B, BB, BBB, BS, BSS, S, W };

static const uint8_t operands_of[] = {
#define OPCODE(name, operands) operands,
#include <mruby/ops.h>
#undef OPCODE
};

static uint8_t *code_at(scope *s, uint32_t address) { return (uint8_t *)s->code.items + address; }

static void put(scope *s, uint32_t value, int size) {
  while (size--) {
    *(uint8_t *)cg_extend(s, &s->code, 1, 1) = (uint8_t)(value >> 8 * size);
    *(uint32_t *)cg_extend(s, &s->lines, sizeof(uint32_t), 1) = s->at->lineno;
    *(uint16_t *)cg_extend(s, &s->files, sizeof(uint16_t), 1) = s->at->filename_index;
  }
}

void cg_op3(scope *s, enum mrb_insn op, int a, int b, int c) {
  enum operands shape = operands_of[op];
  int wide_a = shape != S && shape != W && a > UINT8_MAX,
      wide_b = (shape == BB || shape == BBB) && b > UINT8_MAX;
  if (wide_a || wide_b) {
    if (s->parser->no_ext_ops) cg_fail(s, "an operand needs OP_EXT, which is prohibited");
    put(s, wide_a && wide_b ? OP_EXT3 : wide_a ? OP_EXT1 : OP_EXT2, 1);
  }
  if (shape == BBB && c > UINT8_MAX) cg_fail(s, "more than 255 nested blocks, or targets of one assignment");
  put(s, op, 1);
  put(s, a, shape == Z ? 0 : shape == W ? 3 : shape == S ? 2 : 1 + wide_a);
  put(s, b, shape == BS || shape == BSS ? 2 : shape == BB || shape == BBB ? 1 + wide_b : 0);
  put(s, c, shape == BSS ? 2 : shape == BBB);
}

void cg_move(scope *s, int to, int from) {
  if (to != from) cg_op2(s, OP_MOVE, to, from);
}

void cg_send(scope *s, enum mrb_insn op, int base, mrb_sym name, int counts) {
  cg_op3(s, op, base, cg_symbol(s, name), counts);
  s->top = base + 1;
}

static void set_offset(scope *s, uint32_t operand, int64_t offset) {
  if (offset < INT16_MIN || offset > INT16_MAX) {
    cg_fail(s, "a break, next, redo or retry that leaves an ensure spans more than 32 KiB of bytecode");
  }
  uint16_to_bin((uint16_t)offset, code_at(s, operand));
}

static void open_label(scope *s, label *l) {
  if (l->open) return;
  l->open = TRUE;
  l->next_open = s->open_labels;
  s->open_labels = l;
}

void cg_release(scope *s, label *l) {
  if (!l->open) return;
  label **link = &s->open_labels;
  while (*link != l) link = &(*link)->next_open;
  *link = l->next_open;
  l->open = FALSE;
}

void cg_jump(scope *s, enum mrb_insn op, int condition, label *l) {
  cg_op1(s, op, op == OP_JMP || op == OP_JMPUW ? 0 : condition);
  uint32_t operand = s->code.count - 2;
  if (l->bound) {
    /* JMPUW runs the ensure clauses between itself and its target, so it cannot use a relay. */
    set_offset(s, operand, (int64_t)(op == OP_JMPUW ? l->address : l->relay) - s->code.count);
    return;
  }
  /* Until the label is bound, each operand holds the distance to the one before. */
  struct waiting *list = op == OP_JMPUW ? &l->unwinding : &l->plain;
  if (list->last) {
    set_offset(s, operand, operand - list->last);
  } else {
    list->first = operand;
  }
  list->last = operand;
  open_label(s, l);
}

static void arrive(scope *s, struct waiting *list) {
  for (uint32_t operand = list->last; operand;) {
    uint16_t distance = bin_to_uint16(code_at(s, operand));
    set_offset(s, operand, s->code.count - (operand + 2));
    operand = distance ? operand - distance : 0;
  }
  *list = (struct waiting){0, 0};
}

void cg_bind(scope *s, label *l) {
  arrive(s, &l->plain);
  arrive(s, &l->unwinding);
  l->bound = TRUE;
  l->address = l->relay = s->code.count;
  cg_release(s, l);
}

void cg_bind_loop(scope *s, label *l) {
  cg_bind(s, l);
  open_label(s, l);
}

void cg_relay_jumps(scope *s) {
  uint32_t previous = s->last_relay;
  if (s->code.count - previous < RELAY_INTERVAL) return;
  label past = {0};
  for (label *l = s->open_labels; l; l = l->next_open) {
    if (l->bound ? l->relay > previous : !l->plain.last || l->plain.first > previous) continue;
    if (!past.open) cg_jump(s, OP_JMP, 0, &past);
    uint32_t relay = s->code.count;
    arrive(s, &l->plain);
    cg_jump(s, OP_JMP, 0, l);
    l->relay = relay;
  }
  cg_bind(s, &past);
  s->last_relay = s->code.count;
}

static struct mrb_irep_catch_handler *handler_at(scope *s, int index) {
  return (struct mrb_irep_catch_handler *)s->handlers.items + index;
}

/* Handlers are searched from the last, and so are added outermost first. */
int cg_begin_handler(scope *s, enum mrb_catch_type type) {
  if (s->handlers.count == UINT16_MAX)
    cg_fail(s, "more than 65535 rescue and ensure clauses in one method, block or file");
  struct mrb_irep_catch_handler *handler = cg_extend(s, &s->handlers, sizeof(*handler), 1);
  handler->type = type;
  mrb_irep_catch_handler_pack(s->code.count, handler->begin);
  return (int)s->handlers.count - 1;
}

void cg_end_handler(scope *s, int handler) {
  mrb_irep_catch_handler_pack(s->code.count, handler_at(s, handler)->end);
}

void cg_start_handler_code(scope *s, int handler) {
  mrb_irep_catch_handler_pack(s->code.count, handler_at(s, handler)->target);
}
