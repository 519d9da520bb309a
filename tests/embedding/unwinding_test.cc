// Which destructors run when Ruby unwinds a host's frames. The argument says whether they should.
#include <mruby.h>
#include <mruby/string.h>
#include <mruby/throw.h>

#include <cstdio>
#include <cstring>

extern "C" void unwinding_init(mrb_state *);

namespace {

struct Guard {
  mrb_state *mrb;
  mrb_value name;
  ~Guard() { mrb_funcall(mrb, mrb_top_self(mrb), "destroyed", 1, name); }
};

mrb_value guarded(mrb_state *mrb, mrb_value) {
  mrb_value name, block;
  mrb_get_args(mrb, "o&", &name, &block);
  Guard guard{mrb, name};
  return mrb_yield_argv(mrb, block, 0, nullptr);
}

struct Flag {
  volatile bool *raised;
  ~Flag() { *raised = true; }
};

volatile bool left_try;

mrb_value attempt(mrb_state *mrb, mrb_value) {
  mrb_value block;
  mrb_get_args(mrb, "&", &block);
  mrb_jmpbuf buffer, *outer = mrb->jmp;
  MRB_TRY(&buffer) {
    Flag flag{&left_try};
    mrb->jmp = &buffer;
    mrb_yield_argv(mrb, block, 0, nullptr);
  }
  MRB_CATCH(&buffer) {}
  MRB_END_EXC(&buffer);
  mrb->jmp = outer;
  mrb_value error = mrb_obj_value(mrb->exc);
  mrb->exc = nullptr;
  return error;
}

const struct {
  const char *method, *with_destructors, *without;
} kCases[] = {
    {"raising", "inner ensure outer boom", "ensure boom"},
    {"breaking", "outer broke", "broke"},
    {"throwing", "outer thrown", "thrown"},
    {"returning", "outer returned", "returned"},
    {"in_a_fiber", "outer stop", "stop"},
    {"overflowing", "outer overflow", "overflow"},
    {"in_a_try", "caught", "caught"},
};

}  // namespace

int main(int, char **argv) {
  bool on = std::strcmp(argv[1], "on") == 0;
  mrb_state *mrb = mrb_open();
  mrb_define_method(mrb, mrb->object_class, "guarded", guarded, MRB_ARGS_REQ(1) | MRB_ARGS_BLOCK());
  mrb_define_method(mrb, mrb->object_class, "attempt", attempt, MRB_ARGS_BLOCK());
  unwinding_init(mrb);
  int failures = 0;
  for (const auto &test : kCases) {
    const char *want = on ? test.with_destructors : test.without;
    mrb_value result = mrb_funcall(mrb, mrb_top_self(mrb), test.method, 0);
    if (mrb->exc) {
      mrb_print_error(mrb);
      return 1;
    }
    const char *got = mrb_string_cstr(mrb, result);
    if (std::strcmp(got, want) != 0) {
      std::printf("%s: got \"%s\", want \"%s\"\n", test.method, got, want);
      failures++;
    }
  }
  if (left_try != on) {
    std::printf("the destructor inside MRB_TRY %s\n", on ? "did not run" : "ran");
    failures++;
  }
  mrb_close(mrb);
  return failures;
}
