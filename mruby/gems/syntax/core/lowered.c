/* The methods that the code generator lowers syntax to. */
#include <string.h>

#include <mruby.h>
#include <mruby/class.h>
#include <mruby/hash.h>
#include <mruby/ivar.h>
#include <mruby/presym.h>
#include <mruby/regexp_literal.h>
#include <mruby/string.h>
#include <mruby/variable.h>
#include <mruby/vm_internal.h>

static mrb_value frozen_literal(mrb_state *mrb, mrb_value self) { return mrb_obj_freeze(mrb, self); }

static mrb_value regexp(mrb_state *mrb, mrb_value self) {
  char letters[sizeof(MRB_REGEXP_LITERAL_LETTERS)];
  mrb_regexp_literal_letters((int)mrb_as_int(mrb, mrb_get_arg1(mrb)), letters);
  mrb_value cls = mrb_const_get(mrb, mrb_obj_value(mrb->object_class), MRB_SYM(Regexp));
  return mrb_funcall_id(mrb, cls, MRB_SYM(__literal), 2, self,
                        *letters ? mrb_str_new_cstr(mrb, letters) : mrb_nil_value());
}

static mrb_sym name_argument(mrb_state *mrb) { return mrb_obj_to_sym(mrb, mrb_get_arg1(mrb)); }

static mrb_value defined_ivar_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_iv_defined(mrb, self, name_argument(mrb)));
}

static mrb_value defined_gvar_p(mrb_state *mrb, mrb_value self) {
  mrb_sym name = name_argument(mrb);
  const char *text = mrb_sym_name(mrb, name);
  return mrb_bool_value(mrb_gv_defined(mrb, name) || (strlen(text) == 2 && strchr("~!@_?,;\\", text[1])));
}

static mrb_value defined_const_in_p(mrb_state *mrb, mrb_value self) {
  mrb_value holder;
  mrb_sym name;
  mrb_get_args(mrb, "Cn", &holder, &name);
  return mrb_bool_value(!mrb_undef_p(mrb_vm_constant_find_in(mrb, holder, name)));
}

static mrb_value defined_method_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_vm_responds(mrb, self, name_argument(mrb), TRUE));
}

static mrb_value defined_call_p(mrb_state *mrb, mrb_value self) {
  mrb_value receiver;
  mrb_sym name;
  mrb_get_args(mrb, "on", &receiver, &name);
  mrb_target target;
  mrb_vm_lookup(mrb, mrb_class(mrb, receiver), name, &target);
  if (target.kind != MRB_TARGET_MISSING && target.visibility == MRB_PROTECTED) {
    struct RClass *owner = target.owner->tt == MRB_TT_ICLASS ? target.owner->c : target.owner;
    return mrb_bool_value(mrb_obj_is_kind_of(mrb, self, owner));
  }
  return mrb_bool_value(mrb_vm_responds(mrb, receiver, name, FALSE));
}

static mrb_value bare_super_outside_def(mrb_state *mrb, mrb_value self) {
  mrb_raise(mrb, E_RUNTIME_ERROR,
            "implicit argument passing of super from method defined by define_method() is not supported. "
            "Specify all arguments explicitly.");
}

static mrb_value refuse_keywords(mrb_state *mrb, mrb_value self) {
  if (!mrb_hash_empty_p(mrb, mrb_ensure_hash_type(mrb, mrb_get_arg1(mrb))))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "no keywords accepted");
  return mrb_nil_value();
}

static mrb_value read_only_global(mrb_state *mrb, mrb_value self) {
  mrb_sym name = name_argument(mrb);
  mrb_name_error(mrb, name, "%n is a read-only variable", name);
}

void mrb_init_lowered_syntax(mrb_state *mrb) {
  struct RClass *string = mrb->string_class, *any = mrb_class_get_id(mrb, MRB_SYM(BasicObject));
  mrb_define_method_id(mrb, string, MRB_SYM(__frozen_literal), frozen_literal, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, string, MRB_SYM(__regexp_literal), regexp, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, string, MRB_SYM(__regexp), regexp, MRB_ARGS_REQ(1));
  mrb_define_private_method_id(mrb, any, MRB_SYM_Q(__defined_ivar), defined_ivar_p, MRB_ARGS_REQ(1));
  mrb_define_private_method_id(mrb, any, MRB_SYM_Q(__defined_gvar), defined_gvar_p, MRB_ARGS_REQ(1));
  mrb_define_private_method_id(mrb, any, MRB_SYM_Q(__defined_const_in), defined_const_in_p, MRB_ARGS_REQ(2));
  mrb_define_private_method_id(mrb, any, MRB_SYM_Q(__defined_method), defined_method_p, MRB_ARGS_REQ(1));
  mrb_define_private_method_id(mrb, any, MRB_SYM_Q(__defined_call), defined_call_p, MRB_ARGS_REQ(2));
  mrb_define_private_method_id(mrb, any, MRB_SYM(__bare_super_outside_def), bare_super_outside_def,
                               MRB_ARGS_NONE());
  mrb_define_private_method_id(mrb, any, MRB_SYM(__refuse_keywords), refuse_keywords, MRB_ARGS_REQ(1));
  mrb_define_private_method_id(mrb, any, MRB_SYM(__read_only_global), read_only_global, MRB_ARGS_REQ(1));
}
