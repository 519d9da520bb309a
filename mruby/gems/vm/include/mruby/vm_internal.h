/* What the files of the vm and eval gems share. */
#ifndef MRUBY_VM_INTERNAL_H
#define MRUBY_VM_INTERNAL_H

#include <string.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/heap.h>
#include <mruby/ivar.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/variable.h>
#include <mruby/vm.h>
#include <mruby/vm_direct.h>
#include <mruby/internal.h>
#include <mruby/presym.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define NIL mrb_nil_value()
#define UNDEF mrb_undef_value()

/* The state */

#define METHOD_CACHE_SIZE 1024
#define KEYWORD_CACHE_SIZE 32
#define KEYWORDS_MAX 31
#define NAME_CACHE_BITS 8

enum missing_reason { MISSING_METHOD, MISSING_NAME, MISSING_PRIVATE, MISSING_PROTECTED, MISSING_SUPER };

struct mrb_vm {
  mrb_callinfo base_frame;
  struct mrb_fiber *root_fiber;
  struct mrb_stacks *stacks;
  struct RClass *basic_object_class, *unbound_method_class, *fiber_class;
  iv_tbl *symbol_procs;
  struct REnv *top_env; /* the locals that a host's next mrb_top_run may keep */
  /* mrb_top_run, once bytecode has been loaded; a program that loads none does not link it. */
  mrb_value (*run_irep)(mrb_state *, const struct RProc *, mrb_value self, mrb_int keep);
  /* Set by the eval gem: instance_eval, or with a definee class_eval, of the running method's arguments. */
  mrb_value (*evaluate_string)(mrb_state *, mrb_value self, struct RClass *definee);
  /* Raises. Setting stack_limit to INTERRUPTING_LIMIT, as a signal handler may, has the next call run it. */
  void (*interrupt)(mrb_state *);
  enum missing_reason missing_reason;
  mrb_bool opened; /* mrb_open has returned */
  struct cached_keywords {
    const mrb_body *body;
    mrb_sym names[KEYWORDS_MAX];
  } keywords[KEYWORD_CACHE_SIZE];
  struct cached_method {
    struct RClass *c;
    uint64_t serial;
    mrb_target target;
  } methods[METHOD_CACHE_SIZE];
  mrb_short_name names_by_symbol[1 << NAME_CACHE_BITS], names_by_text[1 << NAME_CACHE_BITS];
};

/* Methods written in C */

#define ARGS mrb_vm_args(mrb)
#define ARGC (ARGS->argc)
#define ARG(i) (ARGS->argv[i])
#define ARG_OR(i, otherwise) ((i) < ARGC ? ARG(i) : (otherwise))
#define BLOCK (ARGS->block)

/* An arity of 0 or more is checked before the function is called. */
#define VARIADIC (-1)
void mrb_vm_define_builtin(mrb_state *, struct RClass *, mrb_sym, mrb_func_t, int arity, enum mrb_visibility);
#define PUBLIC(c, name, func, arity) mrb_vm_define_builtin(mrb, c, name, func, arity, MRB_PUBLIC)
#define PRIVATE(c, name, func, arity) mrb_vm_define_builtin(mrb, c, name, func, arity, MRB_PRIVATE)
#define SINGLETON(c, name, func, arity) \
  PUBLIC(mrb_singleton_class_ptr(mrb, mrb_obj_value(c)), name, func, arity)
#define GLOBAL_FUNCTION(name, func, arity) \
  (PRIVATE(mrb->kernel_module, name, func, arity), SINGLETON(mrb->kernel_module, name, func, arity))

/* `max` may be VARIADIC. */
static inline void check_argc(mrb_state *mrb, int min, int max) {
  if (ARGC < min || (max != VARIADIC && ARGC > max)) mrb_argnum_error(mrb, ARGC, min, max);
}

static inline mrb_value call_method(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc,
                                    const mrb_value *argv) {
  return mrb_vm_send(mrb, UNDEF, self, name, argc, argv, FALSE, NIL);
}

static inline mrb_bool identical(mrb_value a, mrb_value b) { return a.w == b.w; }
static inline mrb_value object_or_nil(const void *object) { return (mrb_value){(uintptr_t)object}; }

static inline mrb_bool mrb_vm_is_number(mrb_value value) {
  enum mrb_vtype type = mrb_type(value);
  return type == MRB_TT_INTEGER || type == MRB_TT_BIGINT || type == MRB_TT_FLOAT || type == MRB_TT_RATIONAL ||
         type == MRB_TT_COMPLEX;
}

