// Struct and Data. An instance is a plain object with one hidden variable per member, named as the member
// is, so its accessors are ordinary attributes.
#include <mruby/collections/records.h>
#include <mruby/collections/table.h>

#include "gem.h"

namespace collections {
namespace {

// A class's shape is an Array of its `keyword_init`, whether member i is in slot i, and the members.
enum { kKeywordInit, kSlotted, kMembers };

Optional find_shape(RClass* type) {
  for (; type; type = type->super) {
    const iv_tbl* table = type->tt == MRB_TT_CLASS ? type->iv : nullptr;
    if (table && table->used > 0 && table->keys[0] == MRB_SYM(__shape)) return {table->values[0]};
    if (mrb_value* shape = mrb_iv_table_find(table, MRB_SYM(__shape))) return {*shape};
  }
  return {};
}

mrb_value shape_of(mrb_state* mrb, RClass* type) {
  Optional shape = find_shape(type);
  if (!shape) mrb_raise(mrb, E_TYPE_ERROR, "uninitialized struct");
  return shape.value;
}

inline RClass* class_of_record(mrb_value record) {
  RClass* type = mrb_basic_ptr(record)->c;
  return type->tt == MRB_TT_CLASS ? type : mrb_class_real(type);
}

// An instance's members, by position.
class Fields {
 public:
  Fields(mrb_state* mrb, mrb_value record)
      : mrb_(mrb),
        record_(record),
        shape_(shape_of(mrb, mrb_basic_ptr(record)->c)),
        size_(length(shape_) - kMembers),
        slotted_(mrb_test(elements(shape_)[kSlotted])) {}

  // Those of another instance of the class.
  Fields of(mrb_value record) const {
    Fields others = *this;
    others.record_ = record;
    return others;
  }

  mrb_int size() const { return size_; }
  mrb_value name(mrb_int i) const { return elements(shape_)[kMembers + i]; }
  mrb_value keyword_init() const { return elements(shape_)[kKeywordInit]; }
  mrb_value operator[](mrb_int i) const {
    return slotted_ ? slot_of(record_, i) : mrb_iv_get(mrb_, record_, mrb_symbol(name(i)));
  }

  void set(mrb_int i, mrb_value value) const {
    if (slotted_) return set_slot(mrb_, record_, i, value);
    mrb_iv_set(mrb_, record_, mrb_symbol(name(i)), value);
  }

  // Sets every member, those beyond `values` to nil.
  void fill(Rest values) const {
    for (mrb_int i = 0, count = size(); i < count; i++) set(i, i < values.size ? values[i] : nil());
  }

  // Sets the members of a new record from a Hash with their Symbols for keys, and else from `model` if that
  // is given. Says whether it found each member, and used each key.
  bool fill_from(mrb_value keywords, const Fields* model = nullptr) const {
    mrb_value found[kFewMembers];
    mrb_int count = size(), used = 0;
    if (count > kFewMembers) return false;
    for (mrb_int i = 0; i < count; i++) {
      Entry* entry = find_word(RHASH(keywords)->table, name(i));
      if (!entry && !model) return false;
      found[i] = entry ? entry->value : (*model)[i];
      used += entry != nullptr;
    }
    if (used != hash_size(keywords)) return false;
    fill({count, found});
    return true;
  }

  // The position that a Symbol, String or index stands for, or -1.
  mrb_int find(mrb_value key) const {
    if (mrb_string_p(key)) key = mrb_str_intern(mrb_, key);
    if (!mrb_symbol_p(key)) {
      mrb_int index = to_int(mrb_, key);
      return index < -size() || index >= size() ? -1 : index < 0 ? index + size() : index;
    }
    for (mrb_int i = 0; i < size(); i++) {
      if (identical(name(i), key)) return i;
    }
    return -1;
  }

  mrb_int position_of(mrb_value key) const {
    mrb_state* mrb = mrb_;
    if (mrb_int found = find(key); found >= 0) return found;
    if (mrb_symbol_p(key) || mrb_string_p(key))
      mrb_name_error(mrb, mrb_obj_to_sym(mrb, key), "no member '%v' in struct", key);
    mrb_int index = to_int(mrb, key);
    mrb_raisef(mrb, E_INDEX_ERROR, "offset %i too %s for struct(size:%i)", index,
               index < 0 ? "small" : "large", size());
  }

