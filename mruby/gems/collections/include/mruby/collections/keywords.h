/* What binding keyword arguments needs of a Hash's table. */
#ifndef MRUBY_COLLECTIONS_KEYWORDS_H
#define MRUBY_COLLECTIONS_KEYWORDS_H

#include <mruby.h>

MRB_BEGIN_DECL

/* Stores the value of each name that the Hash has. Returns a new Hash of its other pairs, or nil for none. */
mrb_value mrb_hash_claim_keywords(mrb_state *, mrb_value hash, const mrb_sym *names, int count,
                                  mrb_value *values);

MRB_END_DECL

#endif
