/* A scope is a Proc, of which only the environment, self and context matter. Code is compiled as a block
 * inside it, so every environment in its chain must be a full one. */
#include <mruby/vm_internal.h>
#include <mruby/compile.h>
#include <mruby/data.h>

static void check_full(mrb_state *mrb, const struct REnv *env) {
  for (; env; env = env->up) {
    if (!(env->flags & MRB_ENV_FULL))
      mrb_raise(mrb, E_ARGUMENT_ERROR, "Can't create Binding from C level Proc");
  }
}

static struct RProc *new_scope(mrb_state *mrb, struct REnv *env, mrb_value self, struct RProc *running) {
  check_full(mrb, env);
  struct RProc *scope = mrb_vm_new_block(mrb, NULL, env, self, running, FALSE);
  mrb_gc_arena_push(mrb, scope);
  return scope;
}

static struct RProc *top_scope(mrb_state *mrb) {
  struct RProc *context = mrb_vm_new_context(mrb, NULL, mrb->object_class);
  context->flags |= MRB_PRIVATE;
  return new_scope(mrb, NULL, mrb_top_self(mrb), context);
}

static struct RProc *caller_scope(mrb_state *mrb) {
  const mrb_scoped_frame *caller = mrb_vm_caller_scope(mrb);
  return caller ? new_scope(mrb, caller->env, caller->self, caller->proc) : top_scope(mrb);
}

/* Compiling */

static size_t local_count(const struct REnv *env) {
  const char *names = env->body->locals;
  size_t count = names && *names;
  for (; names && *names; names++) count += *names == ' ';
  return count;
}

static const mrb_sym *local_names(mrb_state *mrb, const struct REnv *env) {
  mrb_sym *names = mrb_alloca(mrb, (local_count(env) + 1) * sizeof(mrb_sym));
  mrb_vm_intern_names(mrb, env->body->locals, names, local_count(env));
  return names;
}

/* The parser and the code generator learn of outer variables from a chain of procs and their ireps. */
static const struct RProc *describe_locals(mrb_state *mrb, const struct REnv *env) {
  if (!env) return NULL;
  struct level {
    struct RProc proc;
    mrb_irep irep;
  } *level = mrb_alloca(mrb, sizeof(struct level));
  level->irep = (mrb_irep){.nlocals = (uint16_t)(local_count(env) + 1), .lv = local_names(mrb, env)};
  level->proc =
      (struct RProc){.body.irep = &level->irep, .upper = (struct RProc *)describe_locals(mrb, env->up)};
  return &level->proc;
}

struct source {
  mrb_value text;
  const char *file;
  mrb_int line;
};

/* From the running method's arguments: the text first, the file and line from `position` on. */
static struct source source_arguments(mrb_state *mrb, int position) {
  check_argc(mrb, 1, position + 2);
  mrb_value text = mrb_ensure_string_type(mrb, ARG(0)), file = ARG_OR(position, NIL),
            line = ARG_OR(position + 1, NIL);
  if (mrb_nil_p(file)) {
    mrb_value caller = mrb_vm_caller_location(mrb);
    file = mrb_nil_p(caller)
               ? mrb_str_new_lit(mrb, "(eval)")
               : mrb_format(mrb, "(eval at %v:%v)", RARRAY_PTR(caller)[0], RARRAY_PTR(caller)[1]);
  }
  return (struct source){text, mrb_string_cstr(mrb, mrb_ensure_string_type(mrb, file)),
                         mrb_nil_p(line) ? 1 : mrb_as_int(mrb, line)};
}

static const mrb_irep *compile(mrb_state *mrb, const struct source *source, const struct REnv *env) {
  const struct RProc *outer = describe_locals(mrb, env);
  mrb_ccontext options = {.filename = (char *)source->file,
                          .lineno = source->line > 0 ? (uint32_t)source->line : 1,
                          .capture_errors = TRUE,
                          .no_exec = TRUE,
                          .upper = outer};
  mrb_value program =
      mrb_load_nstring_cxt(mrb, RSTRING_PTR(source->text), (size_t)RSTRING_LEN(source->text), &options);
  mrb_ccontext_cleanup_local_variables(mrb, &options);
  if (mrb->exc) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  mrb_gc_protect(mrb, program);
  return mrb_proc_ptr(program)->body.irep;
}

