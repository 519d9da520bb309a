/* Assignment. Ruby evaluates a target's receiver and arguments first, then the value, and then stores. */
#include "generator.h"

/* A target whose receiver and arguments have been pushed. */
typedef struct target {
  const node *node;
  int base, size;
  int count; /* of arguments, or PACKED */
  mrb_bool to_self;
  /* In a nested list: the first of its targets, and the next one beside this. */
  struct target *first, *next;
} target;

/* The parts of (pre rest post). An unnamed rest is NODE_NIL, or -1 among parameters. */
static const node *rest_of(const node *list) { return nth(list, 1); }
static mrb_bool named_p(const node *rest) {
  return rest && number_of(rest) != -1 && type_of(rest) != NODE_NIL;
}
static mrb_bool call_p(const node *n) { return type_of(n) == NODE_CALL || type_of(n) == NODE_SCALL; }
static mrb_bool scoped_constant_p(const node *n) {
  return type_of(n) == NODE_COLON2 || type_of(n) == NODE_COLON3;
}

/* The register of a target that is a local of this very scope, or 0. */
static int own_register(const scope *s, const node *n) {
  return type_of(n) == NODE_LVAR ? cg_local_register(s, symbol_of(n->cdr)) : 0;
}

static void prepare_list(scope *s, target *t, const node *list);

/* With `skip`, `a&.b` jumps there when a is nil. */
static void prepare(scope *s, target *t, const node *n, label *skip) {
  *t = (target){.node = n, .base = s->top};
  if (call_p(n)) {
    const node *arguments = nth(n, 3);
    if (arguments && (nth(arguments, 1) || arguments->cdr->cdr))
      cg_fail(s, "keywords and blocks are not allowed in index assignment");
    t->to_self = cg_receiver(s, n);
    if (type_of(n) == NODE_SCALL) {
      if (!skip) cg_fail(s, "&. inside multiple assignment destination");
      cg_jump(s, OP_JMPNIL, t->base, skip);
    }
    t->count = cg_positional(s, nth(arguments, 0), PACKED - 2);
  } else if (type_of(n) == NODE_COLON2) {
    cg_value(s, n->cdr->car);
  } else if (type_of(n) == NODE_COLON3) {
    cg_op1(s, OP_OCLASS, cg_push(s));
  } else if (type_of(n) == NODE_MASGN) {
    prepare_list(s, t, n->cdr->car);
  }
  t->size = s->top - t->base;
}

static target **prepare_items(scope *s, target **link, const node *items) {
  for (; items; items = items->cdr, link = &(*link)->next) {
    prepare(s, *link = cg_allocate(s, sizeof(target)), items->car, NULL);
  }
  return link;
}

static void prepare_list(scope *s, target *t, const node *list) {
  cg_descend(s);
  target **link = prepare_items(s, &t->first, nth(list, 0));
  if (named_p(rest_of(list))) link = prepare_items(s, link, &(node){.car = (node *)rest_of(list)});
  prepare_items(s, link, nth(list, 2));
  cg_ascend(s);
}

static mrb_sym name_of(const node *n) {
  return symbol_of(call_p(n) ? nth(n, 2) : type_of(n) == NODE_COLON2 ? n->cdr->cdr : n->cdr);
}

static mrb_sym setter_of(scope *s, const node *call) {
  mrb_int size;
  const char *getter = mrb_sym_name_len(s->mrb, name_of(call), &size);
  char *setter = memcpy(cg_allocate(s, size + 1), getter, size);
  setter[size] = '=';
  return mrb_intern(s->mrb, setter, size + 1);
}

static mrb_bool indexed_p(scope *s, const target *t) {
  return !t->to_self && t->count == 1 && name_of(t->node) == OPSYM(aref);
}

/* Pushes a copy of the receiver and arguments. */
static int repeat(scope *s, const target *t) {
  int base = s->top;
  for (int i = 0; i < t->size; i++) {
    int reg = cg_push(s);
    if (i || !t->to_self) cg_move(s, reg, t->base + i);
  }
  return base;
}

