#pragma once

#include "base/error.h"
#include "json/fault.h"

// Returns false, for `return error_from_fault(...)`.
static inline bool error_from_fault(Error *error, const JsonFault *fault) {
  return FAIL(error, fault->over_limit ? ERROR_LIMIT : ERROR_INVALID, fault->field, "%s",
              fault->message);
}
