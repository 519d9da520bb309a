// Struct and Data. An instance is a plain object with one hidden variable per member, named as the member
// is, so its accessors are ordinary attributes.
#include <mruby/collections/table.h>
#include <mruby/ivar.h>

#include "gem.h"

namespace collections {
namespace {

// A hidden variable of the nearest class that has it, or nil.
mrb_value inherited(mrb_state* mrb, RClass* type, mrb_sym name) {
  for (; type; type = type->super) {
    if (type->tt != MRB_TT_CLASS) continue;
    mrb_value value = mrb_iv_get(mrb, mrb_obj_value(type), name);
    if (!mrb_nil_p(value)) return value;
  }
  return nil();
}

// The class keeps this Array alive, and nothing changes it.
mrb_value members_of_class(mrb_state* mrb, RClass* type) {
  mrb_value members = inherited(mrb, type, MRB_SYM(__members));
  if (mrb_nil_p(members)) mrb_raise(mrb, E_TYPE_ERROR, "uninitialized struct");
  mrb_gc_arena_push(mrb, mrb_ptr(members));
  return members;
}

Rest members_of(mrb_state* mrb, mrb_value record) {
  return spread(members_of_class(mrb, mrb_basic_ptr(record)->c));
}
mrb_value get(mrb_state* mrb, mrb_value record, mrb_value member) {
  return mrb_iv_get(mrb, record, mrb_symbol(member));
}
void set(mrb_state* mrb, mrb_value record, mrb_value member, mrb_value value) {
  mrb_iv_set(mrb, record, mrb_symbol(member), value);
}

mrb_value class_members(mrb_state* mrb, mrb_value type) {
  return copy_of(mrb, members_of_class(mrb, mrb_class_ptr(type)));
}
mrb_value members(mrb_state* mrb, mrb_value self) { return array_of(mrb, members_of(mrb, self)); }
mrb_int size(mrb_state* mrb, mrb_value self) { return members_of(mrb, self).size; }

mrb_value values(mrb_state* mrb, mrb_value self) {
  Rest names = members_of(mrb, self);
  mrb_value result = mrb_ary_new_capa(mrb, names.size);
  for (mrb_value name : names) mrb_ary_push(mrb, result, get(mrb, self, name));
  return result;
}

mrb_value to_h(mrb_state* mrb, mrb_value self, Block block) {
  Rest names = members_of(mrb, self);
  mrb_value hash = mrb_hash_new_capa(mrb, names.size);
  for (mrb_value name : names) {
    if (block) {
      store_pair(mrb, hash, yield(mrb, block, name, get(mrb, self, name)));
    } else {
      mrb_hash_set(mrb, hash, name, get(mrb, self, name));
    }
  }
  return hash;
}

// The member that a Symbol, String or index stands for.
Optional find_member(mrb_state* mrb, mrb_value self, mrb_value key) {
  Rest names = members_of(mrb, self);
  if (mrb_string_p(key)) key = mrb_str_intern(mrb, key);
  if (!mrb_symbol_p(key)) {
    mrb_int index = to_int(mrb, key);
    if (index < 0) index += names.size;
    return index >= 0 && index < names.size ? Optional{names[index]} : Optional{};
  }
  for (mrb_value name : names) {
    if (identical(name, key)) return {name};
  }
  return {};
}

mrb_value member_for(mrb_state* mrb, mrb_value self, mrb_value key) {
  if (Optional member = find_member(mrb, self, key)) return member.value;
  if (mrb_symbol_p(key) || mrb_string_p(key))
    mrb_name_error(mrb, mrb_obj_to_sym(mrb, key), "no member '%v' in struct", key);
  mrb_int index = to_int(mrb, key);
  mrb_raisef(mrb, E_INDEX_ERROR, "offset %i too %s for struct(size:%i)", index, index < 0 ? "small" : "large",
             size(mrb, self));
}

mrb_value deconstruct_keys(mrb_state* mrb, mrb_value self, mrb_value keys) {
  if (mrb_nil_p(keys)) return to_h(mrb, self, {});
  if (!mrb_array_p(keys))
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Array or nil)", keys);
  mrb_value hash = mrb_hash_new(mrb);
  for (mrb_int i = 0; i < length(keys) && length(keys) <= size(mrb, self); i++) {
    mrb_value key = elements(keys)[i];
    Optional member = find_member(mrb, self, key);
    if (!member) break;
    mrb_hash_set(mrb, hash, key, get(mrb, self, member.value));
  }
  return hash;
}

bool is_leaf(mrb_value value) { return mrb_immediate_p(value) || mrb_string_p(value); }

// Runs `body` under a recursion guard only if a member could lead back to the record.
template <class Body>
mrb_value over_members(mrb_state* mrb, mrb_sym name, mrb_value self, mrb_value other, mrb_value on_cycle,
                       const Body& body) {
  Rest names = members_of(mrb, self);
  for (mrb_value member : names) {
    if (!is_leaf(get(mrb, self, member)))
      return guard_recursion(mrb, name, self, other, on_cycle, [&] { return body(names); });
  }
  return body(names);
}

template <bool (*same)(mrb_state*, mrb_value, mrb_value)>
mrb_value equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (mrb_obj_class(mrb, self) != mrb_obj_class(mrb, other)) return mrb_false_value();
  return over_members(mrb, MRB_OPSYM(eq), self, other, mrb_true_value(), [&](Rest names) {
    for (mrb_value name : names) {
      if (!same(mrb, get(mrb, self, name), get(mrb, other, name))) return mrb_false_value();
    }
    return mrb_true_value();
  });
}

