/* Turns an irep into the interpreter's instructions, when it first runs. */
#include "interpreter.h"

#include <stdio.h>

#include <mruby/data.h>
#include <mruby/debug.h>
#include <mruby/dump.h>
#include <mruby/opcode.h>

/* Reading bytecode */

struct opcode {
  enum mrb_insn op;
  uint32_t a, b, c;
  uint32_t start, end;
};

static struct opcode decode(const mrb_irep *irep, uint32_t start) {
  enum { Z, B, BB, BBB, BS, BSS, S, W };
  static const uint8_t formats[] = {
#define OPCODE(name, format) format,
#include <mruby/ops.h>
#undef OPCODE
  };
  static const uint8_t widths[][3] = {
      [B] = {1}, [BB] = {1, 1}, [BBB] = {1, 1, 1}, [BS] = {1, 2}, [BSS] = {1, 2, 2}, [S] = {2}, [W] = {3}};
  if (start >= irep->ilen) return (struct opcode){OP_STOP, 0, 0, 0, start, start};
  const mrb_code *pc = irep->iseq + start;
  unsigned widened = *pc >= OP_EXT1 && *pc <= OP_EXT3 ? *pc++ - OP_EXT1 + 1u : 0;
  enum mrb_insn op = *pc++;
  uint32_t operands[3] = {0, 0, 0};
  for (int i = 0; i < 3; i++) {
    int width = widths[formats[op]][i];
    if (width == 1 && widened >> i & 1) width = 2;
    while (width--) operands[i] = operands[i] << 8 | *pc++;
  }
  return (struct opcode){op, operands[0], operands[1], operands[2], start, (uint32_t)(pc - irep->iseq)};
}

#define EACH_OPCODE(code, irep) \
  for (struct opcode code = decode(irep, 0); code.start < (irep)->ilen; code = decode(irep, code.end))

static uint32_t jump_target(struct opcode jump) {
  return jump.end + (int16_t)(jump.op == OP_JMP || jump.op == OP_JMPUW ? jump.a : jump.b);
}

static mrb_bool contains(const mrb_irep *irep, enum mrb_insn op, mrb_bool in_blocks_too) {
  EACH_OPCODE(code, irep) {
    if (code.op == op || (in_blocks_too && code.op == OP_BLOCK && contains(irep->reps[code.b], op, TRUE)))
      return TRUE;
  }
  return FALSE;
}

/* A unit owns a loaded irep, and all the code made from it. */

struct unit {
  const mrb_irep *irep;
  struct code *codes;
  mrb_bool core;
};

static void free_unit(mrb_state *mrb, void *data) {
  struct unit *unit = data;
  for (struct code *code; (code = unit->codes);) {
    unit->codes = code->next;
    mrb_free(mrb, code->storage);
    mrb_free(mrb, code);
  }
  mrb_irep_decref(mrb, (mrb_irep *)unit->irep);
  mrb_free(mrb, unit);
}

static const mrb_data_type unit_type = {"bytecode", free_unit};

void mrb_vm_keep_literal(mrb_state *mrb, const struct code *code, mrb_value value) {
  if (!mrb_immediate_p(value))
    mrb_ary_push(mrb, mrb_iv_get(mrb, mrb_obj_value(code->head.unit), MRB_SYM(literals)), value);
}

static size_t names_size(mrb_state *mrb, const mrb_sym *names, size_t count) {
  size_t size = count + 1;
  for (size_t i = 0; i < count; i++) {
    mrb_int length = 0;
    if (names[i]) mrb_sym_name_len(mrb, names[i], &length);
    size += (size_t)length;
  }
  return size;
}

static const char *put_names(mrb_state *mrb, char **to, const mrb_sym *names, size_t count) {
  const char *start = *to;
  for (size_t i = 0; i < count; i++) {
    mrb_int length = 0;
    const char *name = names[i] ? mrb_sym_name_len(mrb, names[i], &length) : "";
    if (i) *(*to)++ = ' ';
    *to = (char *)memcpy(*to, name, (size_t)length) + length;
  }
  *(*to)++ = '\0';
  return start;
}

static const char *put_text(char **to, const char *text) {
  const char *start = *to;
  *to = stpcpy(*to, text) + 1;
  return start;
}

