#include "../core/numbers.h"

extern "C" void mrb_rules_mruby_numeric_gem_init(mrb_state* mrb) {
  numeric::init_conversions(mrb);
  numeric::init_random(mrb);
}

extern "C" void mrb_rules_mruby_numeric_gem_final(mrb_state*) {}
