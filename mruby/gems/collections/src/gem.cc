#include "gem.h"

extern "C" void mrb_rules_mruby_collections_gem_init(mrb_state* mrb) {
  collections::define_records(mrb);
  collections::define_set(mrb);
}

extern "C" void mrb_rules_mruby_collections_gem_final(mrb_state* mrb) {}
