#include <mruby.h>
#include <mruby/adler32.h>
#include <mruby/presym.h>
#include <mruby/variable.h>

enum { MODULUS = 65521 };

uint32_t adler32_update(uint32_t sum, const char *bytes, size_t size) {
  uint32_t low = sum & 0xffff, high = sum >> 16;
  for (size_t i = 0; i < size; i++) {
    low = (low + (uint8_t)bytes[i]) % MODULUS;
    high = (high + low) % MODULUS;
  }
  return high << 16 | low;
}

static mrb_value update(mrb_state *mrb, mrb_value self) {
  const char *bytes;
  mrb_int size;
  mrb_get_args(mrb, "s", &bytes, &size);
  uint32_t sum = (uint32_t)mrb_as_int(mrb, mrb_iv_get(mrb, self, MRB_IVSYM(checksum)));
  mrb_iv_set(mrb, self, MRB_IVSYM(checksum), mrb_int_value(mrb, adler32_update(sum, bytes, (size_t)size)));
  return self;
}

void mrb_mruby_adler32_gem_init(mrb_state *mrb) {
  struct RClass *adler32 = mrb_define_class(mrb, "Adler32", mrb->object_class);
  mrb_define_method(mrb, adler32, "update", update, MRB_ARGS_REQ(1));
}

void mrb_mruby_adler32_gem_final(mrb_state *mrb) {}