static uint32_t keyword_index(const mrb_sym *names, uint32_t count, mrb_sym name) {
  uint32_t i = 0;
  while (i < count && names[i] != name) i++;
  return i;
}

/* Returns which of them are required. */
static uint32_t find_keywords(const mrb_irep *irep, mrb_sym *names, uint32_t count) {
  uint32_t found = 0, required = 0;
  EACH_OPCODE(code, irep) {
    if (found == count) break;
    if ((code.op == OP_KEY_P || code.op == OP_KARG) &&
        keyword_index(names, found, irep->syms[code.b]) == found) {
      required |= (uint32_t)(code.op == OP_KARG) << found;
      names[found++] = irep->syms[code.b];
    }
  }
  return required;
}

static void locate(mrb_state *mrb, const interpreted_body *body, const struct instruction *pc,
                   mrb_site *out) {
  const struct code *code = (const struct code *)body;
  *out = code->definition;
  if (pc)
    mrb_debug_get_position(mrb, body->irep, code->offsets[pc - code->instructions], &out->line, &out->file);
  if (!out->file) *out = code->definition;
}

/* The code, its keywords and its strings are one allocation. */
static struct code *new_code(mrb_state *mrb, struct RBasic *holder, const mrb_irep *irep, enum code_kind kind,
                             const char *label) {
  struct unit *unit = ((struct RData *)holder)->data;
  struct opcode first = decode(irep, 0);
  while (first.op == OP_NOP) first = decode(irep, first.end);
  mrb_aspec aspec = first.op == OP_ENTER ? first.a : 0;
  uint32_t keyword_count = MRB_ASPEC_KEY(aspec);
  size_t local_count = irep->lv && irep->nlocals ? irep->nlocals - 1u : 0;
  mrb_sym keywords[KEYWORDS_MAX] = {0};
  uint32_t required = keyword_count ? find_keywords(irep, keywords, keyword_count) : 0;
  size_t size = sizeof(struct code) + keyword_count * sizeof(mrb_sym) +
                names_size(mrb, keywords, keyword_count) + names_size(mrb, irep->lv, local_count) +
                strlen(label) + 1;
  const char *file = unit->core ? NULL : mrb_debug_get_filename(mrb, irep, 0);
  if (!file && !unit->core) file = "(unknown)";
  struct code *code = mrb_calloc(mrb, 1, size + (file ? strlen(file) + 1 : 0));
  code->next = unit->codes;
  unit->codes = code;
  code->keywords = memcpy(code + 1, keywords, keyword_count * sizeof(mrb_sym));
  char *text = (char *)(code->keywords + keyword_count);
  code->head = (interpreted_body){.unit = holder, .irep = irep, .locate = locate};
  code->head.site.kind = MRB_SITE_INTERPRETED;
  code->head.site.file = file ? put_text(&text, file) : NULL;
  code->head.site.label = code->base_label = put_text(&text, label);
  code->definition = code->head.site;
  if (file && irep->debug_info) code->definition.line = mrb_debug_get_line(mrb, irep, 0);
  code->head.body = (mrb_body){mrb_vm_interpret,
                               NULL,
                               -1,
                               aspec,
                               required,
                               NULL,
                               NULL,
                               file ? &code->definition : NULL,
                               MRB_BODY_INTERPRETED | (first.op == OP_ENTER ? 0 : MRB_BODY_NO_ENTER)};
  code->head.body.keywords = put_names(mrb, &text, keywords, keyword_count);
  code->head.body.locals = put_names(mrb, &text, irep->lv, local_count);
  code->kind = kind;
  code->breaks = kind == CODE_BLOCK && contains(irep, OP_BREAK, FALSE);
  code->plain_argc = first.op == OP_ENTER && aspec == MRB_ARGS_REQ(MRB_ASPEC_REQ(aspec))
                         ? (int32_t)MRB_ASPEC_REQ(aspec)
                         : -1;
  return code;
}

static struct code *load(mrb_state *mrb, const mrb_irep *irep, enum code_kind kind, const char *label) {
  struct RData *holder = mrb_data_object_alloc(mrb, mrb->object_class, NULL, NULL);
  mrb_iv_set(mrb, mrb_obj_value(holder), MRB_SYM(literals), mrb_ary_new(mrb));
  struct unit *unit = mrb_malloc(mrb, sizeof(struct unit));
  *unit = (struct unit){irep, NULL, !mrb->vm->opened};
  mrb_irep_incref(mrb, (mrb_irep *)irep);
  mrb_data_init(mrb_obj_value(holder), unit, &unit_type);
  return new_code(mrb, (struct RBasic *)holder, irep, kind, label);
}