static const mrb_body *load(mrb_state *mrb, const mrb_irep *irep, struct RProc *scope) {
  mrb_sym method = mrb_vm_context(scope)->name;
  return mrb_vm_load_block(mrb, irep, method ? mrb_string_cstr(mrb, mrb_sym_str(mrb, method)) : "<main>");
}

/* A copy of the context keeps a bare `private` from reaching beyond the code. */
static mrb_value run(mrb_state *mrb, const mrb_irep *irep, struct RProc *scope) {
  struct RProc *code = mrb_vm_copy_proc(mrb, scope);
  code->flags |= live_context(scope)->flags & MRB_PROC_VISIBILITY;
  code->body.code = load(mrb, irep, scope);
  mrb_gc_barrier_all(mrb, code);
  return mrb_vm_run_body(mrb, code, code->self, 0, NULL);
}

static mrb_value evaluate_string(mrb_state *mrb, mrb_value self, struct RClass *definee) {
  struct source source = source_arguments(mrb, 1);
  struct RProc *caller = caller_scope(mrb), *outer_cref = mrb_vm_context(caller)->cref;
  const mrb_body *body = load(mrb, compile(mrb, &source, caller->env), caller);
  if (!definee) {
    outer_cref = mrb_vm_new_cref(mrb, NULL, mrb_obj_class(mrb, self), outer_cref);
    outer_cref->flags |= MRB_PROC_CONSTANTS_ONLY;
    definee = mrb_singleton_class_ptr(mrb, self);
  }
  struct RProc *code =
      definee ? mrb_vm_new_cref(mrb, body, definee, outer_cref) : mrb_vm_new_context(mrb, body, NULL);
  if (!definee) code->cref = outer_cref;
  code->env = caller->env;
  code->self = self;
  return mrb_vm_run_body(mrb, code, self, 0, NULL);
}

/* Binding */

static struct RClass *binding_class(mrb_state *mrb) { return mrb_class_get_id(mrb, MRB_SYM(Binding)); }

static struct RProc *scope_of(mrb_state *mrb, mrb_value binding) {
  mrb_value scope = mrb_iv_get(mrb, binding, MRB_SYM(scope));
  if (!mrb_proc_p(scope)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected binding)", binding);
  return mrb_proc_ptr(scope);
}

static mrb_value new_binding(mrb_state *mrb, struct RProc *scope, mrb_value location) {
  mrb_value binding = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, binding_class(mrb)));
  mrb_iv_set(mrb, binding, MRB_SYM(scope), mrb_obj_value(scope));
  mrb_iv_set(mrb, binding, MRB_SYM(source_location), location);
  return binding;
}

static const mrb_data_type added_body_type = {"locals", mrb_free};

/* A body that only names the variables added to a binding. */
static const mrb_body *added_body(mrb_state *mrb, mrb_value names) {
  struct RData *holder = mrb_data_object_alloc(mrb, mrb->object_class, NULL, &added_body_type);
  interpreted_body *body = holder->data =
      mrb_calloc(mrb, 1, sizeof(interpreted_body) + (size_t)RSTRING_LEN(names) + 1);
  body->body.locals = memcpy(body + 1, RSTRING_PTR(names), (size_t)RSTRING_LEN(names));
  body->body.flags = MRB_BODY_INTERPRETED;
  body->unit = (struct RBasic *)holder;
  return &body->body;
}

/* Variables added to a binding share one environment, which grows. Its self register names the binding, so
 * that a copy of the binding starts another. */