/* The receiver, arguments and value are at `base`. */
static void call_setter(scope *s, const target *t, int base) {
  if (indexed_p(s, t)) {
    cg_op1(s, OP_SETIDX, base);
    return;
  }
  if (t->count == PACKED) cg_op2(s, OP_ARYPUSH, base + 1, 1);
  cg_send(s, t->to_self ? OP_SSEND : OP_SEND, base, setter_of(s, t->node),
          t->count == PACKED ? PACKED : t->count + 1);
}

static void store_global(scope *s, mrb_sym written, int from) {
  static const char *const read_only[] = {
      "$LOAD_PATH", "$LOADED_FEATURES", "$FILENAME", "$<", "$*", "$$", "$?", "$!"};
  mrb_sym name = cg_global_name(s, written);
  for (size_t i = 0; i < sizeof(read_only) / sizeof(*read_only); i++) {
    if (strcmp(mrb_sym_name_len(s->mrb, name, NULL), read_only[i])) continue;
    int base = cg_push(s);
    cg_named(s, OP_LOADSYM, cg_push(s), written);
    cg_send(s, OP_SSEND, base, SYM(__read_only_global), 1);
    return;
  }
  if (name == mrb_intern_lit(s->mrb, "$@")) {
    int base = cg_push(s);
    cg_named(s, OP_GETGV, base, mrb_intern_lit(s->mrb, "$!"));
    cg_move(s, cg_push(s), from);
    cg_send(s, OP_SEND, base, SYM(set_backtrace), 1);
    return;
  }
  cg_named(s, OP_SETGV, from, name);
}

static void destructure(scope *s, const target *t, int from);

static void store(scope *s, const target *t, int from) {
  int top = s->top;
  const node *n = t->node;
  if (from == top) cg_push(s);
  int base = s->top;
  cg_relay_jumps(s);
  switch (type_of(n)) {
    case NODE_LVAR:
    case NODE_ARG:
      cg_store_local(s, name_of(n), from);
      break;
    case NODE_IVAR:
      cg_named(s, OP_SETIV, from, name_of(n));
      break;
    case NODE_CVAR:
      cg_named(s, OP_SETCV, from, name_of(n));
      break;
    case NODE_CONST:
      cg_named(s, OP_SETCONST, from, name_of(n));
      break;
    case NODE_GVAR:
      store_global(s, name_of(n), from);
      break;
    case NODE_MASGN:
      destructure(s, t, from);
      break;
    case NODE_COLON2:
    case NODE_COLON3:
      cg_move(s, cg_push(s), from);
      cg_named(s, OP_SETMCNST, repeat(s, t) - 1, name_of(n));
      break;
    case NODE_CALL:
    case NODE_SCALL:
      repeat(s, t);
      cg_move(s, cg_push(s), from);
      call_setter(s, t, base);
      break;
    default:
      cg_fail(s, "cannot assign to this");
  }
  s->top = top;
}

static void store_each(scope *s, const target *list, int from) {
  for (const target *t = list->first; t; t = t->next) store(s, t, from++);
}

/* Reads every element before it stores one: a target may be part of the Array. */
static void destructure(scope *s, const target *t, int from) {
  const node *list = t->node->cdr->car;
  int pre = length_of(nth(list, 0)), post = length_of(nth(list, 2)), base = s->top;
  for (int i = 0; i < pre; i++) cg_op3(s, OP_AREF, cg_push(s), from, i);
  if (named_p(rest_of(list)) || post) {
    int rest = cg_push(s);
    cg_move(s, rest, from);
    for (int i = 0; i < post; i++) cg_push(s);
    cg_op3(s, OP_APOST, rest, pre, post);
    for (int i = 0; i < post && !named_p(rest_of(list)); i++) cg_move(s, rest + i, rest + i + 1);
  }
  store_each(s, t, base);
}