/* An aligned address, as a value that the collector passes over. */
static inline mrb_value hide_address(const void *address) { return (mrb_value){(uintptr_t)address | 1}; }
static inline void *hidden_address(mrb_value value) { return (void *)(value.w & ~(uintptr_t)1); }

mrb_value mrb_vm_return_nil(mrb_state *, mrb_value self);
mrb_value mrb_vm_return_false(mrb_state *, mrb_value self);
mrb_value mrb_vm_return_self(mrb_state *, mrb_value self);

/* Classes. A class's methods stay in its own table; an ICLASS only stands for its `c` in a chain. */

static inline mrb_bool is_module(mrb_value value) {
  return mrb_class_p(value) || mrb_module_p(value) || mrb_sclass_p(value);
}

/* What a link of an ancestor chain stands for; NULL for a class that comes later, behind what it prepends. */
static inline struct RClass *ancestor_at(struct RClass *link) {
  return link->tt == MRB_TT_ICLASS ? link->c : link->flags & MRB_FL_CLASS_IS_PREPENDED ? NULL : link;
}

#define EACH_ANCESTOR(ancestor, c)                                         \
  for (struct RClass *link_ = (c), *ancestor; link_; link_ = link_->super) \
    if ((ancestor = ancestor_at(link_)) != NULL)

ALWAYS_INLINE struct RClass *class_of(mrb_state *mrb, mrb_value value) {
  if (mrb_fixnum_p(value)) return mrb->integer_class;
  return mrb_immediate_p(value) ? mrb_class(mrb, value) : mrb_basic_ptr(value)->c;
}

/* The link of c's chain that stands for `ancestor`, or NULL. */
struct RClass *mrb_vm_find_ancestor(struct RClass *c, struct RClass *ancestor);
struct RClass *mrb_vm_superclass(struct RClass *);
struct RClass *mrb_vm_own_singleton(mrb_value object); /* or NULL */
struct RClass *mrb_vm_as_module(mrb_state *, mrb_value);
struct RClass *mrb_vm_subclass(mrb_state *, mrb_value superclass);
mrb_value mrb_vm_allocate(mrb_state *, mrb_value klass);
typedef mrb_bool module_test(struct RClass *candidate, struct RClass *other);
mrb_value mrb_vm_modules_where(mrb_state *, module_test *, struct RClass *);
void mrb_vm_copy_module(mrb_state *, struct RClass *copy, struct RClass *original);
mrb_value mrb_vm_module_name(mrb_state *, mrb_value module);
void mrb_vm_check_modifiable(mrb_state *, struct RClass *);
void mrb_vm_run_hook(mrb_state *, mrb_value receiver, mrb_sym hook, mrb_value argument);
void mrb_vm_boot_classes(mrb_state *);
static inline const char *module_kind(struct RClass *c) {
  return c->tt == MRB_TT_MODULE ? "module" : "class";
}

/* Method tables */

#define TARGET_INHERITED (MRB_TARGET_OTHER + 1) /* in a table only: a change of visibility */

typedef struct mt_tbl {
  mrb_target *entries; /* in order of definition; name 0 where one was removed */
  uint32_t used, capacity;
} mt_tbl;

#define EACH_METHOD(entry, c)                                            \
  for (uint32_t index_ = 0; (c)->mt && index_ < (c)->mt->used; index_++) \
    for (const mrb_target *entry = &(c)->mt->entries[index_]; entry && entry->name; entry = NULL)

static inline mrb_bool has_proc(const mrb_target *target) {
  return target->kind == MRB_TARGET_BODY || target->kind == MRB_TARGET_OTHER;
}

const mrb_target *mrb_vm_own_method(struct RClass *, mrb_sym);
void mrb_vm_resolve(struct RClass *chain, mrb_sym, mrb_target *out);

ALWAYS_INLINE const mrb_target *cached_method(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  struct cached_method *cached =
      &mrb->vm->methods[((uintptr_t)c / 16 ^ name ^ name >> 11) % METHOD_CACHE_SIZE];
  if (UNLIKELY(cached->c != c || cached->target.name != name || cached->serial != mrb->method_serial)) {
    mrb_vm_resolve(c, name, &cached->target);
    cached->c = c;
    cached->serial = mrb->method_serial;
  }
  return &cached->target;
}

