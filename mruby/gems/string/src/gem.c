// The parts of the gem that need classes made after String.
#include "../core/text.h"

void mrb_rules_mruby_string_gem_init(mrb_state *mrb) {
  mrb_init_encoding(mrb);
  mrb_init_format(mrb);
  mrb_init_pack(mrb);
  mrb_init_transcode(mrb);
  mrb_init_unpack(mrb);
  mrb_init_symbol_text(mrb);
}

void mrb_rules_mruby_string_gem_final(mrb_state *mrb) {}
