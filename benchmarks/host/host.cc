// Calls between a C++ host and Ruby, in both directions.
//
//   host FRAMES [rules.rb]
//
// With a file, it interprets that in place of the compiled rules.

#include <mruby.h>
#include <mruby/compile.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "benchmarks/host/rules.h"

static mrb_int seed = 1, logged = 0;

static mrb_value roll(mrb_state *mrb, mrb_value) {
  mrb_int sides;
  mrb_get_args(mrb, "i", &sides);
  seed = seed * 48271 % 2147483647;
  return mrb_int_value(mrb, seed % sides + 1);
}

static mrb_value clamp(mrb_state *mrb, mrb_value) {
  mrb_float value, low, high;
  mrb_get_args(mrb, "fff", &value, &low, &high);
  return mrb_float_value(mrb, std::clamp(value, low, high));
}

static mrb_value log_line(mrb_state *mrb, mrb_value) {
  const char *text;
  mrb_int length;
  mrb_get_args(mrb, "s", &text, &length);
  logged += length;
  return mrb_nil_value();
}

static bool load_rules(mrb_state *mrb, const char *path) {
  if (!path) {
    rules_init(mrb);
  } else if (FILE *file = std::fopen(path, "r")) {
    mrb_load_file(mrb, file);
    std::fclose(file);
  } else {
    std::perror(path);
    return false;
  }
  return !mrb->exc;
}

static void play(mrb_state *mrb, long frames) {
  mrb_value monsters[100];
  for (mrb_value &monster : monsters) {
    mrb_value name = mrb_str_new_cstr(mrb, "troll");
    monster = mrb_obj_new(mrb, mrb_class_get(mrb, "Monster"), 1, &name);
  }
  mrb_sym update = mrb_intern_lit(mrb, "update"), hit = mrb_intern_lit(mrb, "hit");
  mrb_value kinds[] = {mrb_symbol_value(mrb_intern_lit(mrb, "fire")),
                       mrb_symbol_value(mrb_intern_lit(mrb, "ice"))};
  mrb_int health = 0;
  int arena = mrb_gc_arena_save(mrb);
  for (long frame = 0; frame < frames; frame++) {
    for (mrb_value monster : monsters) {
      mrb_funcall_id(mrb, monster, update, 1, mrb_float_value(mrb, 0.016));
      mrb_funcall_id(mrb, monster, hit, 2, kinds[frame % 2], mrb_int_value(mrb, seed % 9));
      health += mrb_integer(mrb_funcall(mrb, monster, "health", 0));
      mrb_gc_arena_restore(mrb, arena);
    }
  }
  std::printf("health %" MRB_PRId " logged %" MRB_PRId "\n", health, logged);
}

int main(int argc, char **argv) {
  mrb_state *mrb = mrb_open();
  RClass *host = mrb_define_module(mrb, "Host");
  mrb_define_module_function(mrb, host, "roll", roll, MRB_ARGS_REQ(1));
  mrb_define_module_function(mrb, host, "clamp", clamp, MRB_ARGS_REQ(3));
  mrb_define_module_function(mrb, host, "log", log_line, MRB_ARGS_REQ(1));
  bool loaded = argc > 1 && load_rules(mrb, argv[2]);
  if (loaded) play(mrb, std::atol(argv[1]));
  mrb_close(mrb);
  return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}
