// No list of words has every title and every label of a total. But such rows stand first or last in
// a class list, and are usually unlike the people's rows.
#pragma once

#include "access/class_list.h"

// Sets the layout's question, if it has none, when the first or the last of `users` may not be a
// person.
void class_ends_question(ClassLayout *layout, ClassEntry *const *users, size_t count);