const mrb_body *mrb_vm_load_block(mrb_state *mrb, const mrb_irep *irep, const char *label) {
  return &load(mrb, irep, CODE_BLOCK, label)->head.body;
}

/* Translation */

struct translation {
  mrb_state *mrb;
  struct code *code;
  const mrb_irep *irep;
  struct instruction *instructions, *next;
  struct site *next_site;
  uint32_t *positions; /* by offset in the bytecode: the index of the instruction */
  uint32_t *clauses;   /* likewise: 1 + the innermost handler whose clause it is in, or 0 */
  struct opcode previous;
};

static struct code *child(struct translation *t, uint32_t index, enum code_kind kind, const char *label) {
  return new_code(t->mrb, t->code->head.unit, t->irep->reps[index], kind, label);
}

static struct code *child_block(struct translation *t, uint32_t index) {
  const struct code *parent = t->code;
  mrb_value label = mrb_str_new_lit(t->mrb, "block ");
  char levels[32];
  snprintf(levels, sizeof levels, "(%d levels) ", parent->depth + 1);
  if (parent->depth) mrb_str_cat_cstr(t->mrb, label, levels);
  mrb_str_cat_cstr(t->mrb, mrb_str_cat_lit(t->mrb, label, "in "), parent->base_label);
  struct code *block = child(t, index, CODE_BLOCK, mrb_string_cstr(t->mrb, label));
  block->base_label = parent->base_label;
  block->depth = parent->depth + 1;
  return block;
}

static const char *label_of(struct translation *t, const char *before, uint32_t symbol, const char *after) {
  mrb_state *mrb = t->mrb;
  mrb_value label =
      mrb_str_cat_str(mrb, mrb_str_new_cstr(mrb, before), mrb_sym_str(mrb, t->irep->syms[symbol]));
  return RSTRING_PTR(mrb_str_cat(mrb, label, after, strlen(after) + 1));
}

static struct site *new_site(struct translation *t, mrb_sym name) {
  t->next_site->name = name;
  return t->next_site++;
}

static mrb_value number(mrb_state *mrb, const mrb_pool_value *literal) {
  switch (literal->tt) {
    case IREP_TT_INT32:
      return mrb_int_value(mrb, literal->u.i32);
    case IREP_TT_INT64:
      return mrb_int_value(mrb, literal->u.i64);
    case IREP_TT_FLOAT:
      return mrb_float_value(mrb, literal->u.f);
    default:
      return mrb_bint_new_str(mrb, literal->u.str + 2, (uint8_t)literal->u.str[0], (int8_t)literal->u.str[1]);
  }
}

/* What the opcode loads, or undef if it is of another kind. */
static mrb_value constant_of(struct translation *t, struct opcode code) {
  const mrb_pool_value *pool = t->irep->pool;
  switch (code.op) {
    case OP_LOADL:
      return number(t->mrb, &pool[code.b]);
    case OP_LOADI:
      return mrb_fixnum_value(code.b);
    case OP_LOADINEG:
      return mrb_fixnum_value(-(mrb_int)code.b);
    case OP_LOADI__1 ... OP_LOADI_7:
      return mrb_fixnum_value((mrb_int)code.op - OP_LOADI_0);
    case OP_LOADI16:
      return mrb_fixnum_value((int16_t)code.b);
    case OP_LOADI32:
      return mrb_fixnum_value((int32_t)(code.b << 16 | code.c));
    case OP_LOADSYM:
      return mrb_symbol_value(t->irep->syms[code.b]);
    case OP_SYMBOL:
      return mrb_symbol_value(mrb_intern(t->mrb, pool[code.b].u.str, pool[code.b].tt >> 2));
    case OP_LOADNIL:
      return NIL;
    case OP_LOADT:
      return mrb_true_value();
    case OP_LOADF:
      return mrb_false_value();
    case OP_OCLASS:
      return mrb_obj_value(t->mrb->object_class);
    default:
      return UNDEF;
  }
}

