// Classes, methods, constants and class variables. `running` is the running proc.
#ifndef RUNTIME_DEFINITIONS_H_
#define RUNTIME_DEFINITIONS_H_

#include "runtime/frame.h"
#include "runtime/guard.h"

namespace rb {

// Keeps a proc in a static variable for the life of the state.
void settle(Value& home, Value proc);

Value definee(Here here, Value running);
Value singleton_class(Here here, Value object);
// `promises` has a byte for each of `ivars`, or is null.
Value open_class(Here here, Value running, Value outer, Value super, Value name, Values ivars,
                 const char* promises);
Value open_module(Here here, Value running, Value outer, Value name);
Value exec(Here here, Value klass, const mrb_body* body, Value running);
// `home` may be null.
void define(Here here, Value klass, Value name, const mrb_body* body, Value running, Value* home);
void alias(Here here, Value running, Value name, Value original);
void undef_method(Here here, Value running, Value name);

struct ConstantSite : Watcher {
  const Value* name;
  Value scope = kUndef, value = kUndef;

  constexpr ConstantSite(const Value* symbol) : name(symbol) {}
};
Value get_constant(Here here, ConstantSite& site, Value running);
Value get_constant_in(Here here, ConstantSite& site, Value scope);
void set_constant(Here here, Value running, Value name, Value value);
void set_constant_in(Here here, Value scope, Value name, Value value);

// Remembers which class holds the variable.
struct ClassVariableSite : ConstantSite {
  uint32_t position = 0;

  using ConstantSite::ConstantSite;
};
Value get_class_variable(Here here, ClassVariableSite& site, Value running);
void set_class_variable(Here here, ClassVariableSite& site, Value running, Value value);

}  // namespace rb

#endif  // RUNTIME_DEFINITIONS_H_
