// What generated code includes.
#ifndef RUNTIME_RUNTIME_H_
#define RUNTIME_RUNTIME_H_

// Sanitizers take the address of so much that gcc's points-to analysis needs minutes for one long function.
#if defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pta")
#endif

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
