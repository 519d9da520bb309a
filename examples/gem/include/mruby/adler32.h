#ifndef MRUBY_ADLER32_H
#define MRUBY_ADLER32_H

#include <mruby.h>

MRB_BEGIN_DECL

uint32_t adler32_update(uint32_t sum, const char *bytes, size_t size);

MRB_END_DECL

#endif
