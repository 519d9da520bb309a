// Global variables. The state's table maps each name to a cell that never moves.
#include "collector.h"

#include <mruby/internal.h>

enum { CELL_VALUE, CELL_ASSIGNED, CELL_WORDS };

static mrb_value *cell_at(const mrb_state *mrb, uint32_t position) {
  return mrb_ptr(mrb->globals->values[position]);
}

static mrb_value *find_cell(const mrb_state *mrb, mrb_sym name) {
  const mrb_value *entry = mrb_iv_table_find(mrb->globals, name);
  return entry ? mrb_ptr(*entry) : NULL;
}

static mrb_bool assigned_p(const mrb_value *cell) {
  return cell && (mrb_test(cell[CELL_ASSIGNED]) || !mrb_nil_p(cell[CELL_VALUE]));
}

MRB_API mrb_value *mrb_gv_cell(mrb_state *mrb, mrb_sym name) {
  mrb_value *cell = find_cell(mrb, name);
  if (cell) return cell;
  if (!mrb->globals) mrb->globals = mrb_iv_table_new(mrb);
  mrb_iv_table_put(mrb, mrb->globals, name, mrb_nil_value());  // First, so that failure leaks no cell.
  cell = mrb_calloc(mrb, CELL_WORDS, sizeof *cell);
  mrb_iv_table_put(mrb, mrb->globals, name, mrb_obj_value(cell));
  return cell;
}

MRB_API mrb_value mrb_gv_get(mrb_state *mrb, mrb_sym name) {
  const mrb_value *cell = find_cell(mrb, name);
  return cell ? cell[CELL_VALUE] : mrb_nil_value();
}

MRB_API void mrb_gv_set(mrb_state *mrb, mrb_sym name, mrb_value value) {
  mrb_gv_cell_set(mrb_gv_cell(mrb, name), value);
}

MRB_API mrb_bool mrb_gv_defined(mrb_state *mrb, mrb_sym name) { return assigned_p(find_cell(mrb, name)); }

MRB_API void mrb_gv_remove(mrb_state *mrb, mrb_sym name) {
  mrb_value *cell = find_cell(mrb, name);
  if (cell) cell[CELL_VALUE] = cell[CELL_ASSIGNED] = mrb_nil_value();
}

mrb_value mrb_f_global_variables(mrb_state *mrb, mrb_value self) {
  mrb_value names = mrb_ary_new(mrb);
  for (uint32_t i = 0; mrb->globals && i < mrb->globals->used; i++) {
    if (assigned_p(cell_at(mrb, i))) mrb_ary_push(mrb, names, mrb_symbol_value(mrb->globals->keys[i]));
  }
  return names;
}

void mrb_gc_mark_gv(mrb_state *mrb) {
  for (uint32_t i = 0; mrb->globals && i < mrb->globals->used; i++) {
    if (cell_at(mrb, i)) mrb_heap_mark_in_place(mrb, cell_at(mrb, i)[CELL_VALUE]);
  }
}

void mrb_gc_free_gv(mrb_state *mrb) {
  for (uint32_t i = 0; mrb->globals && i < mrb->globals->used; i++) mrb_free(mrb, cell_at(mrb, i));
  mrb_iv_table_free(mrb, mrb->globals);
  mrb->globals = NULL;
}