static mrb_bool is_ensured(const struct translation *t, uint32_t offset) {
  const struct mrb_irep_catch_handler *handlers = mrb_irep_catch_handler_table(t->irep);
  for (int i = 0; i < t->irep->clen; i++) {
    if (handlers[i].type == MRB_CATCH_ENSURE && bin_to_uint32(handlers[i].begin) <= offset &&
        offset < bin_to_uint32(handlers[i].end))
      return TRUE;
  }
  return FALSE;
}

/* Whether the call makes a literal from the String just before it, and any constant argument. */
static mrb_bool makes_literal(mrb_state *mrb, const struct translation *t, struct opcode call) {
  mrb_sym name = t->irep->syms[call.b];
  if (call.op != OP_SEND || call.c > 1 ||
      name != (call.c ? MRB_SYM(__regexp_literal) : MRB_SYM(__frozen_literal)))
    return FALSE;
  const struct instruction *string = t->next - 1 - call.c;
  return string >= t->instructions && string->operation == DO_STRING && string->a == call.a &&
         (!call.c || string[1].operation == DO_LOAD || string[1].operation == DO_STRING);
}

static uint32_t block_register(struct opcode call) {
  uint32_t argc = call.c & 15, keywords = call.c >> 4;
  return call.a + 1 + (argc == PACKED ? 1 : argc) + (keywords == PACKED ? 1 : 2 * keywords);
}

/* A literal block, and the block to yield to, become part of the call that follows them. */
static void translate_call(mrb_state *mrb, struct translation *t, struct opcode code,
                           struct instruction *out) {
  mrb_bool super = code.op == OP_SUPER;
  if (super) code.c = code.b;
  out->c = (uint8_t)code.c;
  out->b = (super ? CALL_SUPER : 0) | (super || code.op == OP_SSEND || code.op == OP_SSENDB ? CALL_SELF : 0) |
           (code.op == OP_SEND || code.op == OP_SSEND ? 0 : CALL_BLOCK) |
           (t->previous.op == OP_NOP ? CALL_IMPLICIT : 0);
  out->site = new_site(t, super ? 0 : t->irep->syms[code.b]);
  out->operation = code.c >= PACKED || out->b & CALL_BLOCK ? DO_SEND_GENERAL
                   : makes_literal(mrb, t, code)           ? DO_SEND_ONCE
                                                           : DO_SEND;
  if (out->b & CALL_BLOCK && t->previous.op == OP_BLOCK && t->previous.a == block_register(code)) {
    out->site->block = (--t->next)->code;
  } else if (code.op == OP_SEND && t->previous.op == OP_BLKPUSH && t->previous.a == code.a &&
             out->site->name == MRB_SYM(call)) {
    t->next--;
    out->b |= CALL_YIELD;
    if (out->operation == DO_SEND) out->operation = DO_YIELD;
  }
}

static void translate_global(struct translation *t, struct opcode code, struct instruction *out) {
  mrb_sym name = t->irep->syms[code.b];
  const char *text = mrb_sym_name_len(t->mrb, name, NULL);
  if (strcmp(text, "$~") == 0) {
    out->operation = code.op == OP_GETGV ? DO_GET_MATCH : DO_SET_MATCH;
  } else if (strcmp(text, "$!") == 0 && code.op == OP_GETGV) {
    out->operation = DO_GET_ERRINFO;
  } else {
    out->operation = code.op == OP_GETGV ? DO_GETGV : DO_SETGV;
    out->cell = mrb_gv_cell(t->mrb, name);
  }
}

static void translate_jump(struct translation *t, struct opcode code, struct instruction *out) {
  uint32_t target = jump_target(code);
  out->value.w = target;
  out->operation = code.op == OP_JMPIF    ? DO_JMPIF
                   : code.op == OP_JMPNOT ? DO_JMPNOT
                   : code.op == OP_JMPNIL ? DO_JMPNIL
                                          : DO_JMP;
  if (out->operation == DO_JMP &&
      (t->clauses[code.start] != t->clauses[target] || (code.op == OP_JMPUW && is_ensured(t, code.start)))) {
    out->operation = DO_LEAVE;
    out->b = t->code->errinfo_register + t->clauses[target];
    out->c = code.op == OP_JMPUW;
  }
}

