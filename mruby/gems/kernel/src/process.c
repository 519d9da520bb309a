/* Process: clocks, sleeping, and how a child ended. */
#include "kernel.h"

#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#ifdef __aarch64__
#define PROCESSOR "aarch64"
#else
#define PROCESSOR "x86_64"
#endif

static mrb_value process_clock_gettime(mrb_state *mrb, mrb_value self) {
  static const struct {
    const char *name;
    mrb_int nanoseconds;
  } units[] = {{"second", 1000000000}, {"millisecond", 1000000}, {"microsecond", 1000}, {"nanosecond", 1}};
  mrb_int clock;
  mrb_value unit = mrb_nil_value();
  struct timespec now;
  mrb_get_args(mrb, "i|o", &clock, &unit);
  if (clock_gettime((clockid_t)clock, &now)) mrb_sys_fail(mrb, "clock_gettime");
  mrb_int elapsed = now.tv_sec * 1000000000 + now.tv_nsec;
  const char *name = mrb_nil_p(unit)      ? "float_second"
                     : mrb_symbol_p(unit) ? mrb_sym_name(mrb, mrb_symbol(unit))
                                          : "";
  size_t float_prefix = strncmp(name, "float_", 6) ? 0 : 6;
  for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
    if (strcmp(name + float_prefix, units[i].name)) continue;
    return float_prefix ? mrb_float_value(mrb, (double)elapsed / units[i].nanoseconds)
                        : mrb_int_value(mrb, elapsed / units[i].nanoseconds);
  }
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "unexpected unit: %v", unit);
}

struct timespec kernel_interval(mrb_state *mrb, mrb_value seconds) {
  if (!mrb_obj_is_kind_of(mrb, seconds, mrb_class_get_id(mrb, MRB_SYM(Numeric)))) {
    mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T into time interval", seconds);
  }
  double value = mrb_as_float(mrb, seconds);
  if (value < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "time interval must not be negative");
  if (!(value < 0x1p62)) mrb_raisef(mrb, E_RANGE_ERROR, "%v out of Time range", seconds);
  return (struct timespec){(time_t)value, (long)((value - (time_t)value) * 1e9)};
}

static mrb_value f_sleep(mrb_state *mrb, mrb_value self) {
  mrb_value seconds = mrb_nil_value();
  mrb_get_args(mrb, "|o", &seconds);
  kernel_flush(stdout);
  kernel_raise_pending_signal(mrb);
  while (mrb_nil_p(seconds) && pause()) kernel_raise_pending_signal(mrb);
  struct timespec asked = kernel_interval(mrb, seconds), left = asked;
  while (nanosleep(&left, &left) && errno == EINTR) kernel_raise_pending_signal(mrb);
  return mrb_int_value(mrb, asked.tv_sec + (asked.tv_nsec >= 500000000));
}

int kernel_wait(mrb_state *mrb, int pid, int flags) {
  int status = 0;
  pid = TEMP_FAILURE_RETRY(waitpid(pid, &status, flags));
  if (pid <= 0) return pid;
  struct RClass *cls = mrb_class_get_under_id(mrb, mrb_module_get_id(mrb, MRB_SYM(Process)), MRB_SYM(Status));
  mrb_value result = mrb_obj_new(mrb, cls, 0, NULL);
  mrb_iv_set(mrb, result, MRB_SYM(pid), mrb_fixnum_value(pid));
  mrb_iv_set(mrb, result, MRB_SYM(status), mrb_fixnum_value(status));
  SET_GLOBAL("$?", result);
  kernel_raise_pending_signal(mrb);
  return pid;
}

static mrb_value process_wait(mrb_state *mrb, mrb_value self) {
  mrb_int wanted = -1, flags = 0;
  mrb_get_args(mrb, "|ii", &wanted, &flags);
  int pid = kernel_wait(mrb, (int)wanted, (int)flags);
  if (pid < 0) mrb_sys_fail(mrb, NULL);
  return pid ? mrb_fixnum_value(pid) : mrb_nil_value();
}

static mrb_value process_wait2(mrb_state *mrb, mrb_value self) {
  mrb_value pid = process_wait(mrb, self);
  return mrb_nil_p(pid) ? pid : mrb_assoc_new(mrb, pid, GLOBAL("$?"));
}

static mrb_value process_pid(mrb_state *mrb, mrb_value self) { return mrb_fixnum_value(getpid()); }
static mrb_value process_ppid(mrb_state *mrb, mrb_value self) { return mrb_fixnum_value(getppid()); }
static mrb_value process_uid(mrb_state *mrb, mrb_value self) { return mrb_fixnum_value(getuid()); }

