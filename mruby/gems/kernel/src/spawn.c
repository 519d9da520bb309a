/* Running other programs: system, spawn, exec, fork, backquotes and IO.popen. */
#include "stream.h"

#include <spawn.h>

typedef struct {
  char **argv, **envp;
  const char *directory;
  /* What becomes each standard descriptor: a descriptor of ours, a file, or -1 and NULL. */
  int descriptors[3];
  const char *paths[3];
  mrb_bool errors_to_output;
} command;

static char **string_list(mrb_state *mrb, mrb_int count, const mrb_value *values) {
  char **list = mrb_alloca(mrb, (count + 1) * sizeof(char *));
  for (mrb_int i = 0; i < count; i++) list[i] = (char *)kernel_path_cstr(mrb, values[i]);
  list[count] = NULL;
  return list;
}

static int add_variable(mrb_state *mrb, mrb_value name, mrb_value value, void *entries) {
  if (mrb_nil_p(value)) return 0;
  mrb_ary_push(mrb, *(mrb_value *)entries,
               mrb_format(mrb, "%v=%v", mrb_str_coerce(mrb, name), mrb_str_coerce(mrb, value)));
  return 0;
}

static char **environment_with(mrb_state *mrb, mrb_value changes) {
  mrb_value env = mrb_const_get(mrb, mrb_obj_value(mrb->object_class), MRB_SYM(ENV)),
            entries = mrb_ary_new(mrb);
  mrb_value all = mrb_ensure_hash_type(mrb, mrb_funcall_argv(mrb, env, MRB_SYM(to_hash), 0, NULL));
  mrb_hash_merge(mrb, all, changes);
  mrb_hash_foreach(mrb, mrb_hash_ptr(all), add_variable, &entries);
  return string_list(mrb, RARRAY_LEN(entries), RARRAY_PTR(entries));
}

/* 0, 1 or 2 for :in, :out or :err; else -1. */
static int standard_descriptor(mrb_state *mrb, mrb_value name) {
  mrb_sym sym = mrb_symbol_p(name) ? mrb_symbol(name) : 0;
  return sym == MRB_SYM(in) ? 0 : sym == MRB_SYM(out) ? 1 : sym == MRB_SYM(err) ? 2 : -1;
}

static int apply_option(mrb_state *mrb, mrb_value name, mrb_value value, void *data) {
  command *c = data;
  int fd = standard_descriptor(mrb, name);
  mrb_sym sym = mrb_symbol_p(name) ? mrb_symbol(name) : 0;
  if (sym == MRB_SYM(chdir)) {
    c->directory = kernel_path_cstr(mrb, value);
  } else if (fd < 0) {
    if (sym != MRB_SYM(exception)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "wrong exec option symbol: %v", name);
  } else if (mrb_string_p(value)) {
    c->paths[fd] = kernel_path_cstr(mrb, value);
  } else if (mrb_integer_p(value) || mrb_data_p(value)) {
    c->descriptors[fd] = mrb_data_p(value) ? mrb_io_fileno(mrb, value) : (int)mrb_integer(value);
  } else if (fd == 2 &&
             standard_descriptor(mrb, mrb_array_p(value) ? mrb_ary_ref(mrb, value, 1) : value) == 1) {
    c->errors_to_output = TRUE;
  } else {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "wrong exec redirect action");
  }
  return 0;
}

/* A lone string is a command line. It goes to the shell, unless it is only a program's name. */
static command parse_command(mrb_state *mrb, mrb_int count, const mrb_value *words, mrb_value options,
                             mrb_bool shell) {
  command c = {.envp = environ, .descriptors = {-1, -1, -1}};
  if (count && mrb_hash_p(words[0])) {
    c.envp = environment_with(mrb, *words++);
    count--;
  }
  if (count == 0) mrb_argnum_error(mrb, 0, 1, -1);
  c.argv = string_list(mrb, count, words);
  if (shell && count == 1 && strpbrk(c.argv[0], " \t\n*?{}[]<>()~&|\\$;'`\"#=")) {
    c.argv = string_list(
        mrb, 3, (mrb_value[]){mrb_str_new_lit(mrb, "/bin/sh"), mrb_str_new_lit(mrb, "-c"), words[0]});
  }
  if (!mrb_nil_p(options)) mrb_hash_foreach(mrb, mrb_hash_ptr(options), apply_option, &c);
  return c;
}

/* The child's pid, or -1 with errno set. */
static int start(const command *c) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; fd++) {
    if (c->descriptors[fd] >= 0) posix_spawn_file_actions_adddup2(&actions, c->descriptors[fd], fd);
    if (c->paths[fd])
      posix_spawn_file_actions_addopen(&actions, fd, c->paths[fd],
                                       fd ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY, 0644);
  }
  if (c->errors_to_output) posix_spawn_file_actions_adddup2(&actions, 1, 2);
  if (c->directory) posix_spawn_file_actions_addchdir_np(&actions, c->directory);
  kernel_flush(NULL);
  pid_t pid;
  int error = posix_spawnp(&pid, c->argv[0], &actions, NULL, c->argv, c->envp);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error ? -1 : pid;
}

static mrb_value f_spawn(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 1, -1);
  command c = parse_command(mrb, args.count, args.values, args.options, TRUE);
  int pid = start(&c);
  if (pid < 0) mrb_sys_fail(mrb, c.argv[0]);
  return mrb_fixnum_value(pid);
}

