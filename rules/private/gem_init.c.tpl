#include <mruby.h>
#include <mruby/heap.h>
#include <mruby/unwind.h>

@DECLARATIONS@

#if @CXX_EXCEPTIONS@
void mrb_vm_cxx_exceptions(mrb_state *mrb, struct mrb_jmpbuf *buffer) { mrb_vm_run_destructors(mrb, buffer); }
#endif

static inline void step(mrb_state *mrb, void (*init)(mrb_state *)) {
  int arena = mrb_gc_arena_save(mrb);
  init(mrb);
  mrb_gc_arena_restore(mrb, arena);
  if (mrb->exc) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
}

/* By a program that cannot reach the gem. */
#define OVERRIDABLE __attribute__((weak))

@DEFINITIONS@
void mrb_init_mrbgems(mrb_state *mrb) {
@BODY@
  mrb_gc_allow(mrb, @GC_PERMISSIONS@);
}
