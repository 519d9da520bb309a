/* Branches, loops, rescue and ensure, and the statements that leave them. */
#include "generator.h"

static void branch(scope *s, const node *n, mrb_bool when, label *to);

static mrb_bool nil_or_integer_p(const node *n) { return type_of(n) == NODE_NIL || type_of(n) == NODE_INT; }

/* The operands of a chain such as a && b && c, which the parser nests to the left. Last first. */
static vector chain_of(scope *s, const node *n) {
  vector operands = {0};
  enum node_type type = type_of(n);
  for (; type_of(n) == type; n = n->cdr->car)
    *(const node **)cg_extend(s, &operands, sizeof(node *), 1) = n->cdr->cdr;
  *(const node **)cg_extend(s, &operands, sizeof(node *), 1) = n;
  return operands;
}

static void branch_chain(scope *s, const node *n, mrb_bool when, label *to) {
  vector chain = chain_of(s, n);
  const node **operands = chain.items;
  mrb_bool deciding = type_of(n) == NODE_OR;
  label past = {0};
  cg_descend(s);
  for (uint32_t i = chain.count - 1; i > 0; i--)
    branch(s, operands[i], deciding, deciding == when ? to : &past);
  branch(s, operands[0], when, to);
  cg_ascend(s);
  cg_bind(s, &past);
}

/* Jumps if the condition's truth is `when`. */
static void branch(scope *s, const node *n, mrb_bool when, label *to) {
  n = unwrapped(n);
  enum node_type type = type_of(n);
  if (type == NODE_TRUE || type == NODE_FALSE || type == NODE_NIL) {
    if ((type == NODE_TRUE) == when) cg_jump(s, OP_JMP, 0, to);
    return;
  }
  if (type == NODE_AND || type == NODE_OR) {
    branch_chain(s, n, when, to);
    return;
  }
  if ((type == NODE_DOT2 || type == NODE_DOT3) &&
      !(nil_or_integer_p(n->cdr->car) && nil_or_integer_p(n->cdr->cdr))) {
    cg_fail(s, "a range as a condition (flip-flop) is not supported");
  }
  int reg = cg_operand(s, n);
  if (type == NODE_REGX || type == NODE_DREGX) {
    cg_push(s);
    cg_named(s, OP_GETGV, cg_push(s), mrb_intern_lit(s->mrb, "$_"));
    cg_send(s, OP_SEND, reg, OPSYM(match), 1);
    s->top = reg;
  }
  cg_jump(s, when ? OP_JMPIF : OP_JMPNOT, reg, to);
}

/* Generates one of several arms, which all leave their value in the same register. */
static void arm(scope *s, const node *body, mrb_bool keep) {
  cg_node(s, body, keep);
  s->top -= keep;
}

void cg_if(scope *s, const node *n, mrb_bool keep) {
  label done = {0};
  for (; type_of(n) == NODE_IF; n = nth(n, 3)) {
    label otherwise = {0};
    if (!nth(n, 2) && !keep) {
      branch(s, nth(n, 1), TRUE, &done);
      continue;
    }
    branch(s, nth(n, 1), FALSE, &otherwise);
    arm(s, nth(n, 2), keep);
    if (nth(n, 3) || keep) cg_jump(s, OP_JMP, 0, &done);
    cg_bind(s, &otherwise);
  }
  arm(s, n, keep);
  cg_bind(s, &done);
}

void cg_logical(scope *s, const node *n, mrb_bool keep) {
  vector chain = chain_of(s, n);
  const node **operands = chain.items;
  label done = {0};
  for (uint32_t i = chain.count - 1; i > 0; i--) {
    arm(s, operands[i], TRUE);
    cg_jump(s, type_of(n) == NODE_OR ? OP_JMPIF : OP_JMPNOT, s->top, &done);
  }
  arm(s, operands[0], keep);
  cg_bind(s, &done);
}

/* Leaves `pattern === subject` in the first free register. A splat asks each of its elements. */
static int case_equal(scope *s, const node *pattern, int subject) {
  int base = cg_shared_value(s, pattern);
  cg_move(s, cg_push(s), subject);
  cg_mark_implicit(s);
  cg_send(s, OP_SEND, base, type_of(pattern) == NODE_SPLAT ? SYM(__case_eqq) : OPSYM(eqq), 1);
  return --s->top;
}

/* Goes on if a pattern matches, and else jumps. `test` returns the register that says whether one does. */
static void match_any(scope *s, const node *patterns, int subject, int (*test)(scope *, const node *, int),
                      label *none) {
  label matched = {0};
  for (; patterns; patterns = patterns->cdr) {
    int result = test(s, patterns->car, subject);
    cg_jump(s, patterns->cdr ? OP_JMPIF : OP_JMPNOT, result, patterns->cdr ? &matched : none);
  }
  cg_bind(s, &matched);
}

static int truth(scope *s, const node *pattern, int no_subject) {
  if (type_of(pattern) != NODE_SPLAT) return cg_operand(s, pattern);
  cg_send(s, OP_SEND, cg_value(s, pattern), SYM_Q(any), 0);
  return --s->top;
}

void cg_case(scope *s, const node *n, mrb_bool keep) {
  const node *subject = nth(n, 1), *clauses = n->cdr->cdr;
  int base = cg_value(s, subject);
  label done = {0};
  for (; clauses && clauses->car->car; clauses = clauses->cdr) {
    label next = {0};
    s->top = base + 1;
    match_any(s, clauses->car->car, base, subject ? case_equal : truth, &next);
    s->top = base;
    arm(s, clauses->car->cdr, keep);
    cg_jump(s, OP_JMP, 0, &done);
    cg_bind(s, &next);
  }
  arm(s, clauses ? clauses->car->cdr : NULL, keep);
  cg_bind(s, &done);
}