mrb_value hash_code(mrb_state* mrb, mrb_value self) {
  return over_members(mrb, MRB_SYM(hash), self, nil(), fixnum(0), [&](Rest names) {
    uint64_t hash = reinterpret_cast<uintptr_t>(mrb_obj_class(mrb, self));
    for (mrb_value name : names) hash = combine(hash, hash_of(mrb, get(mrb, self, name)));
    return hash_result(hash);
  });
}

template <bool is_data>
mrb_value inspect(mrb_state* mrb, mrb_value self) {
  mrb_value path = mrb_class_path(mrb, mrb_obj_class(mrb, self));
  bool named = mrb_string_p(path) && RSTRING_PTR(path)[0] != '#';
  mrb_value text = mrb_format(mrb, "#<%s %v", is_data ? "data" : "struct", named ? path : nil());
  mrb_value finished = guard_recursion(mrb, MRB_SYM(inspect), self, nil(), nil(), [&] {
    const char* separator = named ? " " : "";
    for (mrb_value name : members_of(mrb, self)) {
      mrb_str_cat_cstr(mrb, text, std::exchange(separator, ", "));
      mrb_str_cat_str(mrb, text,
                      mrb_format(mrb, is_plain_name(mrb, mrb_symbol(name), false) ? "%v=" : "%!v=", name));
      append_inspection(mrb, text, get(mrb, self, name));
    }
    return mrb_str_cat_lit(mrb, text, ">");
  });
  return mrb_nil_p(finished) ? mrb_format(mrb, "#<%s %T:...>", is_data ? "data" : "struct", self) : finished;
}

mrb_value member_list(mrb_state* mrb, Rest names) {
  mrb_value seen = mrb_hash_new(mrb);
  for (mrb_value name : names) {
    if (!add_key(mrb, seen, mrb_symbol_value(mrb_obj_to_sym(mrb, name))))
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "duplicate member: %v", name);
  }
  return mrb_hash_keys(mrb, seen);
}

void add_members(mrb_state* mrb, RClass* type, mrb_value names, bool writable) {
  mrb_iv_set(mrb, mrb_obj_value(type), MRB_SYM(__members), names);
  mrb_sym slots[MRB_IVAR_SLOTS_MAX];
  size_t count = length(names) < MRB_IVAR_SLOTS_MAX ? length(names) : MRB_IVAR_SLOTS_MAX;
  for (size_t i = 0; i < count; i++) slots[i] = mrb_symbol(elements(names)[i]);
  mrb_class_declare_ivars(mrb, type, slots, count);
  Methods(mrb, type).singleton().define<class_members>(MRB_SYM(members));
  for (mrb_value name : spread(names)) {
    mrb_vm_define_attribute(mrb, type, mrb_symbol(name), MRB_TARGET_READER, mrb_symbol(name));
    if (!writable) continue;
    mrb_vm_define_attribute(mrb, type, mrb_intern_str(mrb, mrb_format(mrb, "%v=", name)), MRB_TARGET_WRITER,
                            mrb_symbol(name));
  }
}