/* Returns whether the opcode needs an instruction. */
static mrb_bool translate_opcode(struct translation *t, struct opcode code, struct instruction *out) {
  const mrb_irep *irep = t->irep;
  struct code *whole = t->code;
  *out = (struct instruction){
      .a = (uint16_t)code.a, .b = code.b, .c = (uint8_t)code.c, .value = constant_of(t, code)};
  if (!mrb_undef_p(out->value)) {
    out->operation = DO_LOAD;
    mrb_vm_keep_literal(t->mrb, whole, out->value);
    return TRUE;
  }
#define SAME(name)              \
  case OP_##name:               \
    out->operation = DO_##name; \
    break;
#define NAMED(op)                   \
  case OP_##op:                     \
    out->operation = DO_##op;       \
    out->name = irep->syms[code.b]; \
    break;
#define CACHED(name)                             \
  case OP_##name:                                \
    out->operation = DO_##name;                  \
    out->site = new_site(t, irep->syms[code.b]); \
    break;
  /* clang-format off */
  switch (code.op) {
    SAME(MOVE) SAME(GETUPVAR) SAME(SETUPVAR) SAME(GETIDX) SAME(SETIDX) SAME(RESCUE) SAME(BLKPUSH)
    SAME(ADD) SAME(ADDI) SAME(SUB) SAME(SUBI) SAME(MUL) SAME(DIV) SAME(EQ) SAME(LT) SAME(LE) SAME(GT) SAME(GE)
    SAME(ARYCAT) SAME(ARYPUSH) SAME(ARYSPLAT) SAME(AREF) SAME(ASET) SAME(APOST) SAME(INTERN) SAME(STRCAT)
    SAME(HASH) SAME(HASHADD) SAME(HASHCAT) SAME(SCLASS) SAME(TCLASS) SAME(BREAK)
    NAMED(GETCV) NAMED(SETCV) NAMED(SETCONST) NAMED(SETMCNST) NAMED(CLASS) NAMED(MODULE)
    CACHED(GETIV) CACHED(SETIV) CACHED(GETCONST) CACHED(GETMCNST)
        /* clang-format on */
        case OP_NOP : /* It starts an ensure's region, to tell a jump to before that from a jump within it. */
                      out->operation = DO_MOVE;
    return is_ensured(t, code.start);
    case OP_LOADSELF:
      out->operation = DO_MOVE, out->b = 0;
      break;
    case OP_GETGV:
    case OP_SETGV:
      translate_global(t, code, out);
      break;
    case OP_JMP:
    case OP_JMPIF:
    case OP_JMPNOT:
    case OP_JMPNIL:
    case OP_JMPUW:
      translate_jump(t, code, out);
      break;
    case OP_SEND:
    case OP_SENDB:
    case OP_SSEND:
    case OP_SSENDB:
    case OP_SUPER:
      translate_call(t->mrb, t, code, out);
      break;
    case OP_EXCEPT:
      out->operation = DO_EXCEPT;
      out->b = whole->errinfo_register + t->clauses[code.end];
      out->value.w = whole->errinfo_register + t->clauses[code.start];
      break;
    case OP_RAISEIF:
      out->operation = DO_RAISEIF;
      out->b = whole->errinfo_register + t->clauses[code.end];
      break;
    case OP_KEY_P:
    case OP_KARG:
      out->operation = code.op == OP_KEY_P ? DO_KEY_P : DO_MOVE;
      out->b = irep->nregs +
               keyword_index(whole->keywords, MRB_ASPEC_KEY(whole->head.body.aspec), irep->syms[code.b]);
      break;
    case OP_STOP:
      out->a = 0; /* fall through */
    case OP_RETURN:
    case OP_RETURN_BLK:
      out->operation = code.op == OP_RETURN_BLK && whole->kind == CODE_BLOCK ? DO_RETURN_BLK
                       : is_ensured(t, code.start)                           ? DO_RETURN_ENSURED
                                                                             : DO_RETURN;
      break;
    case OP_ARRAY:
      out->operation = DO_ARRAY, out->value.w = code.a;
      break;
    case OP_ARRAY2:
      out->operation = DO_ARRAY, out->value.w = code.b, out->b = code.c;
      break;
    case OP_STRING:
      out->operation = DO_STRING, out->text = irep->pool[code.b].u.str, out->b = irep->pool[code.b].tt >> 2;
      break;
    case OP_ERR:
      out->operation = DO_ERR, out->text = irep->pool[code.a].u.str, out->b = irep->pool[code.a].tt >> 2;
      break;
    case OP_RANGE_INC:
    case OP_RANGE_EXC:
      out->operation = DO_RANGE, out->c = code.op == OP_RANGE_EXC;
      break;
    case OP_BLOCK:
    case OP_LAMBDA:
      out->operation = DO_BLOCK, out->c = code.op == OP_LAMBDA, out->code = child_block(t, code.b);
      whole->holds_return |= code.op == OP_BLOCK && contains(irep->reps[code.b], OP_RETURN_BLK, TRUE);
      break;
    case OP_DEF:
      out->operation = DO_DEF, out->b = irep->syms[code.b];
      out->code = child(t, t->previous.b, CODE_METHOD, label_of(t, "", code.b, ""));
      break;
    case OP_EXEC:
      out->operation = DO_EXEC;
      out->code =
          child(t, code.b, CODE_CLASS,
                t->previous.op == OP_SCLASS
                    ? "singleton class"
                    : label_of(t, t->previous.op == OP_CLASS ? "<class:" : "<module:", t->previous.b, ">"));
      break;
    case OP_ALIAS:
      out->operation = DO_ALIAS, out->name = irep->syms[code.a], out->b = irep->syms[code.b];
      break;
    case OP_UNDEF:
      out->operation = DO_UNDEFINE, out->name = irep->syms[code.a];
      break;
    default:
      return FALSE;
  }
  return TRUE;
}

