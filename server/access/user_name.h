// What a user may be called.
#pragma once

#include "base/error.h"

enum { USER_NAME_LETTERS_MAX = 100 };

bool user_name_check(const char *name, Error *error);