/* Raises NameError if there is none. */
mrb_target mrb_vm_instance_method(mrb_state *, struct RClass *, mrb_sym);
/* Neither of these two calls method_added. The second gives the method `c` as its owner, for `super`. */
void mrb_vm_store_method(mrb_state *, struct RClass *, mrb_sym, mrb_target);
void mrb_vm_adopt_method(mrb_state *, struct RClass *c, mrb_sym, mrb_target);
/* Stores it with the visibility in force where `running` runs, which may be NULL, and calls the hooks. */
void mrb_vm_add_method(mrb_state *, struct RClass *, mrb_sym, mrb_target, struct RProc *running);
void mrb_vm_make_module_function(mrb_state *, struct RClass *, mrb_sym);
void mrb_vm_undefine(mrb_state *, struct RClass *, mrb_sym);
void mrb_vm_method_changed(mrb_state *, struct RClass *, mrb_sym);

/* Procs and environments */

#define MRB_PROC_VISIBILITY 3 /* of a context's next `def`: an mrb_visibility, or: */
#define MODULE_FUNCTION 3
#define MRB_PROC_CONSTANTS_ONLY 16 /* a lexical scope that class variables are not looked up in */
#define MRB_ENV_UNBARRIERED 4      /* its frame writes it directly, until it ends */
#define MRB_BODY_INTERPRETED 256

/* How the interpreter's bodies start. */
struct instruction;
typedef struct interpreted_body {
  mrb_body body;
  mrb_site site;
  struct RBasic *unit; /* keeps it alive */
  const mrb_irep *irep;
  /* The file lasts only until the next Symbol's name is read. `pc` may be NULL. */
  void (*locate)(mrb_state *, const struct interpreted_body *, const struct instruction *pc, mrb_site *out);
} interpreted_body;

/* What INTERPRETED frames are. */
typedef struct {
  mrb_scoped_frame scope;
  const struct instruction *pc;
} interpreted_frame;

static inline const interpreted_body *body_of_site(const mrb_site *site) {
  return (const interpreted_body *)((const char *)site - offsetof(interpreted_body, site));
}

static inline mrb_bool has_body(const struct RProc *proc) { return !(proc->flags & MRB_PROC_CFUNC_FL); }

static inline struct REnv *root_env(struct REnv *env) {
  while (env->up) env = env->up;
  return env;
}

/* A context that has been promoted lives on in its copy. */
static inline struct RProc *live_context(struct RProc *running) {
  struct RProc *context = mrb_vm_context(running);
  return context->promoted ? context->promoted : context;
}

struct REnv *mrb_vm_new_env(mrb_state *, size_t count);
struct REnv *mrb_vm_promote_env(mrb_state *, struct REnv *);
struct RProc *mrb_vm_copy_proc(mrb_state *, struct RProc *); /* to the heap, as a context of its own */
struct RProc *mrb_vm_new_context(mrb_state *, const mrb_body *, struct RClass *definee);
struct RProc *mrb_vm_new_cref(mrb_state *, const mrb_body *, struct RClass *, struct RProc *outer_cref);
/* instance_exec if `definee` is NULL, else class_exec. */
mrb_value mrb_vm_call_under(mrb_state *, mrb_value block, mrb_value self, struct RClass *definee,
                            mrb_int argc, const mrb_value *argv, mrb_bool keywords);
mrb_value mrb_vm_run_body(mrb_state *, struct RProc *, mrb_value self, mrb_int argc, const mrb_value *argv);
/* The Ruby code that called the running C method, if its frame is scoped. */
const mrb_scoped_frame *mrb_vm_caller_scope(mrb_state *);
void mrb_vm_bind_keywords(mrb_state *, const mrb_call *, const mrb_body *, const mrb_sym *names,
                          mrb_value *out);
mrb_sym mrb_vm_intern_cstr(mrb_state *, const char *); /* mrb_intern_cstr, through a cache */
/* Interns the names in a string of mrb_body, giving 0 for those that are empty or missing. */
void mrb_vm_intern_names(mrb_state *, const char *names, mrb_sym *out, size_t count);
/* Makes a top level run as a block. What keeps the result alive is left in the arena. */
const mrb_body *mrb_vm_load_block(mrb_state *, const mrb_irep *, const char *label);
mrb_value mrb_vm_local_variables(mrb_state *, const struct REnv *);