/* `begin ... end while` runs its body before the first test. */
static mrb_bool begin_block_p(const node *n) {
  return (type_of(n) == NODE_BEGIN || type_of(n) == NODE_RESCUE || type_of(n) == NODE_ENSURE) && n->marked;
}

void cg_while(scope *s, const node *n, mrb_bool keep) {
  const node *body = n->cdr->cdr;
  label test = {0}, start = {0}, ended = {0}, broken = {0};
  int depth = s->ensure_depth;
  loop *outer = s->loop, here = {{&broken, depth}, {&test, depth}, {&start, depth}, keep ? cg_push(s) : 0};
  s->loop = &here;
  if (begin_block_p(body)) cg_jump(s, OP_JMP, 0, &start);
  cg_bind_loop(s, &test);
  branch(s, n->cdr->car, type_of(n) == NODE_UNTIL, &ended);
  cg_bind_loop(s, &start);
  cg_node(s, body, FALSE);
  cg_jump(s, OP_JMP, 0, &test);
  cg_release(s, &start);
  cg_release(s, &test);
  cg_bind(s, &ended);
  if (keep) cg_op1(s, OP_LOADNIL, here.result);
  cg_bind(s, &broken);
  s->loop = outer;
}

static int rescues(scope *s, const node *pattern, int exception) {
  if (type_of(pattern) == NODE_SPLAT) return case_equal(s, pattern, exception);
  if (pattern) {
    cg_value(s, pattern);
  } else {
    cg_op1(s, OP_OCLASS, cg_push(s));
    cg_named(s, OP_GETMCNST, s->top - 1, SYM(StandardError));
  }
  cg_op2(s, OP_RESCUE, exception, --s->top);
  return s->top;
}

void cg_rescue(scope *s, const node *n, mrb_bool keep) {
  static const node standard_error = {0};
  label start = {0}, no_exception = {0}, done = {0};
  destination outer = s->retry;
  int base = s->top;
  cg_bind_loop(s, &start);
  int handler = cg_begin_handler(s, MRB_CATCH_RESCUE);
  arm(s, nth(n, 1), TRUE);
  cg_end_handler(s, handler);
  cg_jump(s, OP_JMP, 0, nth(n, 3) ? &no_exception : &done);
  cg_start_handler_code(s, handler);
  cg_op1(s, OP_EXCEPT, base);
  s->retry = (destination){&start, s->ensure_depth};
  for (const node *clauses = nth(n, 2); clauses; clauses = clauses->cdr) {
    const node *patterns = nth(clauses->car, 0), *variable = nth(clauses->car, 1);
    label next = {0};
    cg_push(s);
    match_any(s, patterns ? patterns : &standard_error, base, rescues, &next);
    if (variable) cg_assign_from(s, variable, base);
    s->top = base;
    arm(s, nth(clauses->car, 2), keep);
    cg_jump(s, OP_JMP, 0, &done);
    cg_bind(s, &next);
  }
  s->retry = outer;
  cg_release(s, &start);
  cg_op1(s, OP_RAISEIF, base);
  cg_bind(s, &no_exception);
  if (nth(n, 3)) arm(s, nth(n, 3), keep);
  cg_bind(s, &done);
}

/* The NOPs leave no doubt about which side of the region's edge a label is on. */
void cg_ensure(scope *s, const node *n, mrb_bool keep) {
  cg_op0(s, OP_NOP);
  int handler = cg_begin_handler(s, MRB_CATCH_ENSURE);
  s->ensure_depth++;
  arm(s, n->cdr->car, keep);
  s->ensure_depth--;
  cg_op0(s, OP_NOP);
  cg_end_handler(s, handler);
  cg_start_handler_code(s, handler);
  cg_push(s);
  int in_flight = cg_push(s);
  cg_op1(s, OP_EXCEPT, in_flight);
  cg_node(s, n->cdr->cdr->cdr, FALSE);
  cg_op1(s, OP_RAISEIF, in_flight);
}

static void go_to(scope *s, destination d, const char *error) {
  if (!d.label) cg_fail(s, error);
  cg_jump(s, d.ensure_depth < s->ensure_depth ? OP_JMPUW : OP_JMP, 0, d.label);
}

void cg_leave(scope *s, const node *n) {
  enum node_type type = type_of(n);
  mrb_bool in_block = s->kind == SCOPE_BLOCK || s->kind == SCOPE_FOR;
  if (type == NODE_RETRY) {
    go_to(s, s->retry, "Invalid retry without rescue");
  } else if (type == NODE_REDO) {
    go_to(s, s->loop ? s->loop->redo : s->block_start, "Invalid redo");
  } else if (type == NODE_RETURN) {
    if (s->kind == SCOPE_CLASS) cg_fail(s, "Invalid return in class/module body");
    cg_op1(s, in_block ? OP_RETURN_BLK : OP_RETURN, cg_operand(s, n->cdr));
  } else if (s->loop) {
    if (type == NODE_BREAK && s->loop->result) {
      cg_into(s, n->cdr, s->loop->result);
    } else {
      cg_node(s, n->cdr, FALSE);
    }
    go_to(s, type == NODE_BREAK ? s->loop->exit : s->loop->next, NULL);
  } else {
    if (!in_block) cg_fail(s, type == NODE_BREAK ? "Invalid break" : "Invalid next");
    cg_op1(s, type == NODE_BREAK ? OP_BREAK : OP_RETURN, cg_operand(s, n->cdr));
  }
}
