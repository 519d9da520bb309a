/* Whatever has a scope of its own: methods, blocks, class bodies and `for`. */
#include "generator.h"

enum { MAX_PARAMETERS = 31 };

/* The registers are: required, optional, rest, post, the keyword Hash if any, the block, other locals. */
signature cg_signature(const node *parameters) {
  const node *tail = parameters ? parameters->cdr->cdr->cdr->cdr : NULL;
  signature parts = {.required = nth(parameters, 0),
                     .optional = nth(parameters, 1),
                     .rest = nth(parameters, 2) != NULL,
                     .post = nth(parameters, 3),
                     .keywords = nth(tail, 1),
                     .keyword_rest = nth(tail, 2) != NULL,
                     .block = nth(tail, 3) != NULL};
  parts.keyword_rest_name = parts.keyword_rest ? symbol_of(nth(tail, 2)->cdr) : 0;
  parts.positional_count =
      length_of(parts.required) + length_of(parts.optional) + parts.rest + length_of(parts.post);
  parts.block_register = parts.positional_count + (parts.keywords || parts.keyword_rest) + 1;
  return parts;
}

static int counted(scope *s, const node *list) {
  if (length_of(list) > MAX_PARAMETERS) cg_fail(s, "more than 31 parameters of one kind");
  return length_of(list);
}

/* ENTER skips one JMP of the table that follows it for each optional argument that was given. */
static void optional_defaults(scope *s, const node *optional, int first_register) {
  int count = length_of(optional);
  label *entries = cg_allocate(s, (count + 1) * sizeof(label));
  for (int i = 0; i <= count; i++) cg_jump(s, OP_JMP, 0, &entries[i]);
  for (int i = 0; i < count; i++, optional = optional->cdr) {
    cg_bind(s, &entries[i]);
    cg_into(s, optional->car->cdr, first_register + i);
  }
  cg_bind(s, &entries[count]);
}

static void read_keywords(scope *s, const node *keywords, mrb_bool with_default) {
  for (; keywords; keywords = keywords->cdr) {
    mrb_sym name = symbol_of(nth(keywords->car, 1));
    const node *fallback = nth(keywords->car, 2);
    int reg = cg_local_register(s, name);
    label given = {0}, done = {0};
    if (with_default != (fallback != NULL)) continue;
    if (fallback) {
      cg_named(s, OP_KEY_P, cg_push(s), name);
      cg_jump(s, OP_JMPIF, --s->top, &given);
      cg_into(s, fallback, reg);
      cg_jump(s, OP_JMP, 0, &done);
    }
    cg_bind(s, &given);
    cg_named(s, OP_KARG, reg, name);
    cg_bind(s, &done);
  }
}

static void destructure_parameters(scope *s, const node *list, int reg) {
  for (; list; list = list->cdr, reg++) {
    if (type_of(list->car) == NODE_MASGN) cg_assign_from(s, list->car, reg);
  }
}

static void refuse_keywords(scope *s, int hash) {
  int base = cg_push(s);
  cg_move(s, cg_push(s), hash);
  cg_send(s, OP_SSEND, base, SYM(__refuse_keywords), 1);
  s->top = base;
}

static void enter(scope *s, const node *parameters) {
  signature parts = cg_signature(s->parameters = parameters);
  cg_op1(s, OP_ENTER,
         MRB_ARGS_REQ(counted(s, parts.required)) | MRB_ARGS_OPT(counted(s, parts.optional)) |
             (parts.rest ? MRB_ARGS_REST() : 0) | MRB_ARGS_POST(counted(s, parts.post)) |
             MRB_ARGS_KEY(counted(s, parts.keywords), parts.keyword_rest) |
             (parts.block ? MRB_ARGS_BLOCK() : 0));
  if (parts.optional) optional_defaults(s, parts.optional, length_of(parts.required) + 1);
  if (parts.keyword_rest_name == SYM(nil)) refuse_keywords(s, parts.positional_count + 1);
  read_keywords(s, parts.keywords, FALSE);
  read_keywords(s, parts.keywords, TRUE);
  if (parts.keywords && !parts.keyword_rest) cg_op0(s, OP_KEYEND);
  destructure_parameters(s, parts.required, 1);
  destructure_parameters(s, parts.post, parts.positional_count - length_of(parts.post) + 1);
}

