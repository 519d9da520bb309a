/* Start-up. IO and File come earlier, from the stock IO gem's entry point: sockets need them. */
#include "kernel.h"

void mrb_rules_mruby_kernel_gem_init(mrb_state *mrb) {
  kernel_init_console(mrb);
  kernel_init_argf(mrb);
  kernel_init_string_io(mrb);
  kernel_init_dir(mrb);
  kernel_init_env(mrb);
  kernel_init_process(mrb);
  kernel_init_spawn(mrb);
  kernel_init_exit(mrb);
  kernel_init_require(mrb);
  kernel_init_pp(mrb);
  kernel_init_time(mrb);
}

void mrb_rules_mruby_kernel_gem_final(mrb_state *mrb) { kernel_flush(stdout); }
