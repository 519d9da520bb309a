// What the file that starts compiled code includes.
#ifndef RUNTIME_PROGRAM_H_
#define RUNTIME_PROGRAM_H_

#include <mruby.h>
#include <mruby/program.h>
#include <mruby/vm.h>

namespace rb {

// Readies the state for a group of shards.
void start(mrb_state* mrb, void (*bind_shards)());

}  // namespace rb

#endif  // RUNTIME_PROGRAM_H_