static struct REnv *own_env(mrb_state *mrb, mrb_value binding) {
  struct RProc *scope = scope_of(mrb, binding);
  if (scope->env && scope->env->body->entry == NULL &&
      identical(scope->env->vars[MRB_ENV_REGISTERS], binding))
    return scope->env;
  const mrb_body *body = added_body(mrb, mrb_str_new(mrb, NULL, 0));
  struct REnv *env = mrb_vm_new_env(mrb, MRB_ENV_REGISTERS + 1);
  env->flags = MRB_ENV_FULL;
  env->up = scope->env;
  env->body = body;
  env->vars[MRB_ENV_REGISTERS] = binding;
  mrb_iv_set(mrb, binding, MRB_SYM(scope), mrb_obj_value(new_scope(mrb, env, scope->self, scope->upper)));
  return env;
}

static void add_locals(mrb_state *mrb, mrb_value binding, const mrb_sym *names, size_t count) {
  struct REnv *env = own_env(mrb, binding);
  mrb_value all = mrb_str_new_cstr(mrb, env->body->locals);
  for (size_t i = 0; i < count; i++) {
    if (names[i]) mrb_str_cat_str(mrb, all, mrb_format(mrb, RSTRING_LEN(all) ? " %n" : "%n", names[i]));
  }
  const mrb_body *body = added_body(mrb, all);
  mrb_value *vars = mrb_calloc(mrb, env->aux + count, sizeof(mrb_value));
  memcpy(vars, env->vars, env->aux * sizeof(mrb_value));
  if (env->vars != (mrb_value *)(env + 1)) mrb_free(mrb, env->vars);
  mrb_gc_needs_free(env);
  env->vars = vars;
  env->aux += (uint32_t)count;
  env->body = body;
  mrb_gc_barrier_all(mrb, env);
}

static mrb_value evaluate_in(mrb_state *mrb, mrb_value binding, const struct source *source) {
  const mrb_irep *irep = compile(mrb, source, scope_of(mrb, binding)->env);
  if (irep->lv && irep->nlocals > 1) {
    /* The code's own variables must outlast it, so they move to the binding. */
    add_locals(mrb, binding, irep->lv, irep->nlocals - 1u);
    irep = compile(mrb, source, scope_of(mrb, binding)->env);
  }
  return run(mrb, irep, scope_of(mrb, binding));
}

static mrb_value kernel_eval(mrb_state *mrb, mrb_value self) {
  struct source source = source_arguments(mrb, 2);
  if (!mrb_nil_p(ARG_OR(1, NIL))) return evaluate_in(mrb, ARG(1), &source);
  struct RProc *scope = caller_scope(mrb);
  return run(mrb, compile(mrb, &source, scope->env), scope);
}

static mrb_value binding_eval(mrb_state *mrb, mrb_value self) {
  struct source source = source_arguments(mrb, 1);
  return evaluate_in(mrb, self, &source);
}

static mrb_value kernel_binding(mrb_state *mrb, mrb_value self) {
  const mrb_callinfo *caller = (const mrb_callinfo *)mrb->frame->up;
  if (caller->frame.site->kind == MRB_SITE_CFUNC && caller->mid != MRB_SYM(send) &&
      caller->mid != MRB_SYM(__send__)) {
    mrb_raise(mrb, E_RUNTIME_ERROR, "Cannot create Binding object for non-Ruby caller");
  }
  return new_binding(mrb, caller_scope(mrb), mrb_vm_caller_location(mrb));
}

static mrb_value proc_binding(mrb_state *mrb, mrb_value self) {
  struct RProc *proc = mrb_proc_ptr(self);
  if (!has_body(proc)) mrb_raise(mrb, E_ARGUMENT_ERROR, "Can't create Binding from C level Proc");
  return new_binding(mrb, new_scope(mrb, proc->env, proc->self, proc), mrb_vm_source_location(mrb, proc));
}

static mrb_sym name_argument(mrb_state *mrb, mrb_value self) {
  mrb_sym name = mrb_obj_to_sym(mrb, ARG(0));
  mrb_int length;
  const char *text = mrb_sym_name_len(mrb, name, &length);
  if (length == 0 || ISUPPER(text[0]) || ISDIGIT(text[0]) || !mrb_ident_p(text, length)) {
    mrb_vm_name_error(mrb, self, name, "'%n' is not allowed as a local variable name", name);
  }
  return name;
}

