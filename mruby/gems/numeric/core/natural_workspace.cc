#include <mruby.h>

#include "natural.h"

namespace natural {

Limb* Workspace::push_block(size_t size) {
  // mrb_malloc would count this towards the next collection, so it is only asked to make room.
  size_t bytes = (size + 1) * sizeof(Limb);
  void* block = mrb_->allocf(mrb_, nullptr, bytes, mrb_->allocf_ud);
  if (!block) block = mrb_malloc_simple(mrb_, bytes);
  if (!block) {
    while (newest_block_) pop_block();
    mrb_exc_raise(mrb_, mrb_obj_value(mrb_->nomem_err));
  }
  *static_cast<void**>(block) = newest_block_;
  newest_block_ = static_cast<void**>(block);
  return static_cast<Limb*>(block) + 1;
}

void Workspace::pop_block() {
  void** block = newest_block_;
  if (!block) return;
  newest_block_ = static_cast<void**>(*block);
  mrb_free(mrb_, block);
}

}  // namespace natural
