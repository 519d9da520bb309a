/* Method calls, yield and super. Their arguments are (positional keywords . block), or NULL. */
#include "generator.h"

int cg_positional(scope *s, const node *items, int limit) {
  int count = 0;
  for (const node *item = items; item; item = item->cdr) {
    if (++count <= limit && type_of(item->car) != NODE_SPLAT) continue;
    cg_array(s, items);
    return PACKED;
  }
  for (; items; items = items->cdr) cg_value(s, items->car);
  return count;
}

static int push_keywords(scope *s, const node *pairs) {
  int count = 0;
  for (const node *pair = pairs; pair; pair = pair->cdr) {
    if (++count < PACKED && type_of(pair->car->car) != NODE_KW_REST_ARGS) continue;
    cg_hash(s, pairs);
    return PACKED;
  }
  for (; pairs; pairs = pairs->cdr) {
    cg_value(s, pairs->car->car);
    cg_value(s, pairs->car->cdr);
  }
  return count;
}

static const node *block_of(const node *arguments) { return arguments ? arguments->cdr->cdr : NULL; }

/* Pushes all but the block, and returns the counts as a send takes them. */
static int push_arguments(scope *s, const node *arguments) {
  const node *keywords = nth(arguments, 1);
  int positional = cg_positional(s, nth(arguments, 0), PACKED - 1);
  return positional | (keywords ? push_keywords(s, keywords->cdr) << 4 : 0);
}

static enum mrb_insn opcode_for(scope *s, mrb_sym name) {
  const struct {
    mrb_sym name;
    enum mrb_insn opcode;
  } operators[] = {{OPSYM(add), OP_ADD}, {OPSYM(sub), OP_SUB},    {OPSYM(mul), OP_MUL}, {OPSYM(div), OP_DIV},
                   {OPSYM(eq), OP_EQ},   {OPSYM(lt), OP_LT},      {OPSYM(le), OP_LE},   {OPSYM(gt), OP_GT},
                   {OPSYM(ge), OP_GE},   {OPSYM(aref), OP_GETIDX}};
  for (size_t i = 0; i < sizeof(operators) / sizeof(*operators); i++) {
    if (operators[i].name == name) return operators[i].opcode;
  }
  return OP_SEND;
}

mrb_bool cg_add_immediate(scope *s, int reg, mrb_sym name, const node *operand) {
  mrb_int small;
  if (name != OPSYM(add) && name != OPSYM(sub)) return FALSE;
  if (!cg_small_integer(operand, &small) || small < 0 || small > UINT8_MAX) return FALSE;
  cg_op2(s, name == OPSYM(add) ? OP_ADDI : OP_SUBI, reg, (int)small);
  return TRUE;
}

void cg_operator(scope *s, mrb_sym name, const node *operand) {
  int base = s->top - 1;
  enum mrb_insn opcode = opcode_for(s, name);
  if (cg_add_immediate(s, base, name, operand)) return;
  cg_value(s, operand);
  if (opcode == OP_SEND) {
    cg_send(s, OP_SEND, base, name, 1);
  } else {
    cg_op1(s, opcode, base);
  }
  s->top = base + 1;
}

mrb_bool cg_receiver(scope *s, const node *call) {
  const node *receiver = nth(call, 1);
  if (!receiver || (type_of(receiver) == NODE_SELF && type_of(call) != NODE_SCALL)) {
    cg_push(s);
    return TRUE;
  }
  if (symbol_of(nth(call, 2)) == SYM(freeze) && !nth(call, 3)) {
    cg_shared_value(s, receiver);
  } else {
    cg_value(s, receiver);
  }
  return type_of(receiver) == NODE_SELF;
}

static mrb_bool one_plain_argument_p(const node *arguments) {
  const node *items = nth(arguments, 0);
  return items && !items->cdr && type_of(items->car) != NODE_SPLAT && !nth(arguments, 1) &&
         !block_of(arguments);
}

static mrb_bool makes_lambda_p(scope *s, mrb_sym name) {
  return name == SYM(lambda) || name == SYM(define_method) || name == SYM(define_singleton_method);
}

/* The comma of |a,| is a nameless optional parameter, which is right only for a block that stays a proc. */
static const node *without_trailing_comma(const node *block) {
  const node *parameters = type_of(block) == NODE_BLOCK ? nth(block, 2) : NULL,
             *optional = nth(parameters, 1);
  if (optional && !optional->car->car) parameters->cdr->car = NULL;
  return block;
}

/* `[a, b].min` and `[a, b].max` compare the other way round from Array's methods, as in CRuby. */
static mrb_sym name_to_send(scope *s, const node *call) {
  const node *receiver = nth(call, 1);
  mrb_sym name = symbol_of(nth(call, 2));
  if (name != SYM(min) && name != SYM(max)) return name;
  if (nth(call, 3) || !receiver || type_of(receiver) != NODE_ARRAY) return name;
  for (const node *item = receiver->cdr; item; item = item->cdr) {
    if (type_of(item->car) == NODE_SPLAT) return name;
  }
  return name == SYM(min) ? SYM(__min) : SYM(__max);
}

