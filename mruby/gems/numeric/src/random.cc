// Random, Kernel#rand, Array#shuffle and Array#sample. Each draws from the Mersenne Twister as CRuby does,
// so a seed gives the same numbers in both.
#include <sys/random.h>
#include <algorithm>
#include <new>
#include <random>

#include "../core/numbers.h"

namespace numeric {
namespace {

// std::mt19937, in words of 32 bits and not 64.
using Twister = std::mersenne_twister_engine<uint32_t, 32, 624, 397, 31, 0x9908b0df, 11, 0xffffffff, 7,
                                             0x9d2c5680, 15, 0xefc60000, 18, 1812433253>;

const mrb_data_type kTwisterType = {"Random", mrb_free};

uint32_t word_of(mrb_state* mrb, mrb_value x, mrb_int index) {
  return int_low_bits(int_shift(mrb, x, -32 * index));
}
mrb_int word_count(mrb_value x) { return (int_magnitude_bits(x) + 31) / 32; }

// The Twister's own scheme for a seed of several words, as a C++ seed sequence.
struct LongSeed {
  using result_type = uint32_t;

  const uint32_t* words;
  size_t length;

  template <class Iterator>
  void generate(Iterator state, Iterator end) const {
    size_t size = end - state, i = 1;
    auto spread = [&] { return static_cast<uint32_t>(state[i - 1] ^ state[i - 1] >> 30); };
    auto store = [&](uint32_t word) {
      state[i] = word;
      if (++i < size) return;
      state[0] = word;
      i = 1;
    };
    for (state[0] = 19650218; i < size; i++) state[i] = static_cast<uint32_t>(1812433253 * spread() + i);
    i = 1;
    for (size_t k = 0; k < std::max(size, length); k++)
      store((state[i] ^ spread() * 1664525) + words[k % length] + k % length);
    for (size_t k = 1; k < size; k++) store((state[i] ^ spread() * 1566083941) - i);
    state[0] = 0x80000000;
  }
};

void fill_with_entropy(mrb_state* mrb, char* bytes, size_t size) {
  constexpr size_t kMostAtOnce = 256;
  for (size_t done = 0; done < size; done += kMostAtOnce) {
    if (getentropy(bytes + done, std::min(size - done, kMostAtOnce)) != 0) mrb_sys_fail(mrb, "getentropy");
  }
}

mrb_value new_seed(mrb_state* mrb, mrb_value = mrb_nil_value()) {
  uint128 seed;
  fill_with_entropy(mrb, reinterpret_cast<char*>(&seed), sizeof seed);
  return int_from_magnitude(mrb, seed, false);
}

Twister* install_twister(mrb_state* mrb, mrb_value random) {
  if (!DATA_PTR(random)) mrb_data_init(random, new (mrb_malloc(mrb, sizeof(Twister))) Twister, &kTwisterType);
  return static_cast<Twister*>(DATA_PTR(random));
}

void reseed(mrb_state* mrb, mrb_value random, mrb_value seed) {
  mrb_iv_set(mrb, random, MRB_SYM(__seed__), seed);
  Twister* twister = install_twister(mrb, random);
  mrb_value size = int_abs(mrb, seed);
  size_t length = word_count(size);
  if (length <= 1) return twister->seed(int_low_bits(size));
  mrb_value digits = int_digits(mrb, size, fixnum(mrb_int{1} << 32));
  uint32_t* words = static_cast<uint32_t*>(mrb_malloc(mrb, length * sizeof(uint32_t)));
  for (size_t i = 0; i < length; i++) words[i] = mrb_fixnum(RARRAY_PTR(digits)[i]);
  // CRuby takes a top word of 1 for a guard, and drops it.
  LongSeed sequence = {words, length - (words[length - 1] == 1)};
  twister->seed(sequence);
  mrb_free(mrb, words);
}

// The generator behind Kernel#rand, seeded on first use.
mrb_value shared_random(mrb_state* mrb) {
  mrb_value holder = mrb_obj_value(mrb->kernel_module);
  return mrb_iv_get(mrb, holder, MRB_SYM(__random__));
}

// The class stands for the shared generator.
mrb_value seeded(mrb_state* mrb, mrb_value random) {
  if (!mrb_data_p(random)) random = shared_random(mrb);
  if (!DATA_PTR(random)) reseed(mrb, random, new_seed(mrb));
  return random;
}

Twister& twister_of(mrb_state* mrb, mrb_value random) {
  return *static_cast<Twister*>(mrb_data_get_ptr(mrb, seeded(mrb, random), &kTwisterType));
}

mrb_value seed_of(mrb_state* mrb, mrb_value random) {
  return mrb_iv_get(mrb, seeded(mrb, random), MRB_SYM(__seed__));
}

double unit_float(Twister& twister, bool include_one) {
  uint64_t high = twister(), low = twister();
  if (!include_one) return static_cast<double>((high >> 5) << 26 | low >> 6) * 0x1p-53;
  return static_cast<double>(
             static_cast<uint64_t>(uint128{high << 32 | low} * (uint64_t{1} << 53 | 1) >> 64)) *
         0x1p-53;
}

// From 0 to `limit`, drawing the high word first and starting again as soon as it is too large.
uint64_t up_to(Twister& twister, uint64_t limit) {
  if (limit == 0) return 0;
  for (uint64_t mask = UINT64_MAX >> __builtin_clzll(limit);;) {
    uint64_t x = mask >> 32 ? uint64_t{twister()} << 32 & mask : 0;
    if (x <= limit && (x |= twister() & mask) <= limit) return x;
  }
}

mrb_value integer_up_to(mrb_state* mrb, Twister& twister, mrb_value limit) {
  if (mrb_integer_p(limit)) return mrb_int_value(mrb, up_to(twister, mrb_integer(limit)));
  mrb_int top = word_count(limit) - 1;
  uint32_t top_mask = UINT32_MAX >> __builtin_clz(word_of(mrb, limit, top));
  mrb_value x = fixnum(0);
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int index = top; index >= 0; index--) {
    x = int_add(mrb, int_shift(mrb, x, 32), fixnum(twister() & (index == top ? top_mask : UINT32_MAX)));
    if (int_compare(x, int_shift(mrb, limit, -32 * index)) > 0) {
      x = fixnum(0);
      index = top + 1;
    }
    keep_only(mrb, arena, {x});
  }
  return x;
}

double finite_bound(mrb_state* mrb, double x) {
  if (isfinite(x)) return x;
  mrb_raise(mrb, mrb_class_get_under_id(mrb, mrb_module_get_id(mrb, MRB_SYM(Errno)), MRB_SYM(EDOM)),
            "Numerical argument out of domain");
}

// nil for an empty Range.
mrb_value in_range(mrb_state* mrb, Twister& twister, mrb_value range) {
  mrb_value first = mrb_range_beg(mrb, range), last = mrb_range_end(mrb, range);
  bool inclusive = !mrb_range_excl_p(mrb, range);
  if (mrb_nil_p(first) || mrb_nil_p(last)) finite_bound(mrb, HUGE_VAL);
  if (!mrb_respond_to(mrb, last, MRB_OPSYM(sub)))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid argument - %v", range);
  mrb_value span = subtract(mrb, last, first);
  if (!mrb_float_p(span)) {
    span = int_subtract(mrb, to_integer(mrb, span), fixnum(!inclusive));
    return int_sign(span) < 0 ? mrb_nil_value() : add(mrb, first, integer_up_to(mrb, twister, span));
  }
  double width = mrb_float(span);
  if (isinf(width)) {
    double low = finite_bound(mrb, to_double(mrb, first)) / 2,
           high = finite_bound(mrb, to_double(mrb, last)) / 2;
    if (high < low) return mrb_nil_value();
    return mrb_float_value(mrb, (unit_float(twister, inclusive) - 0.5) * (high - low) * 2 + (high + low));
  }
  if (finite_bound(mrb, width) < 0 || (width == 0 && !inclusive)) return mrb_nil_value();
  return add(mrb, first, mrb_float_value(mrb, width == 0 ? 0 : unit_float(twister, inclusive) * width));
}

// nil when no number is below `bound`.
mrb_value below(mrb_state* mrb, Twister& twister, mrb_value bound) {
  if (mrb_range_p(bound)) return in_range(mrb, twister, bound);
  if (mrb_float_p(bound)) {
    double limit = finite_bound(mrb, mrb_float(bound));
    return limit > 0 ? mrb_float_value(mrb, unit_float(twister, false) * limit) : mrb_nil_value();
  }
  bound = to_integer(mrb, bound);
  return int_sign(bound) > 0 ? integer_up_to(mrb, twister, int_subtract(mrb, bound, fixnum(1)))
                             : mrb_nil_value();
}

mrb_value optional_argument(mrb_state* mrb, mrb_value absent) {
  if (mrb_get_argc(mrb) == 1) return mrb_get_arg1(mrb);
  if (mrb_get_argc(mrb) > 1) mrb_argnum_error(mrb, mrb_get_argc(mrb), 0, 1);
  return absent;
}

mrb_value rand_method(mrb_state* mrb, mrb_value self) {
  mrb_value bound = optional_argument(mrb, mrb_undef_value());
  Twister& twister = twister_of(mrb, self);
  if (mrb_undef_p(bound)) return mrb_float_value(mrb, unit_float(twister, false));
  mrb_value x = mrb_nil_p(bound) ? bound : below(mrb, twister, bound);
  if (mrb_nil_p(x)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid argument - %v", bound);
  return x;
}

mrb_value random_number(mrb_state* mrb, mrb_value self) {
  mrb_value bound = optional_argument(mrb, mrb_nil_value());
  Twister& twister = twister_of(mrb, self);
  mrb_value x = mrb_nil_p(bound) ? bound : below(mrb, twister, bound);
  return mrb_nil_p(x) ? mrb_float_value(mrb, unit_float(twister, false)) : x;
}

mrb_value kernel_rand(mrb_state* mrb, mrb_value) {
  mrb_value bound = optional_argument(mrb, mrb_nil_value());
  Twister& twister = twister_of(mrb, mrb_nil_value());
  if (mrb_range_p(bound)) return in_range(mrb, twister, bound);
  bound = mrb_test(bound) ? int_abs(mrb, to_integer(mrb, bound)) : fixnum(0);
  return is_fixnum(bound, 0) ? mrb_float_value(mrb, unit_float(twister, false)) : below(mrb, twister, bound);
}

mrb_value seed_argument(mrb_state* mrb) {
  mrb_value seed = optional_argument(mrb, mrb_undef_value());
  return mrb_undef_p(seed) ? new_seed(mrb) : to_integer(mrb, seed);
}

mrb_value initialize(mrb_state* mrb, mrb_value self) {
  reseed(mrb, self, seed_argument(mrb));
  return self;
}

mrb_value initialize_copy(mrb_state* mrb, mrb_value self, mrb_value source) {
  Twister& twister = twister_of(mrb, source);
  *install_twister(mrb, self) = twister;
  mrb_iv_set(mrb, self, MRB_SYM(__seed__), seed_of(mrb, source));
  return self;
}

mrb_value srand_method(mrb_state* mrb, mrb_value) {
  mrb_value seed = seed_argument(mrb), random = shared_random(mrb), previous = seed_of(mrb, random);
  mrb_gc_protect(mrb, previous);
  reseed(mrb, random, seed);
  return previous;
}

bool same_state(mrb_state* mrb, mrb_value x, mrb_value y) {
  return mrb_obj_class(mrb, x) == mrb_obj_class(mrb, y) && twister_of(mrb, x) == twister_of(mrb, y) &&
         equal(mrb, seed_of(mrb, x), seed_of(mrb, y));
}

mrb_value binary_string(mrb_state* mrb) {
  mrb_int size = mrb_bint_as_int(mrb, to_integer(mrb, mrb_get_arg1(mrb)));
  if (size < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative string size (or size too big)");
  return mrb_str_set_encoding(mrb_str_new(mrb, nullptr, size), MRB_ENC_BINARY);
}

mrb_value bytes(mrb_state* mrb, mrb_value self) {
  Twister& twister = twister_of(mrb, self);
  mrb_value text = binary_string(mrb);
  uint32_t word = 0;
  for (mrb_int i = 0; i < RSTRING_LEN(text); i++, word >>= 8) {
    if (i % 4 == 0) word = twister();
    RSTRING_PTR(text)[i] = static_cast<char>(word);
  }
  return text;
}

mrb_value urandom(mrb_state* mrb, mrb_value) {
  mrb_value text = binary_string(mrb);
  fill_with_entropy(mrb, RSTRING_PTR(text), RSTRING_LEN(text));
  return text;
}

// Draws indexes from a `random:` argument, which may be any object with `rand`.
class IndexSource {
 public:
  IndexSource(mrb_state* mrb, mrb_value random) : random_(random) {
    bool built_in = mrb_undef_p(random) || mrb_data_check_get_ptr(mrb, random, &kTwisterType);
    twister_ = built_in ? &twister_of(mrb, random) : nullptr;
  }

  mrb_int below(mrb_state* mrb, mrb_int count) const {
    if (twister_) return up_to(*twister_, count - 1);
    // Kernel's private `rand` does not make an object a generator.
    mrb_value drawn =
        mrb_funcall_id(mrb, random_, MRB_SYM(public_send), 2, mrb_symbol_value(MRB_SYM(rand)), fixnum(count));
    mrb_int index = mrb_bint_as_int(mrb, to_integer(mrb, drawn));
    if (index < 0 || index >= count)
      mrb_raisef(mrb, E_RANGE_ERROR, "random number too %s %i", index < 0 ? "small" : "big", index);
    return index;
  }

 private:
  mrb_value random_;
  Twister* twister_;
};

mrb_value shuffle_in_place(mrb_state* mrb, mrb_value array) {
  IndexSource source(mrb, read_arguments(mrb, 0, {}, MRB_SYM(random)));
  mrb_ary_modify(mrb, mrb_ary_ptr(array));
  mrb_int length = RARRAY_LEN(array);
  for (mrb_int i = length; i > 1; i--) {
    mrb_int j = source.below(mrb, i);
    if (RARRAY_LEN(array) != length) mrb_raise(mrb, E_RUNTIME_ERROR, "modified during shuffle");
    mrb_ary_modify(mrb, mrb_ary_ptr(array));
    std::swap(RARRAY_PTR(array)[i - 1], RARRAY_PTR(array)[j]);
  }
  return array;
}

mrb_value shuffle(mrb_state* mrb, mrb_value array) {
  return shuffle_in_place(mrb, mrb_ary_new_from_values(mrb, RARRAY_LEN(array), RARRAY_PTR(array)));
}

mrb_value sample(mrb_state* mrb, mrb_value array) {
  mrb_value wanted = mrb_undef_value();
  IndexSource source(mrb, read_arguments(mrb, 0, {&wanted}, MRB_SYM(random)));
  mrb_int length = RARRAY_LEN(array);
  if (mrb_undef_p(wanted)) return mrb_ary_entry(array, length < 2 ? 0 : source.below(mrb, length));
  mrb_int count = std::min(mrb_bint_as_int(mrb, to_integer(mrb, wanted)), length);
  if (count < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative sample number");
  mrb_value result = mrb_ary_new_capa(mrb, count);
  constexpr mrb_int kFew = 10;
  if (count <= kFew) {
    // Each draw counts among the elements not yet taken.
    mrb_int taken[kFew];
    for (mrb_int i = 0; i < count; i++) {
      mrb_int index = source.below(mrb, length - i), at = 0;
      for (; at < i && taken[at] <= index; at++) index++;
      std::copy_backward(taken + at, taken + i, taken + i + 1);
      taken[at] = index;
      mrb_ary_push(mrb, result, mrb_ary_entry(array, index));
    }
    return result;
  }
  // The first steps of a shuffle, recording only the places that changed.
  mrb_value moved = mrb_hash_new(mrb);
  for (mrb_int i = 0; i < count; i++) {
    mrb_value place = fixnum(i + source.below(mrb, length - i));
    mrb_ary_push(mrb, result, mrb_ary_entry(array, mrb_fixnum(mrb_hash_fetch(mrb, moved, place, place))));
    mrb_hash_set(mrb, moved, place, mrb_hash_fetch(mrb, moved, fixnum(i), fixnum(i)));
  }
  return result;
}

}  // namespace

void init_random(mrb_state* mrb) {
  RClass* random = mrb_define_class_id(mrb, MRB_SYM(Random), mrb->object_class);
  MRB_SET_INSTANCE_TT(random, MRB_TT_CDATA);
  mrb_iv_set(mrb, mrb_obj_value(mrb->kernel_module), MRB_SYM(__random__),
             mrb_obj_value(mrb_data_object_alloc(mrb, random, nullptr, &kTwisterType)));
  RClass* singleton = mrb_singleton_class_ptr(mrb, mrb_obj_value(random));
  for (RClass* owner : {random, singleton}) {
    define_methods(mrb, owner,
                   {
                       {MRB_SYM(rand), rand_method, MRB_ARGS_OPT(1)},
                       {MRB_SYM(random_number), random_number, MRB_ARGS_OPT(1)},
                       {MRB_SYM(bytes), bytes, MRB_ARGS_REQ(1)},
                       {MRB_SYM(seed), seed_of, MRB_ARGS_NONE()},
                   });
  }
  define_methods(mrb, random,
                 {
                     {MRB_SYM(initialize), initialize, MRB_ARGS_OPT(1)},
                     {MRB_SYM(initialize_copy), binary<initialize_copy>, MRB_ARGS_REQ(1)},
                     BINARY(MRB_OPSYM(eq), mrb_bool_value(same_state(mrb, self, other))),
                 });
  define_methods(mrb, singleton,
                 {
                     {MRB_SYM(new_seed), new_seed, MRB_ARGS_NONE()},
                     {MRB_SYM(srand), srand_method, MRB_ARGS_OPT(1)},
                     {MRB_SYM(urandom), urandom, MRB_ARGS_REQ(1)},
                 });
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(rand), kernel_rand, MRB_ARGS_OPT(1));
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(srand), srand_method, MRB_ARGS_OPT(1));
  define_methods(mrb, mrb->array_class,
                 {
                     {MRB_SYM(shuffle), shuffle, MRB_ARGS_KEY(1, 0)},
                     {MRB_SYM_B(shuffle), shuffle_in_place, MRB_ARGS_KEY(1, 0)},
                     {MRB_SYM(sample), sample, MRB_ARGS_OPT(1) | MRB_ARGS_KEY(1, 0)},
                 });
}

}  // namespace numeric
