/* The Proc class, and what Procs and methods say of their parameters. */
#include <mruby/vm_internal.h>

/* Signatures */

static mrb_int body_arity(const mrb_body *body, mrb_bool strict) {
  mrb_aspec aspec = body->aspec;
  mrb_int min = MRB_ASPEC_REQ(aspec) + MRB_ASPEC_POST(aspec) + (body->required_keywords != 0);
  mrb_bool optional =
      MRB_ASPEC_OPT(aspec) || ((MRB_ASPEC_KEY(aspec) || MRB_ASPEC_KDICT(aspec)) && !body->required_keywords);
  return MRB_ASPEC_REST(aspec) || (strict && optional) ? -min - 1 : min;
}

static const mrb_target *method_behind(const struct RProc *proc) {
  return proc->body.func == mrb_vm_method_proc_call ? &((struct RMethod *)mrb_ptr(proc->self))->target : NULL;
}

mrb_int mrb_proc_arity(const struct RProc *proc) {
  if (has_body(proc)) return body_arity(proc->body.code, (proc->flags & MRB_PROC_STRICT) != 0);
  return method_behind(proc)                          ? mrb_vm_target_arity(method_behind(proc))
         : proc->body.func == mrb_vm_symbol_proc_call ? -2
                                                      : -1;
}

mrb_int mrb_vm_target_arity(const mrb_target *target) {
  if (has_proc(target)) return mrb_proc_arity(target->u.proc);
  if (target->kind == MRB_TARGET_READER || target->kind == MRB_TARGET_WRITER)
    return target->kind == MRB_TARGET_WRITER;
  return target->flags & MRB_ARITY_KNOWN ? target->flags & MRB_ARITY_MASK : -1;
}

static void add_parameter(mrb_state *mrb, mrb_value list, mrb_sym kind, mrb_sym name) {
  mrb_value pair[] = {mrb_symbol_value(kind), mrb_symbol_value(name)};
  mrb_ary_push(mrb, list, mrb_ary_new_from_values(mrb, name ? 2 : 1, pair));
}

static mrb_value nameless_parameters(mrb_state *mrb, mrb_int arity) {
  mrb_value list = mrb_ary_new(mrb);
  for (mrb_int i = arity < 0 ? -arity - 1 : arity; i > 0; i--) add_parameter(mrb, list, MRB_SYM(req), 0);
  if (arity < 0) add_parameter(mrb, list, MRB_SYM(rest), 0);
  return list;
}

static mrb_value body_parameters(mrb_state *mrb, const mrb_body *body, mrb_bool strict) {
  mrb_aspec aspec = body->aspec;
  mrb_sym locals[4 * KEYWORDS_MAX], keywords[KEYWORDS_MAX], *name = locals,
                                                            required = strict ? MRB_SYM(req) : MRB_SYM(opt);
  int keyword_count = MRB_ASPEC_KEY(aspec);
  mrb_vm_intern_names(mrb, body->locals, locals,
                      MRB_ASPEC_REQ(aspec) + MRB_ASPEC_OPT(aspec) + MRB_ASPEC_POST(aspec) + 3);
  mrb_vm_intern_names(mrb, body->keywords, keywords, (size_t)keyword_count);
  mrb_value list = mrb_ary_new(mrb);
  for (int i = MRB_ASPEC_REQ(aspec); i > 0; i--) add_parameter(mrb, list, required, *name++);
  for (int i = MRB_ASPEC_OPT(aspec); i > 0; i--, name++) {
    if (*name) add_parameter(mrb, list, MRB_SYM(opt), *name); /* The comma of |a,| makes a nameless one. */
  }
  if (MRB_ASPEC_REST(aspec)) add_parameter(mrb, list, MRB_SYM(rest), *name ? *name : MRB_OPSYM(mul));
  name += MRB_ASPEC_REST(aspec);
  for (int i = MRB_ASPEC_POST(aspec); i > 0; i--) add_parameter(mrb, list, required, *name++);
  for (int i = 0; i < keyword_count; i++) {
    if (body->required_keywords >> i & 1) add_parameter(mrb, list, MRB_SYM(keyreq), keywords[i]);
  }
  for (int i = 0; i < keyword_count; i++) {
    if (!(body->required_keywords >> i & 1)) add_parameter(mrb, list, MRB_SYM(key), keywords[i]);
  }
  if (MRB_ASPEC_KDICT(aspec)) add_parameter(mrb, list, MRB_SYM(keyrest), *name ? *name : MRB_OPSYM(pow));
  name += keyword_count || MRB_ASPEC_KDICT(aspec);
  if (MRB_ASPEC_BLOCK(aspec)) add_parameter(mrb, list, MRB_SYM(block), *name ? *name : MRB_OPSYM(and));
  return list;
}