/* A rescue clause ends where the protected code jumps to when it succeeds, an ensure clause at its RAISEIF.
 */
static void find_clauses(struct translation *t) {
  const struct mrb_irep_catch_handler *handlers = mrb_irep_catch_handler_table(t->irep);
  for (uint32_t i = 0; i < t->irep->clen; i++) {
    struct opcode except = decode(t->irep, bin_to_uint32(handlers[i].target)), last = except;
    uint32_t end;
    if (handlers[i].type == MRB_CATCH_ENSURE) {
      while (last.op != OP_STOP && (last.op != OP_RAISEIF || last.a != except.a))
        last = decode(t->irep, last.end);
      end = last.end;
    } else {
      last = decode(t->irep, bin_to_uint32(handlers[i].end));
      end = last.op == OP_JMP ? jump_target(last) : 0;
    }
    for (uint32_t offset = except.end; offset < end; offset++) t->clauses[offset] = i + 1;
  }
}

static const struct instruction *instruction_at(const struct translation *t, uint32_t offset) {
  return t->instructions + t->positions[offset];
}

static void link_jumps(struct translation *t) {
  struct code *code = t->code;
  for (struct instruction *jump = t->instructions; jump < t->next; jump++) {
    if (jump->operation >= DO_JMP && jump->operation <= DO_LEAVE)
      jump->target = instruction_at(t, (uint32_t)jump->value.w);
  }
  const struct mrb_irep_catch_handler *handlers = mrb_irep_catch_handler_table(t->irep);
  for (int i = 0; i < t->irep->clen; i++) {
    code->handlers[i] = (struct handler){instruction_at(t, bin_to_uint32(handlers[i].begin)),
                                         instruction_at(t, bin_to_uint32(handlers[i].end)),
                                         instruction_at(t, bin_to_uint32(handlers[i].target)),
                                         handlers[i].type == MRB_CATCH_ENSURE};
  }
}

