// The Shortcuts that a Cache may be given. bc2cpp/emit/call.go says which is for which method.
#ifndef RUNTIME_SHORTCUTS_H_
#define RUNTIME_SHORTCUTS_H_

#include "runtime/call.h"

namespace rb {

Shortcut shortcut_abs, shortcut_append, shortcut_byteslice, shortcut_case_equal, shortcut_chr, shortcut_class,
    shortcut_compare, shortcut_cover, shortcut_empty, shortcut_end_with, shortcut_equal, shortcut_even,
    shortcut_fetch, shortcut_first, shortcut_group, shortcut_include, shortcut_index, shortcut_is_a,
    shortcut_ivar_get, shortcut_ivar_set, shortcut_key, shortcut_last, shortcut_negate, shortcut_new,
    shortcut_nil, shortcut_odd, shortcut_ord, shortcut_plus, shortcut_pop, shortcut_public_send0,
    shortcut_public_send1, shortcut_public_send2, shortcut_push, shortcut_respond_to, shortcut_resume0,
    shortcut_resume1, shortcut_shift, shortcut_size, shortcut_slice, shortcut_start_with, shortcut_to_i,
    shortcut_to_s, shortcut_to_sym, shortcut_yield0, shortcut_yield1, shortcut_zero;

}  // namespace rb

#endif  // RUNTIME_SHORTCUTS_H_
