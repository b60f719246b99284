// The functions that a rule may call. One row gives a function its name, the checks on its
// arguments, its translation, and its line in the manual and in the editor's completion.
#pragma once

#include "rule/translator.h"

enum { ARGUMENTS_MAX = 5 };

typedef struct Builtin Builtin;

// A call whose arguments are in the order of the row's. One that was left out is NULL.
typedef struct {
  Translator *t;
  const Builtin *builtin;
  const Value *arguments[ARGUMENTS_MAX];
} Call;

struct Builtin {
  // A "*" before the last argument gives it all the rest, as a tuple. A function with no help is
  // left out of the manual and of completion.
  RuleFunction text;
  const Value *(*translate)(const Call *call);
  // These three tell apart the functions that share a `translate`.
  Op op;
  Type type;
  double fill_value;
  bool is_method; // an array has it too
};

// Each table ends with a row of zeros.
extern const Builtin creation_builtins[], arrangement_builtins[], reduction_builtins[],
    elementwise_builtins[], python_builtins[], random_builtins[];

// For a new value that NumPy gives as an array even when it is one number.
static inline const Value *as_array(const Value *value) {
  value->array->has_no_axes = rank_of(value) == 0;
  return value;
}

static inline const Value *as_column(Translator *t, const Value *list) {
  return with_view(t, list, view_insert_axis(list->view, 1, 1));
}
