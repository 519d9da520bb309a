/* defined?. It runs nothing but the receivers and scopes that it must ask, and hides what they raise. */
#include "generator.h"

/* Asks self `question` about `name`, with the value in `subject` as a first argument unless that is 0. */
static void require_that(scope *s, mrb_sym question, int subject, mrb_sym name, label *missing) {
  int base = cg_push(s);
  if (subject) cg_move(s, cg_push(s), subject);
  if (name) cg_named(s, OP_LOADSYM, cg_push(s), name);
  cg_send(s, OP_SSEND, base, question, s->top - base - 1);
  cg_jump(s, OP_JMPNOT, --s->top, missing);
}

void cg_unless_exists(scope *s, const node *n, int holder, label *missing) {
  if (type_of(n) == NODE_CONST || type_of(n) == NODE_CVAR) {
    require_that(s, type_of(n) == NODE_CONST ? SYM_Q(__defined_const) : SYM_Q(__defined_cvar), 0,
                 symbol_of(n->cdr), missing);
  } else {
    require_that(s, SYM_Q(__defined_const_in), holder,
                 symbol_of(type_of(n) == NODE_COLON2 ? n->cdr->cdr : n->cdr), missing);
  }
}

static const char *check(scope *s, const node *n, mrb_bool keep, label *missing);

static void check_each(scope *s, const node *items, label *missing) {
  for (; items; items = items->cdr) check(s, items->car, FALSE, missing);
}

static void check_scoped_constant(scope *s, const node *n, mrb_bool keep, label *missing) {
  int base = s->top;
  if (type_of(n) == NODE_COLON2) {
    check(s, n->cdr->car, TRUE, missing);
  } else {
    cg_op1(s, OP_OCLASS, cg_push(s));
  }
  cg_unless_exists(s, n, base, missing);
  if (keep) cg_named(s, OP_GETMCNST, base, symbol_of(type_of(n) == NODE_COLON2 ? n->cdr->cdr : n->cdr));
}

static void check_call(scope *s, const node *n, mrb_bool keep, label *missing) {
  const node *receiver = nth(n, 1);
  mrb_bool to_self = !receiver || type_of(receiver) == NODE_SELF;
  int base = s->top;
  check_each(s, nth(nth(n, 3), 0), missing);
  if (to_self) {
    cg_op1(s, OP_LOADSELF, cg_push(s));
  } else {
    check(s, receiver, TRUE, missing);
  }
  require_that(s, receiver ? SYM_Q(__defined_call) : SYM_Q(__defined_method), receiver ? base : 0,
               symbol_of(nth(n, 2)), missing);
  if (keep) cg_finish_call(s, n, to_self);
}

static mrb_bool literal_block_p(const node *call) {
  return nth(call, 3) && type_of(nth(call, 3)->cdr->cdr) == NODE_BLOCK;
}

/* For a node with no part that has to run. */
static const char *check_leaf(scope *s, const node *n, label *missing) {
  switch (type_of(n)) {
    case NODE_NIL:
      return "nil";
    case NODE_BEGIN:
      return n->cdr ? "expression" : "nil";
    case NODE_SELF:
      return "self";
    case NODE_TRUE:
      return "true";
    case NODE_FALSE:
      return "false";
    case NODE_LVAR:
    case NODE_NVAR:
      return "local-variable";
    case NODE_ASGN:
    case NODE_OP_ASGN:
    case NODE_MASGN:
      return "assignment";
    case NODE_MATCH:
      return "method";
    case NODE_IVAR:
      require_that(s, SYM_Q(__defined_ivar), 0, symbol_of(n->cdr), missing);
      return "instance-variable";
    case NODE_GVAR:
      require_that(s, SYM_Q(__defined_gvar), 0, cg_global_name(s, symbol_of(n->cdr)), missing);
      return "global-variable";
    case NODE_NTH_REF:
    case NODE_BACK_REF:
      cg_jump(s, OP_JMPNIL, cg_operand(s, n), missing);
      return "global-variable";
    case NODE_CONST:
    case NODE_CVAR:
      cg_unless_exists(s, n, 0, missing);
      return type_of(n) == NODE_CONST ? "constant" : "class variable";
    case NODE_YIELD:
      require_that(s, SYM_Q(block_given), 0, 0, missing);
      return "yield";
    case NODE_SUPER:
    case NODE_ZSUPER:
      require_that(s, SYM_Q(__defined_super), 0, 0, missing);
      return "super";
    case NODE_ARRAY:
      check_each(s, n->cdr, missing);
      return "expression";
    case NODE_HASH:
      for (const node *pairs = n->cdr; pairs; pairs = pairs->cdr) {
        check(s, pairs->car->car, FALSE, missing);
        check(s, pairs->car->cdr, FALSE, missing);
      }
      return "expression";
    case NODE_SPLAT:
      check(s, n->cdr, FALSE, missing);
      return "expression";
    case NODE_NEGATE:
      if (type_of(n->cdr) == NODE_INT || type_of(n->cdr) == NODE_FLOAT) return "expression";
      check(s, n->cdr, TRUE, missing);
      require_that(s, SYM_Q(__defined_call), s->top - 1, OPSYM(minus), missing);
      s->top--;
      return "method";
    default:
      return cg_it_level(s, n) >= 0 ? "local-variable" : "expression";
  }
}

/* Jumps if the node is not defined, and returns what it is otherwise. With `keep`, also pushes its value. */
static const char *check(scope *s, const node *n, mrb_bool keep, label *missing) {
  int base = s->top;
  const char *kind;
  n = unwrapped(n);
  cg_descend(s);
  enum node_type type = type_of(n);
  if (type == NODE_COLON2 || type == NODE_COLON3) {
    check_scoped_constant(s, n, keep, missing);
    kind = "constant";
  } else if ((type == NODE_CALL || type == NODE_SCALL || type == NODE_FCALL) && cg_it_level(s, n) < 0 &&
             !literal_block_p(n)) {
    check_call(s, n, keep, missing);
    kind = "method";
  } else {
    kind = check_leaf(s, n, missing);
    if (keep) cg_value(s, n);
  }
  cg_ascend(s);
  s->top = base + keep;
  return kind;
}

static mrb_bool may_raise_p(const node *n) {
  switch (type_of(n)) {
    case NODE_FCALL:
      return nth(n, 3) != NULL;
    case NODE_CALL:
    case NODE_SCALL:
    case NODE_COLON2:
    case NODE_ARRAY:
    case NODE_HASH:
    case NODE_NEGATE:
      return TRUE;
    default:
      return FALSE;
  }
}

void cg_defined(scope *s, const node *operand) {
  label missing = {0}, done = {0};
  int base = s->top, handler = may_raise_p(unwrapped(operand)) ? cg_begin_handler(s, MRB_CATCH_RESCUE) : -1;
  const char *kind = check(s, operand, FALSE, &missing);
  cg_bytes(s, kind, strlen(kind));
  cg_send(s, OP_SEND, base, SYM(__frozen_literal), 0);
  if (handler >= 0) cg_end_handler(s, handler);
  cg_jump(s, OP_JMP, 0, &done);
  if (handler >= 0) {
    cg_start_handler_code(s, handler);
    cg_op1(s, OP_EXCEPT, base);
  }
  cg_bind(s, &missing);
  cg_op1(s, OP_LOADNIL, base);
  cg_bind(s, &done);
}
