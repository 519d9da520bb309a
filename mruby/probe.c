/* Prints each constant and method of a new state: its class, its name, the address of its C function, and the
 * line and variables of its Ruby. */
#include <inttypes.h>
#include <stdio.h>

#include <mruby/vm_internal.h>

static void print_member(mrb_state *mrb, struct RClass *owner, mrb_sym name, mrb_func_t function,
                         const mrb_body *body) {
  printf("%s\t", RSTRING_CSTR(mrb, mrb_mod_to_s(mrb, mrb_obj_value(owner))));
  printf("%s\t%" PRIxPTR "\t", mrb_sym_name(mrb, name), (uintptr_t)function);
  if (body) printf("%d %s", body->definition ? body->definition->line : 0, body->locals ? body->locals : "");
  putchar('\n');
}

static int print_constant(mrb_state *mrb, mrb_sym name, mrb_value value, void *owner) {
  if (ISUPPER(mrb_sym_name(mrb, name)[0])) print_member(mrb, owner, name, NULL, NULL);
  return 0;
}

static int print_members(mrb_state *mrb, struct RBasic *object, void *data) {
  struct RClass *owner = (struct RClass *)object;
  if (!is_module(mrb_obj_value(object))) return MRB_EACH_OBJ_OK;
  mrb_iv_foreach(mrb, mrb_obj_value(owner), print_constant, owner);
  EACH_METHOD(entry, owner) {
    print_member(mrb, owner, entry->name, entry->kind == MRB_TARGET_CFUNC ? entry->u.func : NULL,
                 entry->kind == MRB_TARGET_BODY ? entry->u.proc->body.code : NULL);
  }
  return MRB_EACH_OBJ_OK;
}

int main(void) {
  mrb_state *mrb = mrb_open();
  if (!mrb) return 1;
  mrb_objspace_each_objects(mrb, print_members, NULL);
  mrb_close(mrb);
  return fflush(stdout) != 0;
}
