#include <mruby.h>
#include <mruby/internal.h>
#include <mruby/numeric.h>

#include <algorithm>

#include "runtime/internal.h"

namespace rb {
namespace {

// Builds a constant, and moves on past it.
mrb_value build_next(mrb_state* mrb, const Datum*& next) {
  const Datum& datum = *next++;
  auto length = Int(datum.bits);
  switch (datum.type) {
    case Datum::kInteger:
      return {box(length)};
    case Datum::kFloat:
      return {box(float_from_bits(datum.bits))};
    case Datum::kSymbol:
      return mrb_symbol_value(mrb_intern_static(mrb, datum.text, length));
    case Datum::kString:
      return {new_string(datum.text, length)};
    case Datum::kBigint:
      return mrb_str_to_integer(mrb, {new_string(datum.text, length)}, 10, true);
    case Datum::kArray: {
      mrb_value array = {without_arena([&](mrb_state*) { return mrb_ary_new_capa(mrb, length); })};
      for (mrb_int i = 0; i < length; i++) mrb_ary_push(mrb, array, build_next(mrb, next));
      return array;
    }
    default:
      return {datum.bits};
  }
}

template <class Bind>
void each_name(int count, const char* names, const Bind& bind) {
  for (int i = 0; i < count; i++) {
    size_t length = uint8_t(names[0]) | uint8_t(names[1]) << 8;
    bind(i, mrb_intern_static(state(), names + 2, length));
    names += 2 + length + 1;
  }
}

}  // namespace

RClass* class_of_immediate(Value value) {
  return is_fixnum(value) ? state()->integer_class : mrb_class(state(), {value});
}

Value box_cold(Int n) {
  if (FIXABLE(n)) return fixnum(n);
  mrb_state* mrb = state();
  auto* boxed = static_cast<RInteger*>(
      mrb_heap_alloc(mrb, sizeof(RInteger), MRB_TT_INTEGER, mrb->integer_class, MRB_FL_OBJ_IS_FROZEN, 0));
  boxed->i = n;
  return word(boxed);
}

Value box_cold(double x) { return mrb_heap_float(state(), x).w; }

Value build(const Datum* datum) {
  return without_arena([&](mrb_state* mrb) { return build_next(mrb, datum); });
}

Value build_literal(Value& slot, const Datum* datum) {
  return keep(slot, mrb_obj_freeze(state(), {build(datum)}).w);
}

uint32_t find_case(SymbolHash& hash, SymbolCase* table, int bits, const Value* const* names, Value value) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  for (int tries = hash.multiplier ? 0 : 64; tries > 0 && !hash.perfect; tries--) {
    hash = {hash.multiplier * 5 + kGoldenRatio, true};
    std::fill_n(table, 1 << bits, SymbolCase{});
    for (uint32_t arm = 0; names[arm]; arm++) {
      mrb_sym symbol = symbol_of(RB_OWN(*names[arm]));
      SymbolCase& entry = table[symbol * hash.multiplier >> (32 - bits)];
      hash.perfect &= entry.symbol == 0;
      entry = {symbol, arm};
    }
  }
  uint32_t arm = 0;
  while (names[arm] && RB_OWN(*names[arm]) != value) arm++;
  return arm;
}

void bind_symbols(Value* symbols, int count, const char* names) {
  each_name(count, names, [&](int i, mrb_sym name) { symbols[i] = mrb_symbol_value(name).w; });
}

void bind_globals(mrb_value** cells, int count, const char* names) {
  each_name(count, names, [&](int i, mrb_sym name) { cells[i] = mrb_gv_cell(state(), name); });
}

}  // namespace rb