void cg_assign_from(scope *s, const node *n, int from) {
  int top = s->top;
  target t;
  label skip = {0};
  prepare(s, &t, n, &skip);
  store(s, &t, from);
  cg_bind(s, &skip);
  s->top = top;
}

/* Stores the value on top, which is right above the target's own registers, and leaves it in t->base if
 * `keep`. */
static void finish(scope *s, const target *t, mrb_bool keep) {
  int value = s->top - 1;
  if (call_p(t->node) && !keep) {
    call_setter(s, t, t->base);
    return;
  }
  store(s, t, value);
  if (keep) cg_move(s, t->base, value);
}

void cg_assign(scope *s, const node *n, mrb_bool keep) {
  const node *left = n->cdr->car, *right = n->cdr->cdr;
  int local = own_register(s, left);
  if (local && !keep) {
    cg_into(s, right, local);
    return;
  }
  target t;
  label skip = {0};
  prepare(s, &t, left, &skip);
  if (!keep && !t.size) {
    store(s, &t, cg_operand(s, right));
  } else {
    cg_value(s, right);
    finish(s, &t, keep);
  }
  cg_bind(s, &skip);
}

/* Pushes what the target holds now. */
static int load(scope *s, const target *t) {
  if (!t->size) return cg_value(s, t->node);
  int base = repeat(s, t);
  if (scoped_constant_p(t->node)) {
    cg_named(s, OP_GETMCNST, base, name_of(t->node));
  } else if (indexed_p(s, t)) {
    cg_op1(s, OP_GETIDX, base);
  } else {
    cg_send(s, t->to_self ? OP_SSEND : OP_SEND, base, name_of(t->node), t->count);
  }
  s->top = base + 1;
  return base;
}

void cg_assign_operator(scope *s, const node *n, mrb_bool keep) {
  const node *left = nth(n, 1), *right = nth(n, 3);
  mrb_sym name = symbol_of(nth(n, 2));
  if (!keep && own_register(s, left) && cg_add_immediate(s, own_register(s, left), name, right)) return;
  target t;
  label done = {0}, assign = {0};
  prepare(s, &t, left, &done);
  if (name == OPSYM(oror) &&
      (type_of(left) == NODE_CONST || type_of(left) == NODE_CVAR || scoped_constant_p(left))) {
    cg_unless_exists(s, left, t.base, &assign);
  }
  int current = load(s, &t);
  if (name == OPSYM(oror) || name == OPSYM(andand)) {
    if (keep && t.size) {
      cg_jump(s, name == OPSYM(oror) ? OP_JMPNOT : OP_JMPIF, current, &assign);
      cg_move(s, t.base, current);
      cg_jump(s, OP_JMP, 0, &done);
    } else {
      cg_jump(s, name == OPSYM(oror) ? OP_JMPIF : OP_JMPNOT, current, &done);
    }
    cg_bind(s, &assign);
    s->top = current;
    cg_value(s, right);
  } else {
    cg_operator(s, name, right);
  }
  finish(s, &t, keep);
  cg_bind(s, &done);
}

/* Whether each target has an element of its own in the Array literal. */
static mrb_bool paired_p(const node *list, const node *right) {
  if (type_of(right) != NODE_ARRAY || rest_of(list)) return FALSE;
  for (const node *items = right->cdr; items; items = items->cdr) {
    if (type_of(items->car) == NODE_SPLAT) return FALSE;
  }
  return length_of(right->cdr) == length_of(nth(list, 0));
}

void cg_assign_multiple(scope *s, const node *n, mrb_bool keep) {
  const node *right = n->cdr->cdr;
  target t;
  prepare(s, &t, n, NULL);
  int values = s->top;
  if (!paired_p(n->cdr->car, right)) {
    destructure(s, &t, cg_value(s, right));
  } else {
    for (const node *items = right->cdr; items; items = items->cdr) cg_value(s, items->car);
    store_each(s, &t, values);
    if (keep) cg_op2(s, OP_ARRAY, values, s->top - values);
  }
  if (keep) cg_move(s, t.base, values);
}
