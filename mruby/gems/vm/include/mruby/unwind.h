/* The C++ exception mode, in which a throw runs the destructors of the frames that it leaves. */
#ifndef MRUBY_UNWIND_H
#define MRUBY_UNWIND_H

#include <mruby.h>

MRB_BEGIN_DECL

/* A program chooses the mode by defining this, as a call to the next. The state may be NULL. */
void mrb_vm_cxx_exceptions(mrb_state *, struct mrb_jmpbuf *);
mrb_noreturn void mrb_vm_run_destructors(mrb_state *, struct mrb_jmpbuf *);

/* Forgets the Ruby frames and tags that are deeper in the stack than an address. */
void mrb_vm_drop_frames(mrb_state *, const void *below);
/* The bare jump. */
mrb_noreturn void mrb_vm_land(struct mrb_jmpbuf *);

MRB_END_DECL

#endif
