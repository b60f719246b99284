// Holds a text to JSON's grammar and to the reader's limits before cJSON sees it, since cJSON lets
// much through and never says what it objects to.
#pragma once

#include "json/fault.h"

bool syntax_check(const char *text, size_t length, JsonFault *fault);

// Adds to `fault` where a value begins in a text that has passed. Values count from 0.
void syntax_locate(const char *text, size_t length, size_t value, JsonFault *fault);