mrb_value finish_class(mrb_state* mrb, RClass* type, Block block) {
  mrb_value result = mrb_obj_value(type);
  send(mrb, mrb_obj_value(type->super), MRB_SYM(inherited), result);
  if (block) mrb_yield_with_class(mrb, block.kept(mrb), 1, &result, result, type);
  return result;
}

mrb_value keyword_init(mrb_state* mrb, mrb_value type) {
  return inherited(mrb, mrb_class_ptr(type), MRB_SYM(__keyword_init));
}

mrb_value inspect_class(mrb_state* mrb, mrb_value type) {
  mrb_value text = mrb_str_dup(mrb, mrb_mod_to_s(mrb, type));
  return mrb_test(keyword_init(mrb, type)) ? mrb_str_cat_lit(mrb, text, "(keyword_init: true)") : text;
}

mrb_value define_struct(mrb_state* mrb, mrb_value base, Rest names, Block block) {
  Optional by_keyword = take_keyword(mrb, &names, MRB_SYM(keyword_init));
  mrb_value constant = nil();
  if (names.size > 0 && !mrb_symbol_p(names[0])) {
    if (!mrb_nil_p(names[0])) constant = convert(mrb, names[0], mrb->string_class, MRB_SYM(to_str));
    names = names.drop(1);
  }
  mrb_value list = member_list(mrb, names);
  RClass* type = mrb_class_new(mrb, mrb_class_ptr(base));
  if (!mrb_nil_p(constant)) {
    mrb_sym name = mrb_intern_str(mrb, constant);
    if (!mrb_const_name_p(mrb, RSTRING_PTR(constant), RSTRING_LEN(constant)))
      mrb_name_error(mrb, name, "identifier %v needs to be constant", constant);
    mrb_const_set(mrb, base, name, mrb_obj_value(type));
  }
  if (by_keyword.given_and_not_nil()) {
    mrb_iv_set(mrb, mrb_obj_value(type), MRB_SYM(__keyword_init), mrb_bool_value(mrb_test(by_keyword.value)));
  }
  add_members(mrb, type, list, true);
  RClass* singleton = mrb_singleton_class_ptr(mrb, mrb_obj_value(type));
  mrb_method_t instantiate = mrb_method_search(mrb, mrb->class_class, MRB_SYM(new));
  mrb_define_method_raw(mrb, singleton, MRB_SYM(new), instantiate);
  mrb_define_method_raw(mrb, singleton, MRB_OPSYM(aref), instantiate);
  Methods(mrb, singleton).define<keyword_init>(MRB_SYM_Q(keyword_init));
  Methods(mrb, singleton).define<inspect_class>(MRB_SYM(inspect));
  return finish_class(mrb, type, block);
}

// Sets members from a Hash. Gives the keys that name none.
mrb_value set_by_keyword(mrb_state* mrb, mrb_value self, mrb_value keywords) {
  mrb_value unknown = mrb_ary_new(mrb);
  each_entry(mrb, keywords, [&](mrb_value key, mrb_value value) {
    if (Optional member = find_member(mrb, self, key)) {
      set(mrb, self, member.value, value);
    } else {
      mrb_ary_push(mrb, unknown, key);
    }
  });
  return unknown;
}