void cg_finish_call(scope *s, const node *call, mrb_bool to_self) {
  const node *arguments = nth(call, 3), *block = block_of(arguments);
  mrb_sym name = name_to_send(s, call);
  int base = s->top - 1;
  label done = {0};
  if (type_of(call) == NODE_SCALL) cg_jump(s, OP_JMPNIL, base, &done);
  if (!to_self && one_plain_argument_p(arguments)) {
    cg_operator(s, name, arguments->car->car);
  } else {
    int counts = push_arguments(s, arguments);
    if (block) cg_value(s, makes_lambda_p(s, name) ? without_trailing_comma(block) : block);
    if (bare_name_p(call)) {
      cg_mark_implicit(s);
    } else if (to_self && s->code.count && ((const mrb_code *)s->code.items)[s->code.count - 1] == OP_NOP &&
               s->top == base + 1) {
      cg_op1(s, OP_LOADSELF, base); /* The NOP that starts an ensure's region must not pass for the mark. */
    }
    cg_send(s, to_self ? (block ? OP_SSENDB : OP_SSEND) : (block ? OP_SENDB : OP_SEND), base, name, counts);
  }
  cg_bind(s, &done);
}

void cg_call(scope *s, const node *call) { cg_finish_call(s, call, cg_receiver(s, call)); }

void cg_yield(scope *s, const node *n) {
  int levels, base = cg_push(s);
  const scope *home = cg_home(s, &levels);
  if (home->kind != SCOPE_METHOD && !(home->kind == SCOPE_TOP && s->parser->upper))
    cg_fail(s, "Invalid yield");
  int counts = push_arguments(s, n->cdr);
  /* The operand counts the registers before the block's, as required parameters and then post ones. */
  int before = cg_signature(home->parameters).block_register - 1, required = before < 31 ? before : 31;
  cg_op2(s, OP_BLKPUSH, base, required << 11 | ((before - required) & 31) << 5 | (levels & 15));
  cg_send(s, OP_SEND, base, SYM(call), counts);
}

/* Passes on what the method's parameters hold now. */
static int push_parameters(scope *s, const scope *home, int levels) {
  signature parts = cg_signature(home->parameters);
  int base = s->top, counts = parts.positional_count;
  int leading = length_of(parts.required) + length_of(parts.optional), reg = 1;
  for (; reg <= (parts.rest ? leading : counts); reg++) cg_load_outer(s, cg_push(s), reg, levels);
  if (parts.rest || counts >= PACKED) {
    cg_op2(s, reg > 1 ? OP_ARRAY : OP_LOADNIL, base, reg - 1);
    for (; reg <= counts; reg++) {
      s->top = base + 1;
      cg_load_outer(s, cg_push(s), reg, levels);
      cg_op2(s, reg == leading + 1 ? OP_ARYCAT : OP_ARYPUSH, base, 1);
    }
    s->top = base + 1;
    counts = PACKED;
  }
  int hash = s->top, keywords = length_of(parts.keywords);
  mrb_bool packed = parts.keyword_rest || keywords >= PACKED;
  if (packed) cg_op2(s, OP_HASH, cg_push(s), 0);
  if (parts.keyword_rest) {
    cg_load_outer(s, cg_push(s), parts.positional_count + 1, levels);
    cg_op1(s, OP_HASHCAT, hash);
    s->top--;
  }
  for (const node *keyword = parts.keywords; keyword; keyword = keyword->cdr) {
    mrb_sym name = symbol_of(nth(keyword->car, 1));
    cg_named(s, OP_LOADSYM, cg_push(s), name);
    cg_load_outer(s, cg_push(s), cg_local_register(home, name), levels);
  }
  if (!packed) return counts | keywords << 4;
  if (keywords) cg_op2(s, OP_HASHADD, hash, keywords);
  s->top = hash + 1;
  return counts | PACKED << 4;
}

void cg_super(scope *s, const node *n) {
  int levels, base = cg_push(s);
  const scope *home = cg_home(s, &levels);
  mrb_bool bare = type_of(n) == NODE_ZSUPER;
  if (bare && home->kind != SCOPE_METHOD) {
    label no_method = {0}; /* Then SUPER itself raises. */
    cg_send(s, OP_SSEND, base, SYM_Q(__defined_super), 0);
    cg_jump(s, OP_JMPNOT, base, &no_method);
    cg_send(s, OP_SSEND, base, SYM(__bare_super_outside_def), 0);
    cg_bind(s, &no_method);
  }
  int counts = bare ? push_parameters(s, home, levels) : push_arguments(s, n->cdr);
  if (block_of(n->cdr) || home->kind != SCOPE_METHOD) {
    cg_value(s, block_of(n->cdr));
  } else {
    cg_load_outer(s, cg_push(s), cg_signature(home->parameters).block_register, levels);
  }
  cg_op2(s, OP_SUPER, base, counts);
}
