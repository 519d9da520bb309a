/* The dispatch on a node's type, and variables. */
#include "generator.h"

#include <mruby/vm_internal.h>

/* The generator recurses on the native stack. */
enum { MAX_DEPTH = 2000 };

int cg_local_register(const scope *s, mrb_sym name) {
  for (uint32_t i = 0; i < s->locals.count; i++) {
    if (((const mrb_sym *)s->locals.items)[i] == name) return (int)i + 1;
  }
  return 0;
}

static int find_local(scope *s, mrb_sym name, int *levels) {
  const scope *owner = s;
  int reg;
  for (*levels = 0; !(reg = cg_local_register(owner, name)); owner = owner->parent) {
    ++*levels;
    if (owner->kind == SCOPE_TOP) reg = mrb_syntax_outer_local(s->parser, name, levels);
    if (owner->kind != SCOPE_BLOCK && owner->kind != SCOPE_FOR) break;
  }
  if (reg) return reg;
  cg_fail(s, name == OPSYM(and)   ? "no anonymous block parameter"
             : name == OPSYM(mul) ? "no anonymous rest parameter"
             : name == OPSYM(pow) ? "no anonymous keyword rest parameter"
                                  : "no such local variable");
}

void cg_load_outer(scope *s, int to, int reg, int levels) {
  if (levels) {
    cg_op3(s, OP_GETUPVAR, to, reg, levels - 1);
  } else {
    cg_move(s, to, reg);
  }
}

void cg_load_local(scope *s, int to, mrb_sym name) {
  int levels, reg = find_local(s, name, &levels);
  cg_load_outer(s, to, reg, levels);
}

void cg_store_local(scope *s, mrb_sym name, int from) {
  int levels, reg = find_local(s, name, &levels);
  if (levels) {
    cg_op3(s, OP_SETUPVAR, from, reg, levels - 1);
  } else {
    cg_move(s, reg, from);
  }
}

int cg_it_level(const scope *s, const node *n) {
  int levels = 0;
  if (!bare_name_p(n) || symbol_of(nth(n, 2)) != SYM(it)) return -1;
  for (; s->kind == SCOPE_FOR; s = s->parent) levels++;
  return s->takes_it ? levels : -1;
}

mrb_sym cg_global_name(scope *s, mrb_sym written) {
  static const char *const aliases[][2] = {
      {"$PROGRAM_NAME", "$0"},     {"$:", "$LOAD_PATH"}, {"$-I", "$LOAD_PATH"},
      {"$\"", "$LOADED_FEATURES"}, {"$>", "$stdout"},    {"$-v", "$VERBOSE"},
      {"$-w", "$VERBOSE"},         {"$-d", "$DEBUG"},    {"$-0", "$/"}};
  const char *name = mrb_sym_name_len(s->mrb, written, NULL);
  for (size_t i = 0; i < sizeof(aliases) / sizeof(*aliases); i++) {
    if (!strcmp(name, aliases[i][0])) return mrb_intern_cstr(s->mrb, aliases[i][1]);
  }
  return written;
}

static void send_to_global(scope *s, mrb_sym global, mrb_sym method, const node *argument) {
  label done = {0};
  int base = cg_push(s);
  cg_named(s, OP_GETGV, base, global);
  cg_jump(s, OP_JMPNIL, base, &done);
  if (type_of(argument) == NODE_NTH_REF) {
    cg_integer(s, cg_push(s), number_of(argument->cdr));
  } else if (argument) {
    cg_value(s, argument);
  }
  cg_send(s, OP_SEND, base, method, argument != NULL);
  cg_bind(s, &done);
}

void cg_read_match(scope *s, mrb_sym method, const node *argument) {
  send_to_global(s, mrb_intern_lit(s->mrb, "$~"), method, argument);
}

static void back_reference(scope *s, int name) {
  static const node whole_match = {.car = (node *)NODE_NTH_REF};
  if (name == '&') {
    cg_read_match(s, SYM(__group), &whole_match);
  } else {
    cg_read_match(s,
                  name == '`'    ? SYM(__pre_match)
                  : name == '\'' ? SYM(__post_match)
                                 : SYM(__last_group),
                  NULL);
  }
}

/* A literal's `=~`, then its named groups into locals. */
static void match_into_locals(scope *s, const node *n) {
  cg_value(s, n->cdr->car);
  for (const node *names = n->cdr->cdr; names; names = names->cdr) {
    cg_read_match(s, SYM(__group), names->car);
    cg_store_local(s, symbol_of(names->car->cdr), --s->top);
  }
}

