// A host that runs compiled Ruby in one state after another.

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/string.h>

#include <cstdio>
#include <string>

#include "examples/embed/pricing.h"

static std::string run_shop(int discount) {
  mrb_state *mrb = mrb_open();
  pricing_init(mrb);
  mrb_value pricing = mrb_obj_value(mrb_module_get(mrb, "Pricing"));
  mrb_funcall(mrb, pricing, "discount=", 1, mrb_int_value(mrb, discount));

  mrb_value basket = mrb_ary_new(mrb);
  mrb_int takings = 0;
  for (int price = 1; price <= 1000; price++) {
    int arena = mrb_gc_arena_save(mrb);
    mrb_ary_push(mrb, basket, mrb_int_value(mrb, price * 100));
    takings += mrb_integer(mrb_funcall(mrb, pricing, "total", 1, basket));
    mrb_gc_arena_restore(mrb, arena);
  }
  std::string report = std::to_string(discount) + "% off: " + std::to_string(takings);

  // An exception that reaches the host is left in mrb->exc.
  mrb_funcall(mrb, pricing, "total", 1, mrb_ary_new(mrb));
  if (mrb->exc) {
    mrb_value error = mrb_obj_value(mrb->exc);
    mrb->exc = nullptr;
    report += std::string(", then ") + mrb_string_cstr(mrb, mrb_funcall(mrb, error, "message", 0));
  }
  mrb_close(mrb);
  return report;
}

int main() {
  for (int discount = 0; discount <= 30; discount += 10) std::puts(run_shop(discount).c_str());
}
