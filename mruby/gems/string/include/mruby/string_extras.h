// What the string gem adds to mruby's String API. <mruby/string.h> includes this file.
#ifndef MRUBY_STRING_EXTRAS_H
#define MRUBY_STRING_EXTRAS_H

MRB_BEGIN_DECL

// The values are the bits that RString keeps in its flags. A new String is UTF-8.
typedef enum mrb_encoding { MRB_ENC_UTF8 = 0, MRB_ENC_BINARY = 64, MRB_ENC_ASCII = 128 } mrb_encoding;

typedef enum mrb_coderange {
  MRB_CR_UNKNOWN = 0,
  MRB_CR_ASCII = MRB_STR_ASCII,
  MRB_CR_VALID = 16,  // valid in its encoding, with at least one byte above 127
  MRB_CR_BROKEN = 24,
} mrb_coderange;

MRB_API mrb_coderange mrb_str_scan_coderange(struct RString *s);

static inline mrb_encoding mrb_str_encoding(mrb_value str) {
  return (mrb_encoding)(RSTRING(str)->flags & MRB_STR_ENCODING_MASK);
}

// Relabels the bytes, without checking that the String is unfrozen.
static inline mrb_value mrb_str_set_encoding(mrb_value str, mrb_encoding encoding) {
  struct RString *s = RSTRING(str);
  if (mrb_str_encoding(str) == encoding) return str;
  if (!RSTR_ASCII_P(s)) s->flags &= ~MRB_STR_CACHE_MASK;
  s->flags = (s->flags & ~MRB_STR_ENCODING_MASK) | encoding;
  return str;
}

// Labels text that is known to be ASCII, such as a printed number, as US-ASCII.
static inline mrb_value mrb_str_set_ascii(mrb_value str) {
  RSTR_SET_ASCII_FLAG(RSTRING(str));
  return mrb_str_set_encoding(str, MRB_ENC_ASCII);
}

// Never MRB_CR_UNKNOWN. The answer is kept until the String changes.
static inline mrb_coderange mrb_str_coderange(mrb_value str) {
  mrb_coderange known = (mrb_coderange)(RSTRING(str)->flags & MRB_STR_CR_MASK);
  return known ? known : mrb_str_scan_coderange(RSTRING(str));
}

static inline mrb_bool mrb_str_single_byte_p(mrb_value str) {
  return mrb_str_encoding(str) != MRB_ENC_UTF8 || mrb_str_coderange(str) == MRB_CR_ASCII;
}

// On a long UTF-8 String each conversion costs the distance from the one before it.
MRB_API mrb_int mrb_str_char_len(mrb_state *mrb, mrb_value str);
MRB_API mrb_int mrb_str_char_to_byte(mrb_state *mrb, mrb_value str, mrb_int chars);  // at most bytesize
MRB_API mrb_int mrb_str_byte_to_char(mrb_state *mrb, mrb_value str, mrb_int bytes);

// The character that starts at an offset in bytes, or nil.
MRB_API mrb_value mrb_str_char_at_offset(mrb_state *mrb, mrb_value str, mrb_int at);

// The encoding of the two joined. Raises Encoding::CompatibilityError when there is none.
MRB_API mrb_encoding mrb_str_common_encoding(mrb_state *mrb, mrb_value a, mrb_value b);
MRB_API const char *mrb_encoding_name(mrb_encoding encoding);
MRB_API mrb_value mrb_encoding_object(mrb_state *mrb, mrb_encoding encoding);
MRB_API mrb_encoding mrb_encoding_find(mrb_state *mrb, mrb_value name_or_encoding);

// The value itself if it is a String, else its to_str, else a TypeError.
static inline mrb_value mrb_str_coerce(mrb_state *mrb, mrb_value value) {
  return mrb_string_p(value) ? value : mrb_ensure_string_type(mrb, value);
}

// Offsets and lengths here are in bytes, and must lie inside the String.
MRB_API mrb_value mrb_str_cat_part(mrb_state *mrb, mrb_value str, mrb_value source, mrb_int start,
                                   mrb_int len);
MRB_API void mrb_str_splice(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len, mrb_value replacement);
MRB_API mrb_value mrb_str_replace(mrb_state *mrb, mrb_value str, mrb_value source);

// Joins Strings, and the built-in to_s of Integers, Symbols, nil, true and false.
MRB_API mrb_value mrb_str_interpolate(mrb_state *mrb, mrb_int count, const mrb_value *parts);
MRB_API mrb_value mrb_str_format(mrb_state *mrb, mrb_int argc, const mrb_value *argv, mrb_value format);

// String#hash, which is the same in every process. mrb_str_hash is not.
MRB_API uint32_t mrb_str_stable_hash(mrb_value str);

// For the collector. A String refers to no other object.
size_t mrb_str_memsize(const struct RString *s);      // bytes held outside the slot
size_t mrb_str_wanted_slot(const struct RString *s);  // the least slot size that would hold the bytes
void mrb_str_reembed(mrb_state *mrb, struct RString *s);
static inline void mrb_str_moved(struct RString *s) {
  if (RSTR_EMBED_P(s)) s->ptr = RSTR_EMBED_PTR(s);
}

MRB_END_DECL

#endif