static mrb_value status_pid(mrb_state *mrb, mrb_value self) { return mrb_iv_get(mrb, self, MRB_SYM(pid)); }
static mrb_value status_to_i(mrb_state *mrb, mrb_value self) {
  return mrb_iv_get(mrb, self, MRB_SYM(status));
}
static int bits(mrb_state *mrb, mrb_value self) { return (int)mrb_as_int(mrb, status_to_i(mrb, self)); }
static mrb_value status_exited_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(WIFEXITED(bits(mrb, self)));
}
static mrb_value status_signaled_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(WIFSIGNALED(bits(mrb, self)));
}

static mrb_value status_exitstatus(mrb_state *mrb, mrb_value self) {
  return WIFEXITED(bits(mrb, self)) ? mrb_fixnum_value(WEXITSTATUS(bits(mrb, self))) : mrb_nil_value();
}

static mrb_value status_termsig(mrb_state *mrb, mrb_value self) {
  return WIFSIGNALED(bits(mrb, self)) ? mrb_fixnum_value(WTERMSIG(bits(mrb, self))) : mrb_nil_value();
}

static mrb_value status_success_p(mrb_state *mrb, mrb_value self) {
  return WIFEXITED(bits(mrb, self)) ? mrb_bool_value(bits(mrb, self) == 0) : mrb_nil_value();
}

static mrb_value status_equal(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  return mrb_bool_value(mrb_obj_eq(mrb, self, other) || mrb_equal(mrb, status_to_i(mrb, self), other));
}

static mrb_value status_to_s(mrb_state *mrb, mrb_value self) {
  int status = bits(mrb, self);
  if (WIFEXITED(status)) return mrb_format(mrb, "pid %v exit %d", status_pid(mrb, self), WEXITSTATUS(status));
  return mrb_format(mrb, "pid %v signal %d", status_pid(mrb, self), WTERMSIG(status));
}

static mrb_value status_inspect(mrb_state *mrb, mrb_value self) {
  return mrb_format(mrb, "#<%T: %v>", self, status_to_s(mrb, self));
}

void kernel_init_process(mrb_state *mrb) {
  struct RClass *process = mrb_define_module_id(mrb, MRB_SYM(Process));
  struct RClass *status = mrb_define_class_under_id(mrb, process, MRB_SYM(Status), mrb->object_class);
  mrb_define_const(mrb, process, "CLOCK_REALTIME", mrb_fixnum_value(CLOCK_REALTIME));
  mrb_define_const(mrb, process, "CLOCK_MONOTONIC", mrb_fixnum_value(CLOCK_MONOTONIC));
  mrb_define_const(mrb, process, "CLOCK_MONOTONIC_RAW", mrb_fixnum_value(CLOCK_MONOTONIC_RAW));
  mrb_define_const(mrb, process, "CLOCK_PROCESS_CPUTIME_ID", mrb_fixnum_value(CLOCK_PROCESS_CPUTIME_ID));
  mrb_define_const(mrb, process, "CLOCK_THREAD_CPUTIME_ID", mrb_fixnum_value(CLOCK_THREAD_CPUTIME_ID));
  mrb_define_const(mrb, process, "WNOHANG", mrb_fixnum_value(WNOHANG));
  mrb_define_global_const(mrb, "RUBY_PLATFORM",
                          mrb_obj_freeze(mrb, mrb_str_new_lit(mrb, PROCESSOR "-linux")));
  SET_GLOBAL("$$", process_pid(mrb, mrb_nil_value()));
  FUNCTION("sleep", f_sleep, MRB_ARGS_OPT(1));
  CLASS_METHOD(process, "clock_gettime", process_clock_gettime, MRB_ARGS_ARG(1, 1));
  CLASS_METHOD(process, "pid", process_pid, MRB_ARGS_NONE());
  CLASS_METHOD(process, "ppid", process_ppid, MRB_ARGS_NONE());
  CLASS_METHOD(process, "uid", process_uid, MRB_ARGS_NONE());
  CLASS_METHOD(process, "wait", process_wait, MRB_ARGS_OPT(2));
  CLASS_METHOD(process, "waitpid", process_wait, MRB_ARGS_OPT(2));
  CLASS_METHOD(process, "wait2", process_wait2, MRB_ARGS_OPT(2));
  METHOD(status, "pid", status_pid, MRB_ARGS_NONE());
  METHOD(status, "to_i", status_to_i, MRB_ARGS_NONE());
  METHOD(status, "exited?", status_exited_p, MRB_ARGS_NONE());
  METHOD(status, "signaled?", status_signaled_p, MRB_ARGS_NONE());
  METHOD(status, "exitstatus", status_exitstatus, MRB_ARGS_NONE());
  METHOD(status, "termsig", status_termsig, MRB_ARGS_NONE());
  METHOD(status, "success?", status_success_p, MRB_ARGS_NONE());
  METHOD(status, "==", status_equal, MRB_ARGS_REQ(1));
  METHOD(status, "to_s", status_to_s, MRB_ARGS_NONE());
  METHOD(status, "inspect", status_inspect, MRB_ARGS_NONE());
}
