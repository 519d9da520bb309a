#include <cstdio>
#include <cstring>

#include "runtime/internal.h"

namespace rb {
namespace {

bool verify(const Guard& guard, RClass* c, Value subject);

bool is_named(RClass* c, const char* name) {
  mrb_state* mrb = state();
  if (c->tt == MRB_TT_ICLASS) c = c->c;
  mrb_value found =
      mrb_vm_constant_find_in(mrb, mrb_obj_value(mrb->object_class), mrb_intern_cstr(mrb, name));
  return is_heap(found.w) && (as<RClass>(found.w) == c || (c->tt == MRB_TT_SCLASS && as(found.w)->c == c));
}

RClass* enumerator_class() {
  mrb_value found =
      mrb_vm_constant_find_in(state(), mrb_obj_value(state()->object_class), MRB_SYM(Enumerator));
  return mrb_class_p(found) ? mrb_class_ptr(found) : nullptr;
}

bool has_slot(const Assumption& a, RClass* c, mrb_sym ivar) {
  Promises* promises = promises_of(c);
  return mrb_class_ivar_slot(state(), c, ivar) == a.n &&
         a.promise == (promises && size_t(a.n) < promises->count ? promises->by_slot[a.n] : 0);
}

bool resolves(const Assumption& a, RClass* c) {
  mrb_sym name = symbol_of(RB_OWN(*a.name));
  if (a.kind != Kind::kAny) {
    if (is_redefined_for_one_object(name)) return false;
    c = a.kind == Kind::kEnumerator ? enumerator_class() : class_of_kind(a.kind);
    if (!c) return false;
  }
  mrb_target target;
  mrb_vm_lookup(state(), c, name, &target);
  if (target.kind == MRB_TARGET_MISSING || target.visibility > a.access) return false;
  switch (a.claim) {
    case Claim::kIsBuiltin:
      return target.builtin && (!a.expected.text || is_named(target.owner, a.expected.text));
    case Claim::kIsBody:
      return target.kind == MRB_TARGET_BODY && target.u.proc->body.code == a.body;
    default:
      return target.kind == (a.claim == Claim::kIsReader ? MRB_TARGET_READER : MRB_TARGET_WRITER) &&
             MRB_INSTANCE_TT(mrb_class_real(c)) <= MRB_TT_OBJECT && has_slot(a, c, target.u.ivar);
  }
}

bool is_expected(const Datum& expected, Value value) {
  double x;
  switch (expected.type) {
    case Datum::kInteger:
      return mrb_integer_p(mrb_value{value}) && uint64_t(mrb_integer(mrb_value{value})) == expected.bits;
    case Datum::kFloat:
      return unbox(value, x) && std::memcmp(&x, &expected.bits, sizeof x) == 0;
    case Datum::kBigint:
      return mrb_bigint_p(mrb_value{value}) && integer_compare(value, build(&expected)) == 0;
    case Datum::kSymbol:
      return value == build(&expected);
    case Datum::kString:
      for (int kind = int(Kind::kInteger); kind <= int(Kind::kProc); kind++) {
        if (word(class_of_kind(Kind(kind))) == value) return is_named(as<RClass>(value), expected.text);
      }
      return false;
    default:
      return true;
  }
}

bool has_constant(const Assumption& a) {
  if (RB_OWN(*a.scope) == kNil) return false;
  mrb_sym name = symbol_of(RB_OWN(*a.name));
  Value value = a.n ? mrb_vm_constant_find_in(state(), {RB_OWN(*a.scope)}, name).w
                    : mrb_vm_constant_find(state(), as<RProc>(RB_OWN(*a.scope)), name).w;
  if (value == kUndef || !is_expected(a.expected, value)) return false;
  if (a.kind != Kind::kAny && class_of(value) != class_of_kind(a.kind)) return false;
  if (a.kind == Kind::kInteger && !is_fixnum(value)) return false;
  if (is_heap(value)) mrb_gc_pin(as(value));
  RB_OWN(*a.known) = value;
  return !a.guard || (is_heap(value) && verify(RB_OWN(*a.guard), class_of(value), value));
}

bool instantiates(const Assumption& a, Value subject) {
  if (!is_heap(subject) || as(subject)->tt != MRB_TT_CLASS || as(subject)->c->tt != MRB_TT_SCLASS)
    return false;
  RClass* c = as<RClass>(subject);
  return (MRB_INSTANCE_TT(c) == MRB_TT_OBJECT || MRB_INSTANCE_TT(c) == MRB_TT_FALSE) &&
         !MRB_UNDEF_ALLOCATOR_P(c) && mrb_class_instance_slots(state(), c) <= size_t(a.n) &&
         (!a.guard || verify(RB_OWN(*a.guard), c, kNil));
}

bool is_class_of_objects(Value subject) {
  for (Kind kind :
       {Kind::kInteger, Kind::kFloat, Kind::kSymbol, Kind::kNilClass, Kind::kTrueClass, Kind::kFalseClass}) {
    if (inherits(class_of_kind(kind), subject)) return false;
  }
  return mrb_class_p(mrb_value{subject});
}

// `subject` is an instance of c, or nil where there is none yet.
bool verify(const Guard& guard, RClass* c, Value subject) {
  for (const Assumption* a = guard.assumptions; a < guard.assumptions + guard.count; a++) {
    bool right;
    switch (a->claim) {
      case Claim::kHasSlot:
        right = (subject == kNil || as(subject)->tt == MRB_TT_OBJECT) &&
                has_slot(*a, c, symbol_of(RB_OWN(*a->name)));
        break;
      case Claim::kInstantiates:
        right = instantiates(*a, subject);
        break;
      case Claim::kNeverRedefined:
        right = !is_redefined(symbol_of(RB_OWN(*a->name)));
        break;
      case Claim::kHasConstant:
        right = has_constant(*a);
        break;
      case Claim::kIsModule:
        right = a->n ? is_class_of_objects(subject)
                     : mrb_class_p(mrb_value{subject}) || mrb_module_p(mrb_value{subject});
        break;
      case Claim::kPasses:
        right = !a->guard || verify(RB_OWN(*a->guard), c, subject);
        break;
      default:
        right = resolves(*a, c);
    }
#ifdef RB_TRACE_GUARDS
    if (!right)
      std::fprintf(stderr, "guard failed: claim %d on %s\n", int(a->claim),
                   mrb_sym_name(state(), symbol_of(RB_OWN(*a->name))));
#endif
    if (!right) return false;
  }
  return true;
}

void watch_names(Guard& root, const Guard& guard) {
  for (const Assumption* a = guard.assumptions; a < guard.assumptions + guard.count; a++) {
    watch(root, symbol_of(RB_OWN(*a->name)));
    if (a->guard) watch_names(root, RB_OWN(*a->guard));
  }
}

void forget_verdicts(Watcher* watcher) {
  Guard* guard = static_cast<Guard*>(watcher);
  guard->passed = nullptr;
  std::memset(&RB_OWN(*guard->verdicts), 0, guard->verdict_count * sizeof(Value));
}

RB_NOINLINE Value reach_verdict(Guard& guard, RClass* c, Value subject) {
  if (enlist(guard, forget_verdicts)) watch_names(guard, guard);
  if (verify(guard, cached(c), subject)) return word(c);
  doubt(guard);
  return word(c) + 1;
}

}  // namespace

bool judge(Guard& guard, Value subject) {
  RClass* c = subject == kNil ? state()->nil_class : as(subject)->c;
  Value& verdict = RB_OWN(guard.verdicts[c->aux & (guard.verdict_count - 1)]);
  if ((verdict & ~Value{1}) != word(c)) verdict = reach_verdict(guard, c, subject);
  if (verdict == word(c) && guard.passed != c) guard.passed = c, guard.promises = nullptr;
  return verdict == word(c);
}

Int choose(Value object, std::initializer_list<Guard*> guards) {
  for (size_t i = 0; i < guards.size(); i++) {
    if (judge(*guards.begin()[i], object)) return Int(i);
  }
  return -1;
}

}  // namespace rb
