// The names in a class list: one on each line, or a table with a header as a spreadsheet or a
// course system saves it.
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { USER_NAME_LETTERS_MAX = 100, CLASS_LIST_MAX = 2000 };

// It starts as zeros.
typedef struct {
  char **names;
  size_t count;
  void *tree; // of the same names, to find one that is repeated
} ClassList;

// `column` is the title of the one to take, or NULL for the likeliest. An error names the line.
bool class_list_read(ClassList *list, const char *text, const char *column, Error *error);
void class_list_clear(ClassList *list);

bool user_name_check(const char *name, Error *error);
