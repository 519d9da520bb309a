// A host that runs compiled Ruby in several states at once, each on a thread of its own.

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/string.h>

#include <cstdio>
#include <future>
#include <string>
#include <vector>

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
  std::vector<std::future<std::string>> shops;
  for (int discount : {0, 10, 20, 30}) shops.push_back(std::async(std::launch::async, run_shop, discount));
  for (auto &shop : shops) std::puts(shop.get().c_str());
}