static mrb_value parameters_of(mrb_state *mrb, const struct RProc *proc, mrb_bool strict) {
  if (has_body(proc)) return body_parameters(mrb, proc->body.code, strict);
  return method_behind(proc) ? mrb_vm_target_parameters(mrb, method_behind(proc))
                             : nameless_parameters(mrb, mrb_proc_arity(proc));
}

mrb_value mrb_vm_target_parameters(mrb_state *mrb, const mrb_target *target) {
  return has_proc(target) ? parameters_of(mrb, target->u.proc, TRUE)
                          : nameless_parameters(mrb, mrb_vm_target_arity(target));
}

mrb_value mrb_vm_source_location(mrb_state *mrb, const struct RProc *proc) {
  if (proc && method_behind(proc)) proc = has_proc(method_behind(proc)) ? method_behind(proc)->u.proc : NULL;
  const mrb_site *site = proc && has_body(proc) ? proc->body.code->definition : NULL;
  return site && site->file
             ? mrb_assoc_new(mrb, mrb_str_new_cstr(mrb, site->file), mrb_fixnum_value(site->line))
             : NIL;
}

mrb_value mrb_vm_location_suffix(mrb_state *mrb, const struct RProc *proc) {
  mrb_value location = mrb_vm_source_location(mrb, proc);
  return mrb_nil_p(location) ? mrb_str_new(mrb, NULL, 0)
                             : mrb_format(mrb, " %v:%v", RARRAY_PTR(location)[0], RARRAY_PTR(location)[1]);
}

/* Proc */

static mrb_bool is_lambda(mrb_value proc) { return (mrb_proc_ptr(proc)->flags & MRB_PROC_STRICT) != 0; }

static mrb_value kernel_proc(mrb_state *mrb, mrb_value self) {
  if (mrb_nil_p(BLOCK)) mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to create Proc object without a block");
  return mrb_vm_keep_block(mrb, BLOCK);
}

static mrb_value kernel_lambda(mrb_state *mrb, mrb_value self) {
  mrb_value block = kernel_proc(mrb, self);
  if (is_lambda(block)) return block;
  /* Nothing else has seen a block that was on the stack. */
  struct RProc *lambda =
      identical(block, BLOCK) ? mrb_vm_copy_proc(mrb, mrb_proc_ptr(block)) : mrb_proc_ptr(block);
  lambda->flags |= MRB_PROC_STRICT;
  return mrb_obj_value(lambda);
}

static mrb_value proc_new(mrb_state *mrb, mrb_value klass) {
  mrb_value proc = kernel_proc(mrb, klass);
  if (mrb_obj_class(mrb, proc) != mrb_class_ptr(klass)) {
    proc = mrb_obj_value(mrb_vm_copy_proc(mrb, mrb_proc_ptr(proc)));
    mrb_proc_ptr(proc)->c = mrb_class_ptr(klass);
    mrb_gc_barrier_all(mrb, mrb_ptr(proc));
  }
  mrb_vm_send(mrb, UNDEF, proc, MRB_SYM(initialize), ARGC, ARGS->argv, ARGS->keywords, BLOCK);
  return proc;
}

mrb_value mrb_vm_proc_call(mrb_state *mrb, mrb_value self) {
  return mrb_vm_call(mrb, self, ARGC, ARGS->argv, ARGS->keywords, BLOCK);
}

static mrb_value proc_arity_m(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb_proc_arity(mrb_proc_ptr(self)));
}
static mrb_value proc_is_lambda(mrb_state *mrb, mrb_value self) { return mrb_bool_value(is_lambda(self)); }
static mrb_value proc_source_location(mrb_state *mrb, mrb_value self) {
  return mrb_vm_source_location(mrb, mrb_proc_ptr(self));
}

