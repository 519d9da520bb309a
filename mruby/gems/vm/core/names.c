/* Two caches in front of the Symbol table, whose searches take hundreds of instructions. */
#include <mruby/vm_internal.h>
#include <mruby/string_bytes.h>

static mrb_bool fill(mrb_state *mrb, mrb_short_name *entry, mrb_sym symbol) {
  mrb_short_name made = {.symbol = symbol, .names_ivar = mrb_iv_name_sym_p(mrb, symbol)};
  mrb_int length;
  const char *text = mrb_sym_name_len(mrb, symbol, &length);
  if (!text || length > (mrb_int)sizeof made.text || !mrb_copy_short(made.text, text, length)) return FALSE;
  made.length = (uint8_t)length;
  *entry = made;
  return TRUE;
}

static NOINLINE const mrb_short_name *learn_name(mrb_state *mrb, mrb_short_name *entry, mrb_sym symbol) {
  return fill(mrb, entry, symbol) ? entry : NULL;
}

MRB_API const mrb_short_name *mrb_vm_short_name(mrb_state *mrb, mrb_sym symbol) {
  mrb_short_name *entry = &mrb->vm->names_by_symbol[symbol * UINT32_C(0x9e3779b9) >> (32 - NAME_CACHE_BITS)];
  return LIKELY(entry->symbol == symbol) ? entry : learn_name(mrb, entry, symbol);
}

static NOINLINE mrb_sym learn_symbol(mrb_state *mrb, mrb_short_name *entry, const char *text, size_t length) {
  char copy[sizeof entry->text];
  if (!mrb_copy_short(copy, text, length)) return 0;
  mrb_sym symbol = mrb_intern(mrb, copy, length);
  fill(mrb, entry, symbol);
  return symbol;
}

ALWAYS_INLINE mrb_sym short_symbol(mrb_state *mrb, const char *text, size_t length) {
  if (length == 0 || length > sizeof((mrb_short_name *)NULL)->text) return 0;
  mrb_short_name *entry = &mrb->vm->names_by_text[mrb_hash_bytes(text, length, 0) >> (32 - NAME_CACHE_BITS)];
  mrb_bool known = entry->length == length && mrb_same_bytes_p(entry->text, text, length);
  return LIKELY(known) ? entry->symbol : learn_symbol(mrb, entry, text, length);
}

MRB_API mrb_sym mrb_vm_short_symbol(mrb_state *mrb, mrb_value string) {
  return short_symbol(mrb, RSTRING_PTR(string), RSTRING_LEN(string));
}

mrb_sym mrb_vm_intern_cstr(mrb_state *mrb, const char *name) {
  size_t length = strlen(name);
  mrb_sym symbol = short_symbol(mrb, name, length);
  return symbol ? symbol : mrb_intern(mrb, name, length);
}
