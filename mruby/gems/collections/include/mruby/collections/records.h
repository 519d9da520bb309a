// What compiled code needs in order to make a Struct or Data by itself.
#ifndef MRUBY_COLLECTIONS_RECORDS_H
#define MRUBY_COLLECTIONS_RECORDS_H

#include <mruby/collections/support.h>

namespace collections {

enum class Record { kNone, kStruct, kData };

// What `constructor` makes of `count` arguments, if all that it does is put them in the first slots of an
// instance of `type`, and for a Data freeze it. That holds until `initialize` changes.
Record plain_record(mrb_state* mrb, RClass* type, mrb_func_t constructor, mrb_int count);

}  // namespace collections

#endif