static mrb_value proc_parameters(mrb_state *mrb, mrb_value self) {
  mrb_value as_lambda;
  mrb_get_args(mrb, ":", &(mrb_kwargs){1, 0, &(mrb_sym){MRB_SYM(lambda)}, &as_lambda, NULL});
  return parameters_of(
      mrb, mrb_proc_ptr(self),
      mrb_undef_p(as_lambda) || mrb_nil_p(as_lambda) ? is_lambda(self) : mrb_test(as_lambda));
}

static mrb_value proc_equal(mrb_state *mrb, mrb_value self) {
  if (!mrb_proc_p(ARG(0))) return mrb_false_value();
  const struct RProc *a = mrb_proc_ptr(self), *b = mrb_proc_ptr(ARG(0));
  return mrb_bool_value(a->body.code == b->body.code && a->env == b->env && identical(a->self, b->self) &&
                        is_lambda(self) == is_lambda(ARG(0)));
}

static mrb_value proc_hash(mrb_state *mrb, mrb_value self) {
  const struct RProc *proc = mrb_proc_ptr(self);
  return mrb_fixnum_value((mrb_int)(((uintptr_t)proc->body.code ^ (uintptr_t)proc->env) >> 3));
}

static mrb_value proc_to_s(mrb_state *mrb, mrb_value self) {
  const struct RProc *proc = mrb_proc_ptr(self);
  mrb_value origin = proc->body.func == mrb_vm_symbol_proc_call ? mrb_format(mrb, "(&%!v)", proc->self)
                                                                : mrb_vm_location_suffix(mrb, proc);
  return mrb_format(mrb, "#<%T:%v%v%s%s>", self, mrb_vm_address(mrb, self), origin,
                    is_lambda(self) ? " (lambda)" : "", method_behind(proc) ? " from method" : "");
}

/* Procs made from others */

static mrb_value derive(mrb_state *mrb, mrb_func_t func, mrb_bool lambda, mrb_int count,
                        const mrb_value *parts) {
  struct RProc *proc = mrb_proc_new_cfunc_with_env(mrb, func, count, parts);
  if (lambda) proc->flags |= MRB_PROC_STRICT;
  return mrb_obj_value(proc);
}

enum { CURRIED_PROC, CURRIED_ARITY, CURRIED_ARGUMENTS, CURRIED_PARTS };

static mrb_value call_curried(mrb_state *mrb, mrb_value self) {
  const mrb_value *parts = ARGS->proc->env->vars;
  mrb_value given = mrb_vm_array_append(mrb, NIL, parts[CURRIED_ARGUMENTS]);
  mrb_ary_cat(mrb, given, ARGS->argv, ARGC);
  if (RARRAY_LEN(given) >= mrb_fixnum(parts[CURRIED_ARITY]))
    return mrb_vm_call(mrb, parts[CURRIED_PROC], RARRAY_LEN(given), RARRAY_PTR(given), FALSE, BLOCK);
  return derive(mrb, call_curried, is_lambda(parts[CURRIED_PROC]), CURRIED_PARTS,
                (mrb_value[]){parts[CURRIED_PROC], parts[CURRIED_ARITY], given});
}

static int most_arguments(const struct RProc *proc) {
  if (method_behind(proc) && has_proc(method_behind(proc))) proc = method_behind(proc)->u.proc;
  if (!has_body(proc)) return mrb_proc_arity(proc) < 0 ? VARIADIC : (int)mrb_proc_arity(proc);
  mrb_aspec aspec = proc->body.code->aspec;
  return MRB_ASPEC_REST(aspec) ? VARIADIC
                               : (int)(MRB_ASPEC_REQ(aspec) + MRB_ASPEC_OPT(aspec) + MRB_ASPEC_POST(aspec) +
                                       (MRB_ASPEC_KEY(aspec) || MRB_ASPEC_KDICT(aspec)));
}