int cg_body(scope *s, const node *body) {
  label start = {0};
  if (s->kind == SCOPE_BLOCK || s->kind == SCOPE_FOR) {
    cg_bind_loop(s, &start);
    s->block_start.label = &start;
  }
  cg_op1(s, OP_RETURN, cg_operand(s, body));
  return cg_close_scope(s);
}

/* (type locals parameters body). The parser marks a block whose parameter is `it`. */
void cg_block(scope *s, const node *n) {
  scope *inner = cg_open_scope(s, SCOPE_BLOCK, nth(n, 1));
  inner->takes_it = n->marked;
  enter(inner, nth(n, 2));
  cg_op2(s, type_of(n) == NODE_LAMBDA ? OP_LAMBDA : OP_BLOCK, cg_push(s), cg_body(inner, nth(n, 3)));
}

void cg_def(scope *s, const node *n) {
  int base = s->top;
  if (type_of(n) == NODE_SDEF) {
    n = n->cdr;
    cg_op1(s, OP_SCLASS, cg_value(s, n->car));
  } else {
    cg_op1(s, OP_TCLASS, cg_push(s));
  }
  /* For `def name = value` the parser sets no register aside for the block. */
  const node with_block = {.cdr = (node *)nth(n, 2)};
  scope *inner = cg_open_scope(s, SCOPE_METHOD, nth(n, 3) ? nth(n, 2) : &with_block);
  enter(inner, nth(n, 3));
  cg_op2(s, OP_METHOD, cg_push(s), cg_body(inner, nth(n, 4)));
  cg_named(s, OP_DEF, base, symbol_of(nth(n, 1)));
}

void cg_class(scope *s, const node *n) {
  const node *path = nth(n, 1), *body = nth(n, type_of(n) == NODE_CLASS ? 3 : 2);
  int base = s->top;
  if (type_of(n) == NODE_SCLASS) {
    cg_op1(s, OP_SCLASS, cg_value(s, path));
  } else {
    if (path->car == (node *)1) {
      cg_op1(s, OP_OCLASS, cg_push(s));
    } else {
      cg_value(s, path->car);
    }
    if (type_of(n) == NODE_CLASS) cg_value(s, nth(n, 2));
    cg_named(s, type_of(n) == NODE_CLASS ? OP_CLASS : OP_MODULE, base, symbol_of(path->cdr));
  }
  if (type_of(body->cdr) == NODE_BEGIN && !body->cdr->cdr) {
    cg_op1(s, OP_LOADNIL, base);
  } else {
    cg_op2(s, OP_EXEC, base, cg_body(cg_open_scope(s, SCOPE_CLASS, body->car), body->cdr));
  }
}

/* A block whose variables all belong to the scope around it. */
static scope *open_transparent_block(scope *s, int parameter_count) {
  scope *inner = cg_open_scope(s, SCOPE_FOR, NULL);
  for (int i = 0; i <= parameter_count; i++) cg_add_local(inner, 0);
  cg_op1(inner, OP_ENTER, MRB_ARGS_REQ(parameter_count));
  return inner;
}

static void send_with_block(scope *s, enum mrb_insn op, int base, mrb_sym name, int block) {
  cg_op2(s, OP_BLOCK, cg_push(s), block);
  cg_send(s, op, base, name, 0);
}

void cg_for(scope *s, const node *n) {
  const node *targets = nth(n, 1),
             *plain = nth(targets, 1) || length_of(targets->car) > MAX_PARAMETERS ? NULL : targets->car;
  int base = cg_value(s, nth(n, 2));
  /* In `for a, in`, a second parameter makes the block spread an Array. */
  scope *inner = open_transparent_block(s, !plain || targets->marked ? 1 : plain->cdr ? length_of(plain) : 2);
  if (!plain)
    cg_assign_from(inner, &(node){.car = (node *)NODE_MASGN, .cdr = &(node){.car = (node *)targets}}, 1);
  for (int reg = 1; plain; plain = plain->cdr) cg_assign_from(inner, plain->car, reg++);
  send_with_block(s, OP_SENDB, base, SYM(each), cg_body(inner, nth(n, 3)));
}

void cg_end_block(scope *s, const node *n) {
  int base = cg_push(s);
  send_with_block(s, OP_SSENDB, base, SYM(at_exit), cg_body(open_transparent_block(s, 0), n->cdr));
  cg_op1(s, OP_LOADNIL, base);
}
