// Several states on each of several threads, and what is left when they have closed. They interpret the
// file that the argument names, or without one run it compiled.
#include <malloc.h>
#include <mruby.h>
#include <mruby/compile.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

extern "C" __attribute__((weak)) void states_init(mrb_state *);
extern "C" __attribute__((weak)) size_t __sanitizer_get_heap_size();

namespace {

constexpr int kThreads = 4, kStatesPerThread = 3, kRounds = 3;

std::string read_file(const char *path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void check(mrb_state *mrb, bool passed, const char *what) {
  if (passed && !(mrb && mrb->exc)) return;
  if (mrb) mrb_print_error(mrb);
  std::fprintf(stderr, "failed: %s\n", what);
  std::abort();
}

void work(mrb_state *mrb) {
  mrb_value self = mrb_top_self(mrb);
  check(mrb, mrb_equal(mrb, mrb_funcall(mrb, self, "work", 0), mrb_funcall(mrb, self, "expected", 0)),
        "a state sees only its own definitions");
}

template <class Job>
void on_threads(Job job) {
  std::vector<std::thread> threads;
  for (int i = 0; i < kThreads; i++) threads.emplace_back(job, i);
  for (std::thread &thread : threads) thread.join();
}

void run_states(const std::string &source) {
  mrb_state *states[kThreads][kStatesPerThread];
  on_threads([&](int thread) {
    int id = thread * kStatesPerThread;
    for (mrb_state *&mrb : states[thread]) {
      mrb = mrb_open();
      mrb_define_global_const(mrb, "ID", mrb_fixnum_value(id++));
      if (source.empty()) {
        states_init(mrb);
      } else {
        mrb_load_string(mrb, source.c_str());
      }
      check(mrb, true, "the program loads");
    }
    for (int round = 0; round < kRounds; round++) {
      for (mrb_state *mrb : states[thread]) work(mrb);
    }
  });
  // A state may pass to another thread, suspended Fibers and all.
  on_threads([&](int thread) {
    for (mrb_state *mrb : states[(thread + 1) % kThreads]) {
      work(mrb);
      mrb_close(mrb);
    }
  });
}

struct Usage {
  long malloced, files, mapped_pages;
};

Usage usage() {
  malloc_trim(0);  // Or else a free below might.
  long pages = std::stol(read_file("/proc/self/statm"));
  long files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  struct mallinfo2 heap = mallinfo2();
  return {long(heap.uordblks + heap.hblkhd), files, pages - long(heap.arena / 4096)};
}

}  // namespace

int main(int argc, char **argv) {
  mallopt(M_ARENA_MAX, 1);
  std::string source = argc > 1 ? read_file(argv[1]) : "";
  run_states(source);  // The C library keeps thread stacks and time zones from the first time.
  Usage before = usage();
  run_states(source);
  Usage after = usage();
  std::printf("left: %ld bytes, %ld files, %ld pages\n", after.malloced - before.malloced,
              after.files - before.files, after.mapped_pages - before.mapped_pages);
  std::fflush(stdout);
  check(nullptr, after.files == before.files, "files are closed");
  if (__sanitizer_get_heap_size) return 0;  // A sanitizer has its own malloc.
  // The C library's own caches vary, but by less than its smallest block for each state.
  check(nullptr, after.malloced - before.malloced < kThreads * kStatesPerThread * 32, "memory is freed");
  check(nullptr, after.mapped_pages <= before.mapped_pages, "stacks and machine code are unmapped");
}
