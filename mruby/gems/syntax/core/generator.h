/* The code generator: from the parser's tree to RITE 0300 bytecode.
 *
 * It folds nothing and assumes nothing about methods, so the interpreter shows what a program means.
 * Temporaries form a stack above the locals. Generating a node with `keep` pushes its value.
 * The comments in the parser give each node's shape. */
#ifndef RULES_MRUBY_GENERATOR_H
#define RULES_MRUBY_GENERATOR_H

#include <setjmp.h>
#include <string.h>

#include <mruby.h>
#include <mruby/compile.h>
#include <mruby/irep.h>
#include <mruby/opcode.h>
#include <mruby/presym.h>
#include <mruby/syntax.h>

#include "node.h"

typedef mrb_ast_node node;
typedef struct mrb_parser_state parser;

static inline int number_of(const node *n) { return (int)(intptr_t)n; }
static inline mrb_sym symbol_of(const node *n) { return (mrb_sym)(intptr_t)n; }
static inline enum node_type type_of(const node *n) {
  return n ? (enum node_type)number_of(n->car) : NODE_NIL;
}

static inline const node *nth(const node *list, int index) {
  while (list && index--) list = list->cdr;
  return list ? list->car : NULL;
}

static inline int length_of(const node *list) {
  int length = 0;
  for (; list; list = list->cdr) length++;
  return length;
}

/* Looks through parentheses. */
static inline const node *unwrapped(const node *n) {
  while (type_of(n) == NODE_BEGIN && n->cdr && !n->cdr->cdr) n = n->cdr->car;
  return n;
}

/* A call that is written as a variable would be. */
static inline mrb_bool bare_name_p(const node *n) { return type_of(n) == NODE_FCALL && n->marked; }

#define SYM(name) MRB_SYM_2(s->mrb, name)
#define SYM_Q(name) MRB_SYM_Q_2(s->mrb, name)
#define OPSYM(name) MRB_OPSYM_2(s->mrb, name)

/* In place of a count of arguments or keywords: they are in one Array or Hash. */
enum { PACKED = 15 };

/* A growing array in the parser's pool. */
typedef struct {
  void *items;
  uint32_t count, capacity;
} vector;

/* A vector without repeats. */
typedef struct {
  vector entries;
  uint32_t *slots, slot_count; /* An entry's index plus one, by hash. */
} table;

/* Starts as all zeros. */
typedef struct label {
  mrb_bool bound, open;
  /* Bound: where it is, and the nearest way to it. */
  uint32_t address, relay;
  /* Not yet: the first and last of the operands that wait for it, for plain jumps and for JMPUW. */
  struct waiting {
    uint32_t first, last;
  } plain, unwinding;
  struct label *next_open;
} label;

/* Where a break, next, redo or retry goes. */
typedef struct {
  label *label;
  int ensure_depth;
} destination;

typedef struct {
  destination exit, next, redo;
  int result; /* The register for the value of a break, or 0. */
} loop;

typedef enum { SCOPE_TOP, SCOPE_CLASS, SCOPE_METHOD, SCOPE_BLOCK, SCOPE_FOR } scope_kind;

typedef struct generator {
  jmp_buf failure;
  struct scope *innermost;
  int depth;
} generator;

typedef struct scope {
  mrb_state *mrb;
  parser *parser;
  generator *generator;
  struct scope *parent;
  scope_kind kind;
  const node *at; /* The node being generated, for its position. */

  const node *parameters;
  vector locals; /* mrb_sym; the first is register 1. */
  mrb_bool takes_it;
  int top, register_count;

  loop *loop;
  destination retry, block_start;
  int ensure_depth;

  vector code, lines, files, handlers, children;
  table symbols, literals;
  label *open_labels;
  uint32_t last_relay;
} scope;

/* scope.c */
mrb_noreturn void cg_fail(scope *, const char *message);
void *cg_allocate(scope *, size_t size);
/* Returns room for `count` more items. */
void *cg_extend(scope *, vector *, size_t item_size, size_t count);
scope *cg_open_scope(scope *parent, scope_kind, const node *locals);
void cg_add_local(scope *, mrb_sym);
/* Returns the index of the new child of the parent. */
int cg_close_scope(scope *);
/* The method, class body or top level that a block is in. */
scope *cg_home(scope *, int *levels);
int cg_symbol(scope *, mrb_sym);
int cg_literal(scope *, mrb_pool_value, size_t size);
int cg_push(scope *);

