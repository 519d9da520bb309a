// Defines Ruby methods from typed C++ functions. A function's parameters are its Ruby signature:
//
//   mrb_value fill(mrb_state*, mrb_value self, mrb_value required, Optional, Rest, Block);
//
// so that arity is stated once and no format string is parsed on a call.
#ifndef MRUBY_COLLECTIONS_METHODS_H
#define MRUBY_COLLECTIONS_METHODS_H

#include <mruby.h>
#include <mruby/presym.h>
#include <mruby/vm.h>

#include <type_traits>
#include <utility>

namespace collections {

// An argument that may be left out.
struct Optional {
  mrb_value value = mrb_undef_value();
  explicit operator bool() const { return !mrb_undef_p(value); }
  bool given_and_not_nil() const { return !mrb_undef_p(value) && !mrb_nil_p(value); }
  mrb_value or_nil() const { return mrb_undef_p(value) ? mrb_nil_value() : value; }
};

// All remaining arguments. Two words, so that it is passed in registers.
struct Rest {
  const mrb_value* values;
  mrb_int size : 56;
  bool keywords : 8;  // the last one is a Hash that was written as keywords
  Rest(mrb_int size = 0, const mrb_value* values = nullptr, bool keywords = false)
      : values(values), size(size), keywords(keywords) {}
  const mrb_value* begin() const { return values; }
  const mrb_value* end() const { return values + size; }
  mrb_value operator[](mrb_int i) const { return values[i]; }
  Rest drop(mrb_int n) const { return {size - n, values + n, keywords && size > n}; }
};

// It may live on its caller's stack: only `kept` gives a value that can be stored.
struct Block {
  mrb_value proc = mrb_nil_value();
  explicit operator bool() const { return !mrb_nil_p(proc); }
  mrb_value kept(mrb_state* mrb) const { return mrb_vm_keep_block(mrb, proc); }
};

// The receiver of a method that needs only its elements, one after another.
struct Items {
  mrb_value source;
  bool direct = false;  // read an Array's storage even if its `each` is overridden
  Items(mrb_value source, bool direct = false) : source(source), direct(direct) {}
};

struct Arguments {
  Rest all;
  Block block;
};

// The running C method's arguments, of which there must be from `min` to `max` (-1: any number).
inline Arguments arguments(mrb_state* mrb, int min, int max) {
  const auto* call = mrb_vm_args(mrb);
  if (call->argc < min || (max >= 0 && call->argc > max)) mrb_argnum_error(mrb, call->argc, min, max);
  return {{call->argc, call->argv, call->keywords != 0}, {call->block}};
}

template <auto function, bool direct = false>
struct Adapter;

template <class Result, class Self, class... Parameters, Result (*function)(mrb_state*, Self, Parameters...),
          bool direct>
struct Adapter<function, direct> {
  template <class T>
  static constexpr int count = (0 + ... + std::is_same_v<T, Parameters>);
  static constexpr int min = count<mrb_value>;
  static constexpr int max = count<Rest> ? -1 : min + count<Optional>;
  static constexpr mrb_aspec aspec = MRB_ARGS_ARG(min, count<Optional>) |
                                     (count<Rest> ? MRB_ARGS_REST() : 0) |
                                     (count<Block> ? MRB_ARGS_BLOCK() : 0);

  template <class T>
  static T parameter(const Arguments& given, mrb_int i) {
    if constexpr (std::is_same_v<T, mrb_value>) return given.all[i];
    if constexpr (std::is_same_v<T, Optional>)
      return i < given.all.size ? Optional{given.all[i]} : Optional{};
    if constexpr (std::is_same_v<T, Rest>) return given.all.drop(i < given.all.size ? i : given.all.size);
    if constexpr (std::is_same_v<T, Block>) return given.block;
  }

  template <size_t... i>
  static Result apply(mrb_state* mrb, mrb_value self, std::index_sequence<i...>) {
    [[maybe_unused]] Arguments given = arguments(mrb, min, max);
    if constexpr (direct) {
      return function(mrb, Items(self, true), parameter<Parameters>(given, i)...);
    } else {
      return function(mrb, self, parameter<Parameters>(given, i)...);
    }
  }

  static mrb_value call(mrb_state* mrb, mrb_value self) {
    Result result = apply(mrb, self, std::index_sequence_for<Parameters...>());
    if constexpr (std::is_same_v<Result, bool>) {
      return mrb_bool_value(result);
    } else if constexpr (std::is_same_v<Result, mrb_int>) {
      return mrb_int_value(mrb, result);
    } else {
      return result;
    }
  }
};

// The methods of one class or module. Each call takes every name that the method goes by.
class Methods {
 public:
  Methods(mrb_state* mrb, RClass* owner) : mrb_(mrb), owner_(owner) {}
  Methods singleton() const { return {mrb_, mrb_singleton_class_ptr(mrb_, mrb_obj_value(owner_))}; }

  template <auto function, class... Names>
  void define(Names... names) const {
    (add(names, Adapter<function>::call, Adapter<function>::aspec), ...);
  }

  // Gives Array a method of Enumerable's that does not go through `each`.
  template <auto function, class... Names>
  void define_direct(Names... names) const {
    (add(names, Adapter<function, true>::call, Adapter<function, true>::aspec), ...);
  }

 private:
  void add(mrb_sym name, mrb_func_t function, mrb_aspec aspec) const {
    mrb_define_method_id(mrb_, owner_, name, function, aspec);
  }

  mrb_state* mrb_;
  RClass* owner_;
};

}  // namespace collections

#endif