mrb_value mrb_vm_proc_call(mrb_state *, mrb_value self);
mrb_value mrb_vm_block_given(mrb_state *, mrb_value self);
mrb_value mrb_vm_symbol_proc(mrb_state *, mrb_value symbol);
mrb_value mrb_vm_symbol_proc_call(mrb_state *, mrb_value self);
mrb_value mrb_vm_method_proc_call(mrb_state *, mrb_value method);
void mrb_vm_define_composition(mrb_state *, struct RClass *);
mrb_int mrb_vm_target_arity(const mrb_target *);
mrb_value mrb_vm_target_parameters(mrb_state *, const mrb_target *);
mrb_value mrb_vm_source_location(mrb_state *, const struct RProc *);
mrb_value mrb_vm_location_suffix(mrb_state *, const struct RProc *); /* " file:line", or "" */
mrb_value mrb_vm_address(mrb_state *, mrb_value object);
mrb_value mrb_vm_describe(mrb_state *, mrb_value receiver); /* "an instance of Foo" */
mrb_value mrb_vm_needs_eval(mrb_state *, mrb_value self);
mrb_noreturn void mrb_vm_eval_missing(mrb_state *);

/* Unwinding */

enum tag_kind { TAG_BREAK, TAG_RETURN, TAG_CATCH, TAG_RECURSION };

/* Linked on the native stack from mrb->tags. */
struct mrb_tag {
  struct mrb_tag *up;
  enum tag_kind kind;
  mrb_sym name;
  mrb_value key, other;
};

mrb_noreturn void mrb_vm_throw(mrb_state *); /* mrb->exc */
mrb_value mrb_vm_new_break(mrb_state *, uint16_t flags, const void *target, mrb_value);
mrb_noreturn void mrb_vm_local_jump_error(mrb_state *, const char *message, mrb_sym reason, mrb_value);
mrb_noreturn void mrb_vm_name_error(mrb_state *, mrb_value receiver, mrb_sym, const char *format, ...);
mrb_value mrb_vm_exception_from(mrb_state *, mrb_int argc, const mrb_value *argv, mrb_bool keywords);

#define EXCEPTION_RAISED 1
#define EXCEPTION_PACKED 2 /* its backtrace is as mrb_vm_capture_backtrace made it */
mrb_value mrb_vm_capture_backtrace(mrb_state *);
mrb_value mrb_vm_caller_location(mrb_state *); /* [file, line], or nil */
mrb_value mrb_vm_backtrace_locations(mrb_state *, mrb_value packed);
mrb_value mrb_vm_backtrace_lines(mrb_state *, mrb_value packed);

/* Native stacks */

/* Also true in the host, whose stack Ruby does not run on. */
#define OUT_OF_STACK(mrb) UNLIKELY((char *)__builtin_frame_address(0) < (mrb)->stack_limit)
#define HOST_STACK_LIMIT ((char *)UINTPTR_MAX)
#define INTERRUPTING_LIMIT (HOST_STACK_LIMIT - 1)
void mrb_vm_end_interruption(mrb_state *);
static inline mrb_bool in_host(const mrb_state *mrb) { return mrb->stack_limit == HOST_STACK_LIMIT; }

/* Runs body on the state's own stack. With no mrb->jmp to go to, an exception is left in mrb->exc. */
mrb_value mrb_vm_enter(mrb_state *, mrb_value (*body)(void *), void *data);

mrb_value mrb_vm_running_fiber(mrb_state *); /* nil if the root has no object yet */
void mrb_vm_open_fibers(mrb_state *);
void mrb_vm_close_fibers(mrb_state *);
void mrb_vm_mark_fibers(mrb_state *);
void mrb_vm_mark_fiber(mrb_state *, struct mrb_fiber *);
void mrb_vm_free_fiber(mrb_state *, struct mrb_fiber *);

void mrb_vm_init_backtrace(mrb_state *);
void mrb_vm_init_calls(mrb_state *);
void mrb_vm_init_catch(mrb_state *);
void mrb_vm_init_class_variables(mrb_state *);
void mrb_vm_init_constants(mrb_state *);
void mrb_vm_init_conversions(mrb_state *);
void mrb_vm_init_copying(mrb_state *);
void mrb_vm_init_fiber(mrb_state *);
void mrb_vm_init_method(mrb_state *);
void mrb_vm_init_reflection(mrb_state *);

#endif