mrb_value initialize_struct(mrb_state* mrb, mrb_value self, Rest given) {
  Rest names = members_of(mrb, self);
  mrb_value mode = inherited(mrb, mrb_basic_ptr(self)->c, MRB_SYM(__keyword_init));
  bool by_keyword = mrb_nil_p(mode) ? given.size == 1 && given.keywords : mrb_test(mode) && given.size > 0;
  if (by_keyword && (given.size != 1 || !mrb_hash_p(given[0]))) mrb_argnum_error(mrb, given.size, 0, 0);
  if (!by_keyword && given.size > names.size) mrb_raise(mrb, E_ARGUMENT_ERROR, "struct size differs");
  for (mrb_int i = 0; i < names.size; i++)
    set(mrb, self, names[i], !by_keyword && i < given.size ? given[i] : nil());
  if (!by_keyword) return nil();
  mrb_value unknown = set_by_keyword(mrb, self, given[0]);
  if (length(unknown) == 0) return nil();
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown keywords: %v",
             mrb_ary_join(mrb, unknown, mrb_str_new_lit(mrb, ", ")));
}

mrb_value at(mrb_state* mrb, mrb_value self, mrb_value key) {
  return get(mrb, self, member_for(mrb, self, key));
}

mrb_value store(mrb_state* mrb, mrb_value self, mrb_value key, mrb_value value) {
  set(mrb, self, member_for(mrb, self, key), value);
  return value;
}

mrb_value dig_struct(mrb_state* mrb, mrb_value self, mrb_value key, Rest keys) {
  Optional member = find_member(mrb, self, key);
  return member ? dig(mrb, get(mrb, self, member.value), keys) : nil();
}

mrb_value values_at(mrb_state* mrb, mrb_value self, Rest indexes) {
  for (mrb_value index : indexes) {
    if (!mrb_range_p(index)) member_for(mrb, self, mrb_int_value(mrb, to_int(mrb, index)));
  }
  return send_all(mrb, values(mrb, self), MRB_SYM(values_at), indexes);
}

template <bool with_names>
mrb_value each(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  for (mrb_value name : members_of(mrb, self)) {
    yield(mrb, block, with_names ? pair(mrb, name, get(mrb, self, name)) : get(mrb, self, name));
  }
  return self;
}

void check_keywords(mrb_state* mrb, const char* problem, mrb_value keys) {
  if (length(keys) == 0) return;
  mrb_value list = mrb_inspect(mrb, keys);
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "%s keyword%s: %l", problem, length(keys) > 1 ? "s" : "",
             RSTRING_PTR(list) + 1, static_cast<size_t>(RSTRING_LEN(list) - 2));
}

bool is_given(mrb_state* mrb, mrb_value keywords, mrb_value name) {
  return lookup(mrb, keywords, name) || lookup(mrb, keywords, mrb_sym_str(mrb, mrb_symbol(name)));
}

mrb_value freeze(mrb_state* mrb, mrb_value self) { return mrb_obj_freeze(mrb, self); }
mrb_value freeze_copy(mrb_state* mrb, mrb_value self, mrb_value original) { return freeze(mrb, self); }

mrb_value initialize_data(mrb_state* mrb, mrb_value self, Rest given) {
  Rest names = members_of(mrb, self);
  if (given.size > 1 || (given.size == 1 && !mrb_hash_p(given[0]))) mrb_argnum_error(mrb, given.size, 0, 0);
  for (mrb_value name : names) set(mrb, self, name, nil());
  mrb_value keywords = given.size == 1 ? given[0] : mrb_hash_new(mrb);
  mrb_value unknown = set_by_keyword(mrb, self, keywords);
  for (mrb_value name : names) {
    if (!is_given(mrb, keywords, name)) {
      mrb_value missing = mrb_ary_new(mrb);
      for (mrb_value other : names) {
        if (!is_given(mrb, keywords, other)) mrb_ary_push(mrb, missing, other);
      }
      if (hash_size(keywords) < names.size || length(unknown) == 0) check_keywords(mrb, "missing", missing);
    }
  }
  check_keywords(mrb, "unknown", unknown);
  return freeze(mrb, self);
}

