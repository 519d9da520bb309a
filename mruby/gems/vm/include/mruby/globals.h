/* The built-in global variables, for methods that read them on every call. */
#ifndef MRUBY_GLOBALS_H
#define MRUBY_GLOBALS_H

#include <mruby.h>
#include <mruby/presym.h>
#include <mruby/variable.h>

/* A literal name is a presym, and so has one number in every state. But one with a `$` gets no macro. */
#define MRB_GLOBAL_NAME(name)                                                              \
  __extension__({                                                                          \
    static mrb_sym known;                                                                  \
    mrb_sym sym = __atomic_load_n(&known, __ATOMIC_RELAXED);                               \
    if (!sym) __atomic_store_n(&known, sym = mrb_intern_lit(mrb, name), __ATOMIC_RELAXED); \
    sym;                                                                                   \
  })

#define GLOBAL(name) mrb_gv_get(mrb, MRB_GLOBAL_NAME(name))
#define SET_GLOBAL(name, value) mrb_gv_set(mrb, MRB_GLOBAL_NAME(name), value)

#endif