  // Sets members from a Hash. Gives the keys that name none, or nil.
  mrb_value set_by_keyword(mrb_value keywords) const {
    mrb_value unknown = nil();
    scan_entries(mrb_, keywords, [&](mrb_value key, mrb_value value) {
      if (mrb_int i = find(key); i >= 0) return set(i, value);
      if (mrb_nil_p(unknown)) unknown = mrb_ary_new(mrb_);
      mrb_ary_push(mrb_, unknown, key);
    });
    return unknown;
  }

 private:
  static constexpr mrb_int kFewMembers = 32;

  mrb_state* mrb_;
  mrb_value record_;
  mrb_value shape_;
  mrb_int size_;
  bool slotted_;
};

mrb_value class_members(mrb_state* mrb, mrb_value type) {
  mrb_value shape = shape_of(mrb, mrb_class_ptr(type));
  return mrb_ary_subseq(mrb, shape, kMembers, length(shape) - kMembers);
}

mrb_value members(mrb_state* mrb, mrb_value self) {
  return class_members(mrb, mrb_obj_value(mrb_basic_ptr(self)->c));
}
mrb_int size(mrb_state* mrb, mrb_value self) { return Fields(mrb, self).size(); }

mrb_value values(mrb_state* mrb, mrb_value self) {
  Fields fields(mrb, self);
  mrb_value result = mrb_ary_new_capa(mrb, fields.size());
  for (mrb_int i = 0; i < fields.size(); i++) elements(result)[i] = fields[i];
  ARY_SET_LEN(RARRAY(result), fields.size());
  return result;
}

mrb_value to_h(mrb_state* mrb, mrb_value self, Block block) {
  Fields fields(mrb, self);
  mrb_value hash = mrb_hash_new_capa(mrb, fields.size());
  for (mrb_int i = 0; i < fields.size(); i++) {
    if (block) {
      store_pair(mrb, hash, yield(mrb, block, fields.name(i), fields[i]));
    } else {
      mrb_hash_set(mrb, hash, fields.name(i), fields[i]);
    }
  }
  return hash;
}

mrb_value deconstruct_keys(mrb_state* mrb, mrb_value self, mrb_value keys) {
  if (mrb_nil_p(keys)) return to_h(mrb, self, {});
  if (!mrb_array_p(keys))
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Array or nil)", keys);
  Fields fields(mrb, self);
  mrb_value hash = mrb_hash_new(mrb);
  for (mrb_int i = 0; i < length(keys) && length(keys) <= fields.size(); i++) {
    mrb_value key = elements(keys)[i];
    mrb_int position = fields.find(key);
    if (position < 0) break;
    mrb_hash_set(mrb, hash, key, fields[position]);
  }
  return hash;
}

// Runs `body` under a recursion guard only if a member could lead back to the record.
template <class Body>
mrb_value over_members(mrb_state* mrb, mrb_sym name, mrb_value self, mrb_value other, mrb_value on_cycle,
                       const Body& body) {
  Fields fields(mrb, self);
  for (mrb_int i = 0; i < fields.size(); i++) {
    if (may_recurse(fields[i]))
      return guard_recursion(mrb, name, self, other, on_cycle, [&] { return body(fields); });
  }
  return body(fields);
}

template <bool (*same)(mrb_state*, mrb_value, mrb_value)>
mrb_value equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (mrb_immediate_p(other) || class_of_record(self) != class_of_record(other)) return mrb_false_value();
  return over_members(mrb, MRB_OPSYM(eq), self, other, mrb_true_value(), [&](const Fields& fields) {
    Fields others = fields.of(other);
    for (mrb_int i = 0; i < fields.size(); i++) {
      if (!identical(fields[i], others[i]) && !same(mrb, fields[i], others[i])) return mrb_false_value();
    }
    return mrb_true_value();
  });
}

