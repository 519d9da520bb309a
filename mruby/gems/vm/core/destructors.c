/* Has the platform's unwinder run C++ destructors before a jump, as it does for a cancelled thread. Catch
 * points stay setjmps, so mruby and C gems are built the same with and without it. */
#include <stdlib.h>
#include <unwind.h>

#include <mruby.h>
#include <mruby/throw.h>
#include <mruby/unwind.h>

struct in_flight {
  struct _Unwind_Exception header;
  mrb_state *mrb;
  struct RObject *thrown; /* out of mrb->exc meanwhile, so that a destructor can call Ruby */
};

mrb_static_assert(sizeof(struct in_flight) <= sizeof(((struct mrb_jmpbuf *)0)->in_flight));

/* Called for each frame, before its destructors. */
static _Unwind_Reason_Code stop_at_buffer(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                          struct _Unwind_Exception *header, struct _Unwind_Context *context,
                                          void *data) {
  struct mrb_jmpbuf *buffer = data;
  const struct in_flight *in_flight = (const struct in_flight *)header;
  uintptr_t catcher = (uintptr_t)(buffer->stack ? buffer->stack : buffer);
  if (!(actions & _UA_END_OF_STACK) && _Unwind_GetCFA(context) <= catcher) return _URC_NO_REASON;
  if (in_flight->mrb) in_flight->mrb->exc = in_flight->thrown;
  mrb_vm_land(buffer);
}

void mrb_vm_run_destructors(mrb_state *mrb, struct mrb_jmpbuf *buffer) {
  if (buffer->stack && buffer->cxx_throw) buffer->cxx_throw(buffer);
  struct in_flight *in_flight = (struct in_flight *)buffer->in_flight;
  *in_flight = (struct in_flight){.mrb = mrb, .thrown = mrb ? mrb->exc : NULL};
  if (mrb && mrb->frame) {
    mrb->exc = NULL;
    if (!buffer->stack) mrb_vm_drop_frames(mrb, buffer);
  }
  _Unwind_ForcedUnwind(&in_flight->header, stop_at_buffer, buffer);
  abort(); /* The unwind tables are corrupt. */
}