/* assembler.c */
void cg_op3(scope *, enum mrb_insn, int a, int b, int c);
static inline void cg_op2(scope *s, enum mrb_insn op, int a, int b) { cg_op3(s, op, a, b, 0); }
static inline void cg_op1(scope *s, enum mrb_insn op, int a) { cg_op3(s, op, a, 0, 0); }
static inline void cg_op0(scope *s, enum mrb_insn op) { cg_op3(s, op, 0, 0, 0); }
static inline void cg_named(scope *s, enum mrb_insn op, int a, mrb_sym name) {
  cg_op2(s, op, a, cg_symbol(s, name));
}
void cg_move(scope *, int to, int from);
/* Sends to the arguments above `base`, pops them, and leaves the result in `base`. */
void cg_send(scope *, enum mrb_insn, int base, mrb_sym name, int counts);
/* Says that the send which follows is implicit, as mrb_site has it. */
static inline void cg_mark_implicit(scope *s) { cg_op0(s, OP_NOP); }
/* `condition` is ignored by JMP and JMPUW. */
void cg_jump(scope *, enum mrb_insn, int condition, label *);
void cg_bind(scope *, label *);
/* Binds a label that later code may jump back to, until cg_release. */
void cg_bind_loop(scope *, label *);
void cg_release(scope *, label *);
/* Keeps far jumps in reach. Call it often. */
void cg_relay_jumps(scope *);
int cg_begin_handler(scope *, enum mrb_catch_type);
void cg_end_handler(scope *, int handler);
void cg_start_handler_code(scope *, int handler);

/* expressions.c */
/* These go around each step of a recursion over the tree. */
void cg_descend(scope *);
static inline void cg_ascend(scope *s) { s->generator->depth--; }
void cg_node(scope *, const node *, mrb_bool keep);
/* Pushes the value, and returns its register. */
int cg_value(scope *, const node *);
/* A register that holds the value until more code is generated: a local's own, or the next free one. */
int cg_operand(scope *, const node *);
void cg_into(scope *, const node *, int reg);
void cg_load_local(scope *, int to, mrb_sym name);
void cg_store_local(scope *, mrb_sym name, int from);
/* Loads a register of the scope `levels` out. */
void cg_load_outer(scope *, int to, int reg, int levels);
int cg_local_register(const scope *, mrb_sym name);
mrb_sym cg_global_name(scope *, mrb_sym written);
/* Pushes $~.method(argument), or nil. The argument may be NULL. */
void cg_read_match(scope *, mrb_sym method, const node *argument);
/* How many scopes out the block is whose parameter this `it` is, or -1. */
int cg_it_level(const scope *, const node *);

/* literals.c */
void cg_integer(scope *, int reg, mrb_int);
/* Whether the node is an integer literal that fits mrb_int. */
mrb_bool cg_small_integer(const node *, mrb_int *value);
void cg_number(scope *, const node *);
void cg_bytes(scope *, const char *bytes, size_t size);
void cg_string(scope *, const node *, mrb_bool frozen);
/* As cg_value, where nothing can keep or change a string literal. */
int cg_shared_value(scope *, const node *);
void cg_command(scope *, const node *);
void cg_regexp(scope *, const node *);
int cg_regexp_flags(const node *);
void cg_check_regexp(scope *, const node *);
void cg_array(scope *, const node *items);
void cg_hash(scope *, const node *pairs);
void cg_words(scope *, const node *);

/* calls.c */
/* Pushes positional arguments, packed if there are more than `limit`. Returns their count or PACKED. */
int cg_positional(scope *, const node *items, int limit);
/* Pushes the receiver of a call, or only its place if that is self. Returns whether it is. */
mrb_bool cg_receiver(scope *, const node *call);
/* The rest of a call whose receiver is on top. */
void cg_finish_call(scope *, const node *call, mrb_bool to_self);
void cg_call(scope *, const node *);
/* Applies the operator in place, if it is + or - of a small literal. */
mrb_bool cg_add_immediate(scope *, int reg, mrb_sym name, const node *operand);
/* Applies a binary operator to the value on top and `operand`. */
void cg_operator(scope *, mrb_sym name, const node *operand);
void cg_yield(scope *, const node *);
void cg_super(scope *, const node *);

/* assignments.c: these push their value if `keep`. */
void cg_assign(scope *, const node *, mrb_bool keep);
void cg_assign_operator(scope *, const node *, mrb_bool keep);
void cg_assign_multiple(scope *, const node *, mrb_bool keep);
void cg_assign_from(scope *, const node *target, int from);

/* control.c: these push their value if `keep`. */
void cg_if(scope *, const node *, mrb_bool keep);
void cg_logical(scope *, const node *, mrb_bool keep);
void cg_case(scope *, const node *, mrb_bool keep);
void cg_while(scope *, const node *, mrb_bool keep);
void cg_rescue(scope *, const node *, mrb_bool keep);
void cg_ensure(scope *, const node *, mrb_bool keep);
void cg_leave(scope *, const node *);

/* definitions.c */
void cg_block(scope *, const node *);
void cg_def(scope *, const node *);
void cg_class(scope *, const node *);
void cg_for(scope *, const node *);
void cg_end_block(scope *, const node *);
/* Generates the code of a scope, and closes it. */
int cg_body(scope *, const node *body);

/* The parts of a parameter list. */
typedef struct {
  const node *required, *optional, *post, *keywords;
  mrb_bool rest, keyword_rest, block;
  mrb_sym keyword_rest_name;
  int positional_count, block_register;
} signature;
signature cg_signature(const node *parameters);

/* defined.c */
void cg_defined(scope *, const node *);
/* Jumps unless the constant or class variable exists. `holder` has the scope of an A::B or ::B. */
void cg_unless_exists(scope *, const node *variable, int holder, label *missing);

#endif