static mrb_sym numbered_parameter(scope *s, const node *n) {
  return mrb_intern(s->mrb, (char[]){'_', (char)('0' + number_of(n->cdr))}, 2);
}

/* Loads the node if one instruction can, which then writes no register but `reg`. */
static mrb_bool load_simple(scope *s, const node *n, int reg) {
  mrb_int integer;
  switch (type_of(n)) {
    case NODE_NIL:
      cg_op1(s, OP_LOADNIL, reg);
      break;
    case NODE_TRUE:
      cg_op1(s, OP_LOADT, reg);
      break;
    case NODE_FALSE:
      cg_op1(s, OP_LOADF, reg);
      break;
    case NODE_SELF:
      cg_op1(s, OP_LOADSELF, reg);
      break;
    case NODE_SYM:
      cg_named(s, OP_LOADSYM, reg, symbol_of(n->cdr));
      break;
    case NODE_LVAR:
      cg_load_local(s, reg, symbol_of(n->cdr));
      break;
    case NODE_NVAR:
      cg_load_local(s, reg, numbered_parameter(s, n));
      break;
    case NODE_IVAR:
      cg_named(s, OP_GETIV, reg, symbol_of(n->cdr));
      break;
    default:
      if (cg_it_level(s, n) >= 0) {
        cg_load_outer(s, reg, 1, cg_it_level(s, n));
      } else if (cg_small_integer(n, &integer)) {
        cg_integer(s, reg, integer);
      } else {
        return FALSE;
      }
  }
  return TRUE;
}

static void global(scope *s, mrb_sym name) {
  if (name == mrb_intern_lit(s->mrb, "$@")) {
    send_to_global(s, mrb_intern_lit(s->mrb, "$!"), SYM(backtrace), NULL);
  } else {
    cg_named(s, OP_GETGV, cg_push(s), cg_global_name(s, name));
  }
}

static void range(scope *s, const node *n) {
  int base = cg_value(s, n->cdr->car);
  cg_value(s, n->cdr->cdr);
  cg_op1(s, type_of(n) == NODE_DOT2 ? OP_RANGE_INC : OP_RANGE_EXC, base);
}

/* Leaves the value in the first free register. */
static void compute(scope *s, const node *n) {
  int base = s->top;
  switch (type_of(n)) {
    case NODE_CALL:
    case NODE_SCALL:
    case NODE_FCALL:
      cg_call(s, n);
      break;
    case NODE_YIELD:
      cg_yield(s, n);
      break;
    case NODE_SUPER:
    case NODE_ZSUPER:
      cg_super(s, n);
      break;
    case NODE_BLOCK:
    case NODE_LAMBDA:
      cg_block(s, n);
      break;
    case NODE_DEF:
    case NODE_SDEF:
      cg_def(s, n);
      break;
    case NODE_CLASS:
    case NODE_MODULE:
    case NODE_SCLASS:
      cg_class(s, n);
      break;
    case NODE_FOR:
      cg_for(s, n);
      break;
    case NODE_POSTEXE:
      cg_end_block(s, n);
      break;
    case NODE_DEFINED:
      cg_defined(s, n->cdr);
      break;
    case NODE_BREAK:
    case NODE_NEXT:
    case NODE_REDO:
    case NODE_RETRY:
    case NODE_RETURN:
      cg_leave(s, n);
      break;
    case NODE_GVAR:
      global(s, symbol_of(n->cdr));
      break;
    case NODE_CVAR:
      cg_named(s, OP_GETCV, cg_push(s), symbol_of(n->cdr));
      break;
    case NODE_CONST:
      cg_named(s, OP_GETCONST, cg_push(s), symbol_of(n->cdr));
      break;
    case NODE_COLON2:
      cg_named(s, OP_GETMCNST, cg_value(s, n->cdr->car), symbol_of(n->cdr->cdr));
      break;
    case NODE_COLON3:
      cg_op1(s, OP_OCLASS, cg_push(s));
      cg_named(s, OP_GETMCNST, base, symbol_of(n->cdr));
      break;
    case NODE_NTH_REF:
      cg_read_match(s, SYM(__group), n);
      break;
    case NODE_BACK_REF:
      back_reference(s, number_of(n->cdr));
      break;
    case NODE_MATCH:
      match_into_locals(s, n);
      break;
    case NODE_INT:
    case NODE_FLOAT:
    case NODE_NEGATE:
      cg_number(s, n);
      break;
    case NODE_STR:
    case NODE_DSTR:
    case NODE_HEREDOC:
      cg_string(s, n, n->frozen);
      break;
    case NODE_XSTR:
    case NODE_DXSTR:
      cg_command(s, n);
      break;
    case NODE_REGX:
    case NODE_DREGX:
      cg_regexp(s, n);
      break;
    case NODE_DSYM:
      cg_op1(s, OP_INTERN, cg_value(s, n->cdr));
      break;
    case NODE_WORDS:
    case NODE_SYMBOLS:
      cg_words(s, n);
      break;
    case NODE_ARRAY:
      cg_array(s, n->cdr);
      break;
    case NODE_SPLAT:
      cg_array(s, &(node){.car = (node *)n});
      break;
    case NODE_HASH:
    case NODE_KW_HASH:
      cg_hash(s, n->cdr);
      break;
    case NODE_DOT2:
    case NODE_DOT3:
      range(s, n);
      break;
    case NODE_BLOCK_ARG:
      if (n->cdr) {
        cg_value(s, n->cdr);
      } else {
        cg_load_local(s, cg_push(s), OPSYM(and));
      }
      break;
    case NODE_ALIAS:
      cg_named(s, OP_ALIAS, cg_symbol(s, symbol_of(n->cdr->car)), symbol_of(n->cdr->cdr));
      cg_value(s, NULL);
      break;
    case NODE_UNDEF:
      for (const node *names = n->cdr; names; names = names->cdr)
        cg_op1(s, OP_UNDEF, cg_symbol(s, symbol_of(names->car)));
      cg_value(s, NULL);
      break;
    default:
      cg_fail(s, "unsupported syntax");
  }
}

