#include "regexp.h"

void mrb_rules_mruby_regexp_gem_init(mrb_state *mrb) {
  mrb->regexp = mrb_calloc(mrb, 1, sizeof *mrb->regexp);
  re_define_regexp(mrb);
  re_define_source_text(mrb);
  re_define_match_data(mrb);
  re_define_string_methods(mrb);
  re_define_iteration(mrb);
  re_define_scanner(mrb);
  // A program may remove the constants.
  mrb_gc_register(mrb, mrb_obj_value(mrb->regexp->regexp_class));
  mrb_gc_register(mrb, mrb_obj_value(mrb->regexp->match_class));
}

void mrb_rules_mruby_regexp_gem_final(mrb_state *mrb) {
  if (!mrb->regexp) return;
  re_stop_engine(mrb);
  mrb_free(mrb, mrb->regexp);
  mrb->regexp = NULL;
}
