// Finds a class list's separator, its header and the columns of its names.
#pragma once

#include "access/class_list.h"

// Fills in the list's table and layout.
bool class_layout_find(ClassList *list, Text text, const ClassChoice *choice, Error *error);

// Whether a cell is one of the words with which a gradebook labels a row that is not a person's.
bool is_summary_label(const char *cell);
// Whether some word of the cell is one that titles have, as in "Robotics Class".
bool has_word_of_title(const char *cell);