mrb_value hash_code(mrb_state* mrb, mrb_value self) {
  return over_members(mrb, MRB_SYM(hash), self, nil(), hash_result(kCyclic), [&](const Fields& fields) {
    uint64_t hash = reinterpret_cast<uintptr_t>(class_of_record(self));
    for (mrb_int i = 0; i < fields.size() && hash != kCyclic; i++)
      hash = combine(hash, hash_of(mrb, fields[i]));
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
    Fields fields(mrb, self);
    for (mrb_int i = 0; i < fields.size(); i++) {
      mrb_value name = fields.name(i);
      mrb_str_cat_cstr(mrb, text, std::exchange(separator, ", "));
      mrb_str_cat_str(mrb, text,
                      mrb_format(mrb, is_plain_name(mrb, mrb_symbol(name), false) ? "%v=" : "%!v=", name));
      append_inspection(mrb, text, fields[i]);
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

// Whether the members could be given the first slots.
bool declare_slots(mrb_state* mrb, RClass* type, mrb_value names) {
  if (length(names) > MRB_IVAR_SLOTS_MAX) return false;
  mrb_sym slots[MRB_IVAR_SLOTS_MAX] = {};
  for (mrb_int i = 0; i < length(names); i++) slots[i] = mrb_symbol(elements(names)[i]);
  mrb_class_declare_ivars(mrb, type, slots, length(names));
  for (mrb_int i = 0; i < length(names); i++) {
    if (mrb_class_ivar_slot(mrb, type, slots[i]) != i) return false;
  }
  return true;
}

void add_members(mrb_state* mrb, RClass* type, mrb_value names, bool writable,
                 mrb_value keyword_init = nil()) {
  mrb_value shape = pair(mrb, keyword_init, mrb_bool_value(declare_slots(mrb, type, names)));
  mrb_ary_concat(mrb, shape, names);
  mrb_iv_set(mrb, mrb_obj_value(type), MRB_SYM(__shape), shape);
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
  return elements(shape_of(mrb, mrb_class_ptr(type)))[kKeywordInit];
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
  add_members(mrb, type, list, true,
              by_keyword.given_and_not_nil() ? mrb_bool_value(mrb_test(by_keyword.value)) : nil());
  RClass* singleton = mrb_singleton_class_ptr(mrb, mrb_obj_value(type));
  mrb_method_t instantiate = mrb_method_search(mrb, mrb->class_class, MRB_SYM(new));
  mrb_define_method_raw(mrb, singleton, MRB_SYM(new), instantiate);
  mrb_define_method_raw(mrb, singleton, MRB_OPSYM(aref), instantiate);
  Methods(mrb, singleton).define<keyword_init>(MRB_SYM_Q(keyword_init));
  Methods(mrb, singleton).define<inspect_class>(MRB_SYM(inspect));
  return finish_class(mrb, type, block);
}

mrb_value initialize_struct(mrb_state* mrb, mrb_value self, Rest given) {
  Fields fields(mrb, self);
  mrb_value mode = fields.keyword_init();
  if (mrb_nil_p(mode) ? given.size != 1 || !given.keywords : !mrb_test(mode) || given.size == 0) {
    if (given.size > fields.size()) mrb_raise(mrb, E_ARGUMENT_ERROR, "struct size differs");
    fields.fill(given);
    return nil();
  }
  if (given.size != 1 || !mrb_hash_p(given[0])) mrb_argnum_error(mrb, given.size, 0, 0);
  if (fields.fill_from(given[0])) return nil();
  fields.fill({});
  mrb_value unknown = fields.set_by_keyword(given[0]);
  if (mrb_nil_p(unknown)) return nil();
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown keywords: %v",
             mrb_ary_join(mrb, unknown, mrb_str_new_lit(mrb, ", ")));
}

mrb_value at(mrb_state* mrb, mrb_value self, mrb_value key) {
  Fields fields(mrb, self);
  return fields[fields.position_of(key)];
}

mrb_value store(mrb_state* mrb, mrb_value self, mrb_value key, mrb_value value) {
  Fields fields(mrb, self);
  fields.set(fields.position_of(key), value);
  return value;
}

mrb_value dig_struct(mrb_state* mrb, mrb_value self, mrb_value key, Rest keys) {
  Fields fields(mrb, self);
  mrb_int position = fields.find(key);
  return position < 0 ? nil() : dig(mrb, fields[position], keys);
}

mrb_value values_at(mrb_state* mrb, mrb_value self, Rest indexes) {
  for (mrb_value index : indexes) {
    if (!mrb_range_p(index)) Fields(mrb, self).position_of(mrb_int_value(mrb, to_int(mrb, index)));
  }
  return send_all(mrb, values(mrb, self), MRB_SYM(values_at), indexes);
}

template <bool with_names>
mrb_value each(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  Fields fields(mrb, self);
  for (mrb_int i = 0; i < fields.size(); i++)
    yield(mrb, block, with_names ? pair(mrb, fields.name(i), fields[i]) : fields[i]);
  return self;
}

void check_keywords(mrb_state* mrb, const char* problem, mrb_value keys) {
  if (mrb_nil_p(keys)) return;
  mrb_value list = mrb_inspect(mrb, keys);
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "%s keyword%s: %l", problem, length(keys) > 1 ? "s" : "",
             RSTRING_PTR(list) + 1, static_cast<size_t>(RSTRING_LEN(list) - 2));
}

// The members that a Hash has no key for, or nil.
mrb_value missing_from(mrb_state* mrb, const Fields& fields, mrb_value keywords) {
  mrb_value missing = nil();
  for (mrb_int i = 0; i < fields.size(); i++) {
    mrb_value name = fields.name(i);
    if (lookup(mrb, keywords, name) || lookup(mrb, keywords, mrb_sym_str(mrb, mrb_symbol(name)))) continue;
    if (mrb_nil_p(missing)) missing = mrb_ary_new(mrb);
    mrb_ary_push(mrb, missing, name);
  }
  return missing;
}

mrb_value freeze(mrb_state* mrb, mrb_value self) { return mrb_obj_freeze(mrb, self); }
mrb_value freeze_copy(mrb_state* mrb, mrb_value self, mrb_value original) { return freeze(mrb, self); }

mrb_value initialize_data(mrb_state* mrb, mrb_value self, Rest given) {
  if (given.size > 1 || (given.size == 1 && !mrb_hash_p(given[0]))) mrb_argnum_error(mrb, given.size, 0, 0);
  Fields fields(mrb, self);
  if (given.size == 1 && fields.fill_from(given[0])) return freeze(mrb, self);
  fields.fill({});
  mrb_value keywords = given.size == 1 ? given[0] : mrb_hash_new(mrb);
  mrb_value unknown = fields.set_by_keyword(keywords);
  if (hash_size(keywords) < fields.size() || mrb_nil_p(unknown))
    check_keywords(mrb, "missing", missing_from(mrb, fields, keywords));
  check_keywords(mrb, "unknown", unknown);
  return freeze(mrb, self);
}

mrb_value new_data(mrb_state* mrb, mrb_value type, Rest given, Block block) {
  mrb_value self = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb_class_ptr(type)));
  Fields fields(mrb, self);
  mrb_value keywords;
  if (given.keywords) {
    if (given.size > 1) mrb_argnum_error(mrb, given.size, 0, 0);
    if (mrb_vm_builtin_p(mrb, self, MRB_SYM(initialize)) && fields.fill_from(given[0]))
      return freeze(mrb, self);
  } else if (given.size > fields.size()) {
    mrb_argnum_error(mrb, given.size, 0, fields.size());
  } else if (given.size == fields.size() && mrb_vm_builtin_p(mrb, self, MRB_SYM(initialize))) {
    fields.fill(given);
    return freeze(mrb, self);
  } else if (given.size > 0) {
    keywords = mrb_hash_new_capa(mrb, given.size);
    for (mrb_int i = 0; i < given.size; i++) mrb_hash_set(mrb, keywords, fields.name(i), given[i]);
    given = {1, &keywords, true};
  }
  send_all(mrb, self, MRB_SYM(initialize), given, block);
  return self;
}

mrb_value with(mrb_state* mrb, mrb_value self, Rest changes) {
  if (changes.size == 0) return self;
  if (changes.size > 1 || !changes.keywords) mrb_argnum_error(mrb, changes.size, 0, 0);
  mrb_value copy = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, class_of_record(self)));
  Fields model(mrb, self);
  if (mrb_vm_builtin_p(mrb, copy, MRB_SYM(initialize)) && model.of(copy).fill_from(changes[0], &model))
    return freeze(mrb, copy);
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

Record plain_record(mrb_state* mrb, RClass* type, mrb_func_t constructor, mrb_int count) {
  mrb_value shape = find_shape(type).or_nil();
  if (mrb_nil_p(shape) || length(shape) - kMembers != count || !mrb_test(elements(shape)[kSlotted]) ||
      mrb_test(elements(shape)[kKeywordInit])) {
    return Record::kNone;
  }
  mrb_target initialize;
  mrb_vm_lookup(mrb, type, MRB_SYM(initialize), &initialize);
  if (!initialize.builtin) return Record::kNone;
  if (constructor == mrb_instance_new && initialize.owner->name == MRB_SYM(Struct)) return Record::kStruct;
  return constructor == Adapter<new_data>::call ? Record::kData : Record::kNone;
}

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
