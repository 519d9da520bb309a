#include "template.h"

static void describe_number(pack_template *t, mrb_bool native) {
  t->is_signed = ISLOWER(t->letter);
  t->is_float = FALSE;
  switch (t->letter) {
    case 'c':
    case 'C':
      t->size = 1;
      break;
    case 's':
    case 'S':
      t->size = 2;
      break;
    case 'i':
    case 'I':
      t->size = 4;
      break;
    case 'l':
    case 'L':
      t->size = native ? sizeof(long) : 4;
      break;
    case 'q':
    case 'Q':
    case 'j':
    case 'J':
      t->size = 8;
      break;
    case 'n':
    case 'N':
    case 'v':
    case 'V':
      t->size = ISLOWER(t->letter) ? 2 : 4;
      t->is_signed = FALSE;
      t->big_endian = TOLOWER(t->letter) == 'n';
      break;
    case 'f':
    case 'F':
    case 'e':
    case 'g':
    case 'd':
    case 'D':
    case 'E':
    case 'G':
      t->size = TOLOWER(t->letter) == 'f' || t->letter == 'e' || t->letter == 'g' ? 4 : 8;
      t->is_float = TRUE;
      t->big_endian = TOLOWER(t->letter) == 'g';
      break;
    default:
      t->size = 0;
  }
}

mrb_bool mrb_template_next(mrb_state *mrb, pack_template *t) {
  const char *p = RSTRING_PTR(t->text) + t->offset, *end = RSTRING_END(t->text);
  for (mrb_bool comment = FALSE; p < end && (comment || *p == '#' || space_p(*p)); p++) {
    comment = *p == '#' || (comment && *p != '\n');
  }
  if (p >= end) return FALSE;
  t->letter = *p++;
  mrb_bool native = FALSE, ordered = FALSE;
  t->big_endian = FALSE;
  for (; p < end && (*p == '_' || *p == '!' || *p == '<' || *p == '>'); p++) {
    char lower = TOLOWER(t->letter);
    if (lower != 's' && lower != 'i' && lower != 'l' && lower != 'q' && lower != 'j') {
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "'%c' allowed only after types sSiIlLqQjJ", *p);
    }
    if (*p == '_' || *p == '!') {
      native = TRUE;
      continue;
    }
    if (ordered) mrb_raise(mrb, E_RANGE_ERROR, "Can't use both '<' and '>'");
    ordered = TRUE;
    t->big_endian = *p == '>';
  }
  describe_number(t, native);
  t->star = p < end && *p == '*';
  t->counted = p < end && ISDIGIT(*p);
  t->count = !t->counted;
  for (; p < end && ISDIGIT(*p); p++) {
    if (mrb_int_mul_overflow(t->count, 10, &t->count) ||
        mrb_int_add_overflow(t->count, *p - '0', &t->count)) {
      mrb_raise(mrb, E_RANGE_ERROR, "pack length too big");
    }
  }
  t->offset = p + t->star - RSTRING_PTR(t->text);
  return TRUE;
}

mrb_noreturn void mrb_template_unknown(mrb_state *mrb, const pack_template *t) {
  if (t->letter == '%' || TOLOWER(t->letter) == 'p')
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "%c is not supported", t->letter);
  char letter[8];
  snprintf(letter, sizeof letter, ISPRINT(t->letter) ? "%c" : "\\x%02X", (uint8_t)t->letter);
  mrb_value quoted = mrb_str_dump(mrb, mrb_str_set_encoding(mrb_str_dup(mrb, t->text), MRB_ENC_BINARY));
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown %s directive '%s' in '%l'", t->verb, letter,
             RSTRING_PTR(quoted) + 1, (size_t)RSTRING_LEN(quoted) - 2);
}
