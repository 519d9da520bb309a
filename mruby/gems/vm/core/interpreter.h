/* The interpreter's form of an irep: fixed-size instructions with their operands resolved. */
#ifndef MRUBY_VM_INTERPRETER_H
#define MRUBY_VM_INTERPRETER_H

#include <mruby/vm_internal.h>
#include <mruby/irep.h>

/* Each does what the opcode of that name does, except:
 *   LOAD            loads any constant value
 *   LOAD_AND_SKIP   loads a literal that SEND_ONCE has made
 *   LEAVE           jumps out of a protected region or a rescue clause
 *   SEND            has plain arguments only; SEND_GENERAL has any
 *   RETURN_ENSURED  returns through ensure clauses */
/* clang-format off */
#define INSTRUCTIONS(X) \
  X(MOVE) X(LOAD) X(LOAD_AND_SKIP) X(GETGV) X(SETGV) X(GET_MATCH) X(SET_MATCH) X(GET_ERRINFO) \
  X(GETIV) X(SETIV) X(GETCV) X(SETCV) X(GETCONST) X(SETCONST) X(GETMCNST) X(SETMCNST) \
  X(GETUPVAR) X(SETUPVAR) X(GETIDX) X(SETIDX) X(JMP) X(JMPIF) X(JMPNOT) X(JMPNIL) X(LEAVE) \
  X(EXCEPT) X(RESCUE) X(RAISEIF) X(SEND) X(SEND_GENERAL) X(SEND_ONCE) X(YIELD) X(KEY_P) \
  X(RETURN) X(RETURN_ENSURED) X(RETURN_BLK) X(BREAK) X(BLKPUSH) \
  X(ADD) X(ADDI) X(SUB) X(SUBI) X(MUL) X(DIV) X(EQ) X(LT) X(LE) X(GT) X(GE) \
  X(ARRAY) X(ARYCAT) X(ARYPUSH) X(ARYSPLAT) X(AREF) X(ASET) X(APOST) X(INTERN) X(STRING) X(STRCAT) \
  X(HASH) X(HASHADD) X(HASHCAT) X(BLOCK) X(RANGE) X(CLASS) X(MODULE) X(EXEC) X(DEF) X(ALIAS) X(UNDEFINE) \
  X(SCLASS) X(TCLASS) X(ERR)
/* clang-format on */

#undef BLOCK
enum operation {
#define X(name) DO_##name,
  INSTRUCTIONS(X)
#undef X
};

/* mrb_call's count of arguments, or of keywords, when they are in one Array or Hash. */
#define PACKED 15

/* `b` of a call */
enum { CALL_SELF = 1, CALL_BLOCK = 2, CALL_SUPER = 4, CALL_YIELD = 8, CALL_IMPLICIT = 16 };

enum site_mode { MODE_OTHER, MODE_BODY, MODE_CFUNC, MODE_SLOT, MODE_PROC_CALL, MODE_BLOCK_GIVEN };

/* What an instruction has learnt, good while `key` and the state's serial number are the same. */
struct site {
  const void *key;
  uint64_t serial;
  mrb_sym name;
  uint16_t slot;
  uint8_t mode;
  union {
    mrb_target target;
    mrb_value constant;
  };
  struct code *block; /* the call's literal block */
};

struct instruction {
  uint8_t operation, c;
  uint16_t a;
  uint32_t b;
  union {
    mrb_value value;
    mrb_value *cell;
    const char *text;
    struct site *site;
    struct code *code;
    const struct instruction *target;
    mrb_sym name;
  };
};

struct handler {
  const struct instruction *begin, *end, *target;
  mrb_bool ensure;
};

enum code_kind { CODE_TOP, CODE_CLASS, CODE_METHOD, CODE_BLOCK };

/* After the irep's own registers come one for each keyword parameter and one for the rest of them, then the
 * value of `$!` on entry and in each handler. */
struct code {
  interpreted_body head;
  struct instruction *instructions; /* NULL until it first runs */
  uint32_t *offsets;                /* of each instruction in the bytecode */
  void *storage;                    /* holds the instructions, their sites, the handlers and the offsets */
  struct handler *handlers;
  mrb_sym *keywords;
  struct code *next; /* in its unit */
  const char *base_label;
  uint32_t variable_count, errinfo_register;
  int32_t plain_argc; /* the number of parameters if all are required, or -1 */
  uint8_t kind, depth;
  mrb_bool breaks, holds_return;
  mrb_bool guarded; /* it has handlers, or a block that returns */
  mrb_site definition;
};

mrb_value mrb_vm_interpret(mrb_state *, const mrb_call *);
void mrb_vm_translate(mrb_state *, struct code *);
void mrb_vm_keep_literal(mrb_state *, const struct code *, mrb_value);

#endif