static void sequence(scope *s, const node *statements, mrb_bool keep) {
  if (!statements) cg_node(s, NULL, keep);
  for (; statements; statements = statements->cdr) cg_node(s, statements->car, keep && !statements->cdr);
}

void cg_descend(scope *s) {
  if (++s->generator->depth > MAX_DEPTH) cg_fail(s, "expression is nested more than 2000 deep");
  if (!in_host(s->mrb) && (char *)__builtin_frame_address(0) < s->mrb->stack_limit)
    cg_fail(s, "expression is nested too deeply for the stack");
}

void cg_node(scope *s, const node *n, mrb_bool keep) {
  const node *outer = s->at;
  int base = s->top;
  if (!keep && type_of(n) == NODE_NIL) return;
  if (n && n->lineno) s->at = n;
  cg_descend(s);
  cg_relay_jumps(s);
  switch (type_of(n)) {
    case NODE_BEGIN:
      sequence(s, n->cdr, keep);
      break;
    case NODE_IF:
      cg_if(s, n, keep);
      break;
    case NODE_AND:
    case NODE_OR:
      cg_logical(s, n, keep);
      break;
    case NODE_CASE:
      cg_case(s, n, keep);
      break;
    case NODE_WHILE:
    case NODE_UNTIL:
      cg_while(s, n, keep);
      break;
    case NODE_RESCUE:
      cg_rescue(s, n, keep);
      break;
    case NODE_ENSURE:
      cg_ensure(s, n, keep);
      break;
    case NODE_ASGN:
      cg_assign(s, n, keep);
      break;
    case NODE_OP_ASGN:
      cg_assign_operator(s, n, keep);
      break;
    case NODE_MASGN:
      cg_assign_multiple(s, n, keep);
      break;
    default:
      if (load_simple(s, n, cg_push(s))) break;
      s->top = base;
      compute(s, n);
  }
  s->top = base;
  if (keep) cg_push(s);
  cg_ascend(s);
  s->at = outer;
}

int cg_value(scope *s, const node *n) {
  cg_node(s, n, TRUE);
  return s->top - 1;
}

int cg_operand(scope *s, const node *n) {
  n = unwrapped(n);
  int reg = type_of(n) == NODE_LVAR ? cg_local_register(s, symbol_of(n->cdr)) : 0;
  cg_relay_jumps(s);
  if (reg) return reg;
  cg_value(s, n);
  return --s->top;
}

void cg_into(scope *s, const node *n, int reg) {
  cg_relay_jumps(s);
  if (!load_simple(s, n, reg)) cg_move(s, reg, cg_operand(s, n));
}
