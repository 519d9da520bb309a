#pragma once

#include <mruby.h>

MRB_BEGIN_DECL

/* Runs the library's main Ruby file. Call it once for each mrb_state. */
void @INIT@(mrb_state *mrb);

MRB_END_DECL
