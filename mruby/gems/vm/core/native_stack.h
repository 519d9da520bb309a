/* Native stacks, and switching between them. */
#ifndef MRUBY_VM_NATIVE_STACK_H
#define MRUBY_VM_NATIVE_STACK_H

#include <mruby/vm_internal.h>

#if defined(__SANITIZE_ADDRESS__)
#define WITH_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WITH_ASAN 1
#endif
#endif

/* Enough for Ruby to recurse 10,000 deep through a method, an iterator and a block. Pages are committed only
 * when they are touched. */
#if defined(WITH_ASAN)
#define STACK_BYTES ((size_t)60 << 20) /* The sanitizer cannot unwind more than 64 MiB. */
#elif !defined(__OPTIMIZE__)
#define STACK_BYTES ((size_t)96 << 20)
#else
/* The odd part keeps neighbouring stacks out of the same sets of the TLB. */
#define STACK_BYTES (((size_t)24 << 20) + 4096)
#endif
/* Left below mrb->stack_limit for C code, which does not check it. */
#define STACK_RESERVE ((size_t)512 << 10)

/* A stack is known by its low end. */
char *mrb_vm_take_stack(mrb_state *);
void mrb_vm_release_stack(mrb_state *, char *stack, void *sp); /* `sp` is where it was left */
void mrb_vm_unmap_stacks(mrb_state *);

/* A stack pointer for mrb_vm_switch_stack, at which `start`, which must not return, is called. */
void *mrb_vm_prepare_stack(char *stack, void (*start)(mrb_state *), mrb_state *);

/* Pushes the registers that calls preserve, stores the stack pointer in *save and continues at `resume`,
 * where an earlier call to this function returns `value`, or for undef what mrb_vm_receive_news does. */
mrb_value mrb_vm_switch_stack(mrb_state *, void **save, mrb_value value, void *resume);
__attribute__((visibility("hidden"), used)) mrb_value mrb_vm_receive_news(mrb_state *);

#ifdef WITH_ASAN
#include <sanitizer/common_interface_defs.h>
#define ANNOUNCE_SWITCH(fake_stack, bottom, size) __sanitizer_start_switch_fiber(fake_stack, bottom, size)
#define CONFIRM_SWITCH(fake_stack, old_bottom, old_size) \
  __sanitizer_finish_switch_fiber(fake_stack, old_bottom, old_size)
#else
#define ANNOUNCE_SWITCH(fake_stack, bottom, size) ((void)(fake_stack))
#define CONFIRM_SWITCH(fake_stack, old_bottom, old_size) ((void)(fake_stack))
#endif

#endif
