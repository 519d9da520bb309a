/* ENV. Apart from single names, its methods are those of a Hash copy of the environment. */
#include "kernel.h"

#include <time.h>

static const char *env_text(mrb_state *mrb, mrb_value value) {
  return kernel_path_cstr(mrb, mrb_str_coerce(mrb, value));
}

static mrb_value lookup(mrb_state *mrb, mrb_value name) {
  const char *value = getenv(env_text(mrb, name));
  return value ? mrb_obj_freeze(mrb, mrb_str_new_cstr(mrb, value)) : mrb_nil_value();
}

static int store(mrb_state *mrb, mrb_value name, mrb_value value, void *unused) {
  const char *key = env_text(mrb, name);
  if (mrb_nil_p(value) ? unsetenv(key) : setenv(key, env_text(mrb, value), 1)) mrb_sys_fail(mrb, key);
  if (!strcmp(key, "TZ")) tzset();
  return 0;
}

static mrb_value env_aref(mrb_state *mrb, mrb_value self) { return lookup(mrb, mrb_get_arg1(mrb)); }
static mrb_value env_key_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(!mrb_nil_p(env_aref(mrb, self)));
}
static mrb_value env_to_s(mrb_state *mrb, mrb_value self) { return mrb_str_new_lit(mrb, "ENV"); }

static mrb_value env_aset(mrb_state *mrb, mrb_value self) {
  mrb_value name, value;
  mrb_get_args(mrb, "oo", &name, &value);
  store(mrb, name, value, NULL);
  return value;
}

static mrb_value env_fetch(mrb_state *mrb, mrb_value self) {
  mrb_value name, fallback = mrb_undef_value(), block;
  mrb_get_args(mrb, "o|o&", &name, &fallback, &block);
  mrb_value value = lookup(mrb, name);
  if (!mrb_nil_p(value)) return value;
  if (!mrb_nil_p(block)) return mrb_yield(mrb, block, name);
  if (!mrb_undef_p(fallback)) return fallback;
  mrb_value error = mrb_exc_new_str(mrb, E_KEY_ERROR, mrb_format(mrb, "key not found: %!v", name));
  mrb_iv_set(mrb, error, MRB_SYM(key), name);
  mrb_iv_set(mrb, error, MRB_SYM(receiver), self);
  mrb_exc_raise(mrb, error);
}

static mrb_value env_to_hash(mrb_state *mrb, mrb_value self) {
  mrb_value hash = mrb_hash_new(mrb);
  for (char **entry = environ; entry && *entry; entry++) {
    const char *equals = strchr(*entry, '=');
    if (equals)
      mrb_hash_set(mrb, hash, mrb_str_new(mrb, *entry, equals - *entry), mrb_str_new_cstr(mrb, equals + 1));
  }
  return hash;
}

static mrb_value call_on(mrb_state *mrb, mrb_value self, mrb_value copy) {
  const mrb_value *argv;
  mrb_int argc;
  mrb_value block;
  mrb_get_args(mrb, "*&", &argv, &argc, &block);
  mrb_value result = mrb_funcall_with_block(mrb, copy, mrb_get_mid(mrb), argc, argv, block);
  return mrb_obj_eq(mrb, result, copy) && mrb_get_mid(mrb) != MRB_SYM(to_h) ? self : result;
}

static mrb_value env_query(mrb_state *mrb, mrb_value self) {
  return call_on(mrb, self, env_to_hash(mrb, self));
}

static int remove_if_absent(mrb_state *mrb, mrb_value name, mrb_value value, void *kept) {
  return mrb_hash_key_p(mrb, *(mrb_value *)kept, name) ? 0 : store(mrb, name, mrb_nil_value(), NULL);
}

static mrb_value env_change(mrb_state *mrb, mrb_value self) {
  mrb_value before = env_to_hash(mrb, self), after = mrb_hash_dup(mrb, before),
            result = call_on(mrb, self, after);
  mrb_hash_foreach(mrb, mrb_hash_ptr(after), store, NULL);
  mrb_hash_foreach(mrb, mrb_hash_ptr(before), remove_if_absent, &after);
  return result;
}

void kernel_init_env(mrb_state *mrb) {
  const mrb_sym queries[] = {MRB_SYM(each),   MRB_SYM(each_pair), MRB_SYM(each_key),  MRB_SYM(each_value),
                             MRB_SYM(keys),   MRB_SYM(values),    MRB_SYM(values_at), MRB_SYM(to_h),
                             MRB_SYM(to_a),   MRB_SYM(size),      MRB_SYM(length),    MRB_SYM_Q(empty),
                             MRB_SYM(select), MRB_SYM(filter),    MRB_SYM(reject),    MRB_SYM(slice),
                             MRB_SYM(except), MRB_SYM(key),       MRB_SYM_Q(value),   MRB_SYM_Q(has_value),
                             MRB_SYM(assoc),  MRB_SYM(invert),    MRB_SYM(inspect)};
  const mrb_sym changes[] = {MRB_SYM(delete),   MRB_SYM(delete_if), MRB_SYM(keep_if),
                             MRB_SYM_B(select), MRB_SYM_B(reject),  MRB_SYM(update),
                             MRB_SYM_B(merge),  MRB_SYM(replace),   MRB_SYM(clear)};
  mrb_value env = mrb_obj_new(mrb, mrb->object_class, 0, NULL);
  struct RClass *cls = mrb_class_ptr(mrb_singleton_class(mrb, env));
  mrb_define_global_const(mrb, "ENV", env);
  mrb_include_module(mrb, cls, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  for (size_t i = 0; i < sizeof(queries) / sizeof(*queries); i++)
    mrb_define_method_id(mrb, cls, queries[i], env_query, MRB_ARGS_ANY());
  for (size_t i = 0; i < sizeof(changes) / sizeof(*changes); i++)
    mrb_define_method_id(mrb, cls, changes[i], env_change, MRB_ARGS_ANY());
  METHOD(cls, "[]", env_aref, MRB_ARGS_REQ(1));
  METHOD(cls, "[]=", env_aset, MRB_ARGS_REQ(2));
  METHOD(cls, "store", env_aset, MRB_ARGS_REQ(2));
  METHOD(cls, "fetch", env_fetch, MRB_ARGS_ARG(1, 1));
  METHOD(cls, "key?", env_key_p, MRB_ARGS_REQ(1));
  METHOD(cls, "has_key?", env_key_p, MRB_ARGS_REQ(1));
  METHOD(cls, "include?", env_key_p, MRB_ARGS_REQ(1));
  METHOD(cls, "member?", env_key_p, MRB_ARGS_REQ(1));
  METHOD(cls, "to_hash", env_to_hash, MRB_ARGS_NONE());
  METHOD(cls, "to_s", env_to_s, MRB_ARGS_NONE());
}