mrb_value new_data(mrb_state* mrb, mrb_value type, Rest given, Block block) {
  mrb_value self = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb_class_ptr(type)));
  Rest names = members_of(mrb, self);
  mrb_value keywords;
  if (given.keywords) {
    if (given.size > 1) mrb_argnum_error(mrb, given.size, 0, 0);
  } else if (given.size > names.size) {
    mrb_argnum_error(mrb, given.size, 0, names.size);
  } else if (given.size == names.size && mrb_vm_builtin_p(mrb, self, MRB_SYM(initialize))) {
    for (mrb_int i = 0; i < names.size; i++) set(mrb, self, names[i], given[i]);
    return freeze(mrb, self);
  } else if (given.size > 0) {
    keywords = mrb_hash_new_capa(mrb, given.size);
    for (mrb_int i = 0; i < given.size; i++) mrb_hash_set(mrb, keywords, names[i], given[i]);
    given = {1, &keywords, true};
  }
  send_all(mrb, self, MRB_SYM(initialize), given, block);
  return self;
}

mrb_value with(mrb_state* mrb, mrb_value self, Rest changes) {
  if (changes.size == 0) return self;
  if (changes.size > 1 || !changes.keywords) mrb_argnum_error(mrb, changes.size, 0, 0);
  mrb_value keywords = to_h(mrb, self, {});
  mrb_hash_merge(mrb, keywords, changes[0]);
  return new_data(mrb, mrb_obj_value(mrb_obj_class(mrb, self)), {1, &keywords, true}, {});
}

mrb_value define_data(mrb_state* mrb, mrb_value base, Rest names, Block block) {
  mrb_value list = member_list(mrb, names);
  for (mrb_value name : spread(list)) {
    mrb_int size;
    const char* text = mrb_sym_name_len(mrb, mrb_symbol(name), &size);
    if (size > 0 && text[size - 1] == '=') mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid data member: %v", name);
  }
  RClass* type = mrb_class_new(mrb, mrb_class_ptr(base));
  add_members(mrb, type, list, false);
  Methods(mrb, type).singleton().define<new_data>(MRB_SYM(new), MRB_OPSYM(aref));
  mrb_undef_class_method_id(mrb, type, MRB_SYM(define));
  return finish_class(mrb, type, block);
}

void define_shared(const Methods& record, mrb_state* mrb) {
  record.define<members>(MRB_SYM(members));
  record.define<values>(MRB_SYM(deconstruct));
  record.define<to_h>(MRB_SYM(to_h));
  record.define<deconstruct_keys>(MRB_SYM(deconstruct_keys));
  record.define<equals<equal>>(MRB_OPSYM(eq));
  record.define<equals<eql>>(MRB_SYM_Q(eql));
  record.define<hash_code>(MRB_SYM(hash));
}

}  // namespace

void define_records(mrb_state* mrb) {
  RClass* struct_class = mrb_define_class_id(mrb, MRB_SYM(Struct), mrb->object_class);
  mrb_include_module(mrb, struct_class, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  Methods structs(mrb, struct_class);
  define_shared(structs, mrb);
  structs.singleton().define<define_struct>(MRB_SYM(new));
  structs.define<initialize_struct>(MRB_SYM(initialize));
  structs.define<inspect<false>>(MRB_SYM(inspect), MRB_SYM(to_s));
  structs.define<values>(MRB_SYM(to_a), MRB_SYM(values));
  structs.define<size>(MRB_SYM(size), MRB_SYM(length));
  structs.define<at>(MRB_OPSYM(aref));
  structs.define<store>(MRB_OPSYM(aset));
  structs.define<dig_struct>(MRB_SYM(dig));
  structs.define<values_at>(MRB_SYM(values_at));
  structs.define<each<false>>(MRB_SYM(each));
  structs.define<each<true>>(MRB_SYM(each_pair));

  RClass* data_class = mrb_define_class_id(mrb, MRB_SYM(Data), mrb->object_class);
  mrb_undef_class_method_id(mrb, data_class, MRB_SYM(new));
  Methods data(mrb, data_class);
  define_shared(data, mrb);
  data.singleton().define<define_data>(MRB_SYM(define));
  data.define<initialize_data>(MRB_SYM(initialize));
  data.define<freeze_copy>(MRB_SYM(initialize_copy));
  data.define<inspect<true>>(MRB_SYM(inspect), MRB_SYM(to_s));
  data.define<with>(MRB_SYM(with));
}

}  // namespace collections
