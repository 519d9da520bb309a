#ifndef MRUBY_COLLECTIONS_GEM_H
#define MRUBY_COLLECTIONS_GEM_H

#include <mruby.h>

namespace collections {

void define_records(mrb_state* mrb);
void define_set(mrb_state* mrb);

}  // namespace collections

#endif
