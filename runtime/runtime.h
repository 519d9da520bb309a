// What generated code includes.
#ifndef RUNTIME_RUNTIME_H_
#define RUNTIME_RUNTIME_H_

#include "runtime/call.h"
#include "runtime/collections.h"
#include "runtime/definitions.h"
#include "runtime/frame.h"
#include "runtime/guard.h"
#include "runtime/numbers.h"
#include "runtime/objects.h"
#include "runtime/promise.h"
#include "runtime/send.h"
#include "runtime/shortcuts.h"
#include "runtime/strings.h"
#include "runtime/value.h"
#include "runtime/words.h"

#endif  // RUNTIME_RUNTIME_H_
