/* A gem of the C helpers that come with mruby's tests. They exercise the stock C API.
 * A program links those that it needs. */
#include <mruby.h>

// clang-format off
#define EACH_HELPER(X)                \
  X(mrb_init_test_vformat)            \
  X(mrb_mruby_binding_gem_test)       \
  X(mrb_mruby_dir_gem_test)           \
  X(mrb_mruby_error_gem_test)         \
  X(mrb_mruby_fiber_gem_test)         \
  X(mrb_mruby_io_gem_test)            \
  X(mrb_mruby_proc_binding_gem_test)  \
  X(mrb_mruby_proc_ext_gem_test)      \
  X(mrb_mruby_socket_gem_test)        \
  X(mrb_mruby_test_inline_struct_gem_test)
// clang-format on

#define DECLARE(name) __attribute__((weak)) void name(mrb_state *);
#define CALL(name) \
  if (name) name(mrb);

EACH_HELPER(DECLARE)

void mrb_suite_helpers_gem_init(mrb_state *mrb) { EACH_HELPER(CALL) }

void mrb_suite_helpers_gem_final(mrb_state *mrb) {}