static mrb_value f_system(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 1, -1);
  command c = parse_command(mrb, args.count, args.values, args.options, TRUE);
  mrb_bool strict = mrb_test(kernel_option(mrb, &args, MRB_SYM(exception)));
  int pid = start(&c);
  if (pid < 0 && strict) mrb_sys_fail(mrb, c.argv[0]);
  if (pid < 0) return mrb_nil_value();
  kernel_wait(mrb, pid, 0);
  mrb_bool succeeded = mrb_test(mrb_funcall_argv(mrb, GLOBAL("$?"), MRB_SYM_Q(success), 0, NULL));
  if (strict && !succeeded) {
    mrb_value status = mrb_funcall_argv(mrb, GLOBAL("$?"), MRB_SYM(exitstatus), 0, NULL);
    mrb_raisef(mrb, E_RUNTIME_ERROR, "Command failed with exit %v: %v", status,
               args.values[mrb_hash_p(args.values[0])]);
  }
  return mrb_bool_value(succeeded);
}

static mrb_value f_exec(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 1, -1);
  if (!mrb_nil_p(args.options)) mrb_raise(mrb, E_NOTIMP_ERROR, "exec takes no options");
  command c = parse_command(mrb, args.count, args.values, args.options, TRUE);
  kernel_flush(NULL);
  execvpe(c.argv[0], c.argv, c.envp);
  mrb_sys_fail(mrb, c.argv[0]);
}

static mrb_value f_fork(mrb_state *mrb, mrb_value self) {
  mrb_value block = kernel_get_args(mrb, 0, 0).block;
  kernel_flush(NULL);
  int pid = fork();
  if (pid < 0) mrb_sys_fail(mrb, "fork(2)");
  if (pid) return mrb_fixnum_value(pid);
  SET_GLOBAL("$$", mrb_fixnum_value(getpid()));
  if (!mrb_nil_p(block)) exit(kernel_run_to_end(mrb, kernel_call_block, &block));
  return mrb_nil_value();
}

static mrb_value open_pipes(mrb_state *mrb, struct RClass *cls, command *c, stream_mode mode) {
  mrb_value io = stream_new(mrb, cls, -1, O_RDONLY);
  int access = mode.flags & O_ACCMODE, from[2] = {-1, -1}, to[2] = {-1, -1}, pid = -1;
  if ((access == O_WRONLY || !pipe2(from, O_CLOEXEC)) && (access == O_RDONLY || !pipe2(to, O_CLOEXEC))) {
    if (to[0] >= 0) c->descriptors[0] = to[0];
    if (from[1] >= 0) c->descriptors[1] = from[1];
    pid = start(c);
  }
  int error = errno, unused[] = {to[0], from[1], pid < 0 ? to[1] : -1, pid < 0 ? from[0] : -1};
  for (int i = 0; i < 4; i++) {
    if (unused[i] >= 0) close(unused[i]);
  }
  errno = error;
  if (pid < 0) mrb_sys_fail(mrb, c->argv[0]);
  stream *s = stream_init(mrb, io, access == O_WRONLY ? to[1] : from[0], mode);
  s->io.fd2 = access == O_RDWR ? to[1] : -1;
  s->io.pid = pid;
  s->io.sync = TRUE;
  return io;
}

static mrb_value io_s_popen(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 2);
  mrb_value words = args.values[0];
  command c = mrb_array_p(words)
                  ? parse_command(mrb, RARRAY_LEN(words), RARRAY_PTR(words), args.options, FALSE)
                  : parse_command(mrb, 1, &words, args.options, TRUE);
  mrb_value io = open_pipes(mrb, mrb_class_ptr(cls), &c, stream_parse_mode(mrb, kernel_arg(&args, 1)));
  return mrb_nil_p(args.block) ? io : kernel_yield_ensure(mrb, args.block, io, stream_close, io);
}

static mrb_value f_backquote(mrb_state *mrb, mrb_value self) {
  mrb_value line = mrb_get_arg1(mrb);
  command c = parse_command(mrb, 1, &line, mrb_nil_value(), TRUE);
  mrb_value io = open_pipes(mrb, mrb_class_get_id(mrb, MRB_SYM(IO)), &c, (stream_mode){O_RDONLY, FALSE});
  mrb_value output = stream_read(mrb, io, mrb_nil_value());
  stream_close(mrb, io);
  return output;
}

void kernel_init_spawn(mrb_state *mrb) {
  FUNCTION("spawn", f_spawn, MRB_ARGS_ANY());
  FUNCTION("exec", f_exec, MRB_ARGS_ANY());
  FUNCTION("fork", f_fork, MRB_ARGS_BLOCK());
  CLASS_METHOD(mrb_module_get_id(mrb, MRB_SYM(Process)), "fork", f_fork, MRB_ARGS_BLOCK());
  FUNCTION("system", f_system, MRB_ARGS_ANY());
  FUNCTION("`", f_backquote, MRB_ARGS_REQ(1));
  CLASS_METHOD(mrb_module_get_id(mrb, MRB_SYM(Process)), "spawn", f_spawn, MRB_ARGS_ANY());
  CLASS_METHOD(mrb_class_get_id(mrb, MRB_SYM(IO)), "popen", io_s_popen, MRB_ARGS_ANY());
}