void mrb_vm_translate(mrb_state *mrb, struct code *code) {
  const mrb_irep *irep = code->head.irep;
  size_t count = 1, site_count = 0;
  EACH_OPCODE(each, irep) {
    count++;
    site_count +=
        (each.op >= OP_GETIV && each.op <= OP_GETMCNST) || (each.op >= OP_SSEND && each.op <= OP_SUPER);
  }
  code->errinfo_register =
      irep->nregs + MRB_ASPEC_KEY(code->head.body.aspec) + MRB_ASPEC_KDICT(code->head.body.aspec);
  code->variable_count = MRB_ENV_REGISTERS + code->errinfo_register + (irep->clen ? irep->clen + 1u : 0);

  /* The tables are collected memory, in case this raises. */
  int arena = mrb_gc_arena_save(mrb);
  size_t table_size = (irep->ilen + 1u) * sizeof(uint32_t);
  struct translation t = {mrb, code, irep, .positions = mrb_alloca(mrb, table_size),
                          .clauses = memset(mrb_alloca(mrb, table_size), 0, table_size)};
  mrb_free(mrb, code->storage);
  code->storage = NULL;
  t.next = t.instructions = code->storage =
      mrb_calloc(mrb, 1,
                 count * (sizeof(struct instruction) + sizeof(uint32_t)) + site_count * sizeof(struct site) +
                     irep->clen * sizeof(struct handler));
  t.next_site = (struct site *)(t.instructions + count);
  code->handlers = (struct handler *)(t.next_site + site_count);
  code->offsets = (uint32_t *)(code->handlers + irep->clen);
  find_clauses(&t);
  int scratch = mrb_gc_arena_save(mrb);
  for (struct opcode each = decode(irep, 0);; each = decode(irep, each.end)) {
    struct instruction instruction;
    mrb_bool needed = translate_opcode(&t, each, &instruction);
    t.positions[each.start] = (uint32_t)(t.next - t.instructions);
    if (needed) {
      code->offsets[t.next - t.instructions] = each.start;
      *t.next++ = instruction;
    }
    t.previous = each;
    mrb_gc_arena_restore(mrb, scratch);
    if (each.start >= irep->ilen) break;
  }
  link_jumps(&t);
  code->guarded = irep->clen || code->holds_return;
  code->instructions = t.instructions;
  mrb_gc_arena_restore(mrb, arena);
}

/* The stock API for running bytecode */

struct RProc *mrb_proc_new(mrb_state *mrb, const mrb_irep *irep) {
  struct RProc *proc = MRB_OBJ_ALLOC(mrb, MRB_TT_PROC, mrb->proc_class);
  proc->flags = MRB_PROC_CFUNC_FL | MRB_PROC_IREP | MRB_PROC_CONTEXT;
  proc->self = mrb_top_self(mrb);
  if (irep) mrb_irep_incref(mrb, (mrb_irep *)irep);
  proc->body.irep = irep;
  mrb->vm->run_irep = mrb_top_run;
  return proc;
}

MRB_API void mrb_vm_ci_env_clear(mrb_state *mrb, mrb_callinfo *info) { mrb->vm->top_env = NULL; }

struct top_level {
  mrb_state *mrb;
  const struct RProc *loaded;
  mrb_value self;
  mrb_int keep;
};

static mrb_bool is_under_ruby(const mrb_state *mrb) {
  const mrb_frame *frame = mrb->frame;
  while (frame && frame->site->kind == MRB_SITE_CFUNC) frame = frame->up;
  return frame != NULL;
}

static mrb_value run_top_level(void *data) {
  const struct top_level *top = data;
  mrb_state *mrb = top->mrb;
  const struct code *code =
      load(mrb, top->loaded->body.irep, CODE_TOP, is_under_ruby(mrb) ? "<top (required)>" : "<main>");
  struct RClass *definee = top->loaded->definee;
  struct RProc *proc;
  if (definee && definee != mrb->object_class) {
    proc = mrb_vm_new_cref(mrb, &code->head.body, definee, NULL);
  } else {
    proc = mrb_vm_new_context(mrb, &code->head.body, mrb->object_class);
    proc->flags |= MRB_PRIVATE;
  }
  proc->self = top->self;
  const struct REnv *kept = mrb->vm->top_env;
  mrb_int count = kept && top->keep > 1 ? (mrb_int)kept->aux - MRB_ENV_REGISTERS - 1 : 0;
  if (count > 0 && count >= top->keep) count = top->keep - 1;
  return mrb_vm_run_body(mrb, proc, top->self, count, count ? kept->vars + MRB_ENV_REGISTERS + 1 : NULL);
}

MRB_API mrb_value mrb_top_run(mrb_state *mrb, const struct RProc *proc, mrb_value self, mrb_int keep) {
  if (!(proc->flags & MRB_PROC_IREP)) return mrb_yield_argv(mrb, mrb_obj_value((void *)proc), 0, NULL);
  int arena = mrb_gc_arena_save(mrb);
  mrb->exc = NULL;
  mrb_value result = mrb_vm_enter(mrb, run_top_level, &(struct top_level){mrb, proc, self, keep});
  mrb_gc_arena_restore(mrb, arena);
  mrb_gc_protect(mrb, result);
  return result;
}
