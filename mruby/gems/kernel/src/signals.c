/* SIGINT, SIGTERM and SIGHUP become exceptions. The handler only notes the signal; it is raised at the next
 * call, input, output or wait. A loop that gets to none of those is ended by a timer, with its output
 * flushed. */
#include "kernel.h"

#include <signal.h>
#include <sys/time.h>

#include <mruby/vm_internal.h>

enum { TICK_MICROSECONDS = 5000, TICKS_OF_GRACE = 60 };

static mrb_state *volatile running;
static volatile sig_atomic_t pending, ticks;
_Thread_local volatile sig_atomic_t kernel_in_stdio;

mrb_noreturn void kernel_die_of(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  _exit(128 + number);
}

static void set_timer(long microseconds) {
  setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void handle(int number) {
  int error = errno;
  if (number != SIGALRM && !pending) {
    pending = number;
    ticks = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART}, NULL);
    set_timer(TICK_MICROSECONDS);
  } else if (pending && ++ticks > TICKS_OF_GRACE) {
    /* A write that is under way may finish, unless the signal comes again. */
    if (!kernel_in_stdio) kernel_flush(NULL);
    if (!kernel_in_stdio || number != SIGALRM) kernel_die_of(pending);
  }
  /* Each tick does this again, in case a switch of Fibers has undone it. */
  if (pending && running && !in_host(running)) running->stack_limit = INTERRUPTING_LIMIT;
  errno = error;
}

int kernel_flush(FILE *file) {
  kernel_in_stdio++;
  int status = fflush(file);
  kernel_in_stdio--;
  return status;
}

void kernel_catch_signals(mrb_state *mrb) {
  running = mrb;
  if (!mrb) return;
  mrb->vm->interrupt = kernel_raise_pending_signal;
  static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
  /* Without SA_RESTART, stdio would drop the buffer that it was writing. */
  struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART}, inherited;
  for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) {
    if (!sigaction(caught[i], NULL, &inherited) && inherited.sa_handler != SIG_IGN)
      sigaction(caught[i], &action, NULL);
  }
}

void kernel_raise_pending_signal(mrb_state *mrb) {
  int number = pending;
  if (!number) return;
  pending = 0;
  set_timer(0);
  mrb_vm_end_interruption(mrb);
  const char *message = number == SIGINT ? "" : number == SIGTERM ? "SIGTERM" : "SIGHUP";
  struct RClass *cls =
      mrb_class_get_id(mrb, number == SIGINT ? MRB_SYM(Interrupt) : MRB_SYM(SignalException));
  mrb_value error = mrb_exc_new(mrb, cls, message, strlen(message));
  mrb_iv_set(mrb, error, MRB_SYM(signo), mrb_fixnum_value(number));
  mrb_exc_raise(mrb, error);
}

int kernel_signal_of(mrb_state *mrb, mrb_value error) {
  if (mrb_obj_is_kind_of(mrb, error, mrb_class_get_id(mrb, MRB_SYM(Interrupt)))) return SIGINT;
  mrb_value number = mrb_exception_p(error) ? mrb_iv_get(mrb, error, MRB_SYM(signo)) : mrb_nil_value();
  return mrb_fixnum_p(number) ? (int)mrb_fixnum(number) : 0;
}

static mrb_value signal_number(mrb_state *mrb, mrb_value self) {
  int number = kernel_signal_of(mrb, self);
  return number ? mrb_fixnum_value(number) : mrb_nil_value();
}

void kernel_init_signals(mrb_state *mrb) {
  struct RClass *cls = mrb_define_class_id(mrb, MRB_SYM(SignalException), E_EXCEPTION);
  mrb_define_class_id(mrb, MRB_SYM(Interrupt), cls);
  METHOD(cls, "signo", signal_number, MRB_ARGS_NONE());
}
