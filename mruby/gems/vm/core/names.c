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

static NOINLINE mrb_sym learn_symbol(mrb_state *mrb, mrb_short_name *entry, mrb_value string) {
  if (mrb_str_coderange(string) != MRB_CR_ASCII) return 0;
  mrb_sym symbol = mrb_intern_str(mrb, string);
  fill(mrb, entry, symbol);
  return symbol;
}

MRB_API mrb_sym mrb_vm_short_symbol(mrb_state *mrb, mrb_value string) {
  const char *text = RSTRING_PTR(string);
  mrb_int length = RSTRING_LEN(string);
  if (length == 0 || length > (mrb_int)sizeof((mrb_short_name *)NULL)->text) return 0;
  mrb_short_name *entry = &mrb->vm->names_by_text[mrb_hash_bytes(text, length, 0) >> (32 - NAME_CACHE_BITS)];
  mrb_bool known = entry->length == length && mrb_same_bytes_p(entry->text, text, length);
  return LIKELY(known) ? entry->symbol : learn_symbol(mrb, entry, string);
}