/* The variable's address, with its environment in *holder, or NULL. */
static mrb_value *find_local(mrb_state *mrb, mrb_value binding, mrb_sym name, struct REnv **holder) {
  for (struct REnv *env = scope_of(mrb, binding)->env; env; env = env->up) {
    const mrb_sym *names = local_names(mrb, env);
    for (size_t i = 0, count = local_count(env); i < count; i++) {
      if (names[i] == name) return &(*holder = env)->vars[MRB_ENV_REGISTERS + 1 + i];
    }
  }
  return NULL;
}

static mrb_value local_defined(mrb_state *mrb, mrb_value self) {
  struct REnv *env;
  return mrb_bool_value(find_local(mrb, self, name_argument(mrb, self), &env) != NULL);
}

static mrb_value local_get(mrb_state *mrb, mrb_value self) {
  struct REnv *env;
  mrb_sym name = name_argument(mrb, self);
  const mrb_value *variable = find_local(mrb, self, name, &env);
  if (!variable) mrb_vm_name_error(mrb, self, name, "local variable '%n' is not defined for %!v", name, self);
  return *variable;
}

static mrb_value local_set(mrb_state *mrb, mrb_value self) {
  struct REnv *env;
  mrb_sym name = name_argument(mrb, self);
  if (!find_local(mrb, self, name, &env)) add_locals(mrb, self, &name, 1);
  *find_local(mrb, self, name, &env) = ARG(1);
  mrb_gc_barrier(mrb, env, ARG(1));
  return ARG(1);
}

static mrb_value binding_local_variables(mrb_state *mrb, mrb_value self) {
  return mrb_vm_local_variables(mrb, scope_of(mrb, self)->env);
}
/* Variables that either gains from now on are not the other's. */
static mrb_value binding_initialize_copy(mrb_state *mrb, mrb_value self) {
  struct REnv *env = scope_of(mrb, self)->env;
  if (env && env->body->entry == NULL) env->vars[MRB_ENV_REGISTERS] = NIL;
  return self;
}

static mrb_value binding_receiver(mrb_state *mrb, mrb_value self) { return scope_of(mrb, self)->self; }

void mrb_rules_mruby_eval_gem_init(mrb_state *mrb) {
  struct RClass *binding = mrb_define_class_id(mrb, MRB_SYM(Binding), mrb->object_class);
  MRB_UNDEF_ALLOCATOR(binding);
  mrb_undef_class_method_id(mrb, binding, MRB_SYM(new));
  PUBLIC(binding, MRB_SYM(eval), binding_eval, VARIADIC);
  PUBLIC(binding, MRB_SYM_Q(local_variable_defined), local_defined, 1);
  PUBLIC(binding, MRB_SYM(local_variable_get), local_get, 1);
  PUBLIC(binding, MRB_SYM(local_variable_set), local_set, 2);
  PUBLIC(binding, MRB_SYM(local_variables), binding_local_variables, 0);
  PRIVATE(binding, MRB_SYM(initialize_copy), binding_initialize_copy, 1);
  PUBLIC(binding, MRB_SYM(receiver), binding_receiver, 0);
  mrb_vm_define_attribute(mrb, binding, MRB_SYM(source_location), MRB_TARGET_READER,
                          MRB_SYM(source_location));
  PUBLIC(mrb->proc_class, MRB_SYM(binding), proc_binding, 0);
  GLOBAL_FUNCTION(MRB_SYM(binding), kernel_binding, 0);
  GLOBAL_FUNCTION(MRB_SYM(eval), kernel_eval, VARIADIC);
  mrb_define_const_id(mrb, mrb->object_class, MRB_SYM(TOPLEVEL_BINDING),
                      new_binding(mrb, top_scope(mrb), NIL));
  mrb->vm->evaluate_string = evaluate_string;
}

void mrb_rules_mruby_eval_gem_final(mrb_state *mrb) {}