static mrb_value curry(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, 1);
  mrb_value proc = mrb_vm_to_block(mrb, self);
  mrb_int arity = mrb_proc_arity(mrb_proc_ptr(proc)), min = arity < 0 ? -arity - 1 : arity;
  int max = most_arguments(mrb_proc_ptr(proc));
  arity = mrb_nil_p(ARG_OR(0, NIL)) ? min : mrb_as_int(mrb, ARG(0));
  if (is_lambda(proc) && (arity < min || (max != VARIADIC && arity > max)))
    mrb_argnum_error(mrb, arity, (int)min, max);
  return derive(mrb, call_curried, is_lambda(proc), CURRIED_PARTS,
                (mrb_value[]){proc, mrb_fixnum_value(arity), NIL});
}

static mrb_value call_composed(mrb_state *mrb, mrb_value self) {
  const mrb_value *parts = ARGS->proc->env->vars;
  mrb_value between =
      mrb_vm_send(mrb, UNDEF, parts[0], MRB_SYM(call), ARGC, ARGS->argv, ARGS->keywords, BLOCK);
  return call_method(mrb, parts[1], MRB_SYM(call), 1, &between);
}

static mrb_value compose(mrb_state *mrb, mrb_value first, mrb_value second) {
  if (!mrb_vm_responds(mrb, ARG(0), MRB_SYM(call), TRUE))
    mrb_raise(mrb, E_TYPE_ERROR, "callable object is expected");
  return derive(mrb, call_composed, !mrb_proc_p(first) || is_lambda(first), 2, (mrb_value[]){first, second});
}

static mrb_value compose_before(mrb_state *mrb, mrb_value self) { return compose(mrb, self, ARG(0)); }
static mrb_value compose_after(mrb_state *mrb, mrb_value self) { return compose(mrb, ARG(0), self); }

void mrb_vm_define_composition(mrb_state *mrb, struct RClass *c) {
  PUBLIC(c, MRB_OPSYM(lshift), compose_after, 1);
  PUBLIC(c, MRB_OPSYM(rshift), compose_before, 1);
  PUBLIC(c, MRB_SYM(curry), curry, VARIADIC);
}

void mrb_init_proc(mrb_state *mrb) {
  struct RClass *proc = mrb->proc_class = mrb_define_class_id(mrb, MRB_SYM(Proc), mrb->object_class);
  MRB_SET_INSTANCE_TT(proc, MRB_TT_PROC);
  MRB_UNDEF_ALLOCATOR(proc);
  SINGLETON(proc, MRB_SYM(new), proc_new, VARIADIC);
  PUBLIC(proc, MRB_OPSYM(aref), mrb_vm_proc_call, VARIADIC);
  PUBLIC(proc, MRB_OPSYM(eq), proc_equal, 1);
  PUBLIC(proc, MRB_OPSYM(eqq), mrb_vm_proc_call, VARIADIC);
  PUBLIC(proc, MRB_SYM(arity), proc_arity_m, 0);
  PUBLIC(proc, MRB_SYM(binding), mrb_vm_needs_eval, 0);
  PUBLIC(proc, MRB_SYM(call), mrb_vm_proc_call, VARIADIC);
  PUBLIC(proc, MRB_SYM_Q(eql), proc_equal, 1);
  PUBLIC(proc, MRB_SYM(hash), proc_hash, 0);
  PUBLIC(proc, MRB_SYM(inspect), proc_to_s, 0);
  PUBLIC(proc, MRB_SYM_Q(lambda), proc_is_lambda, 0);
  PUBLIC(proc, MRB_SYM(parameters), proc_parameters, VARIADIC);
  PUBLIC(proc, MRB_SYM(source_location), proc_source_location, 0);
  PUBLIC(proc, MRB_SYM(to_proc), mrb_vm_return_self, 0);
  PUBLIC(proc, MRB_SYM(to_s), proc_to_s, 0);
  PUBLIC(proc, MRB_SYM(yield), mrb_vm_proc_call, VARIADIC);
  mrb_vm_define_composition(mrb, proc);
  PUBLIC(mrb->symbol_class, MRB_SYM(to_proc), mrb_vm_symbol_proc, 0);
  GLOBAL_FUNCTION(MRB_SYM(lambda), kernel_lambda, 0);
  GLOBAL_FUNCTION(MRB_SYM(proc), kernel_proc, 0);
  mrb_vm_init_method(mrb);
  mrb_vm_init_fiber(mrb);
}
