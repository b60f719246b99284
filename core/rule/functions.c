// Finds the function that a name stands for, and calls it. The functions are in functions/.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

#include <stdlib.h>

// In the order of the manual.
static const Builtin *const tables[] = {creation_builtins,
                                        arrangement_builtins,
                                        reduction_builtins,
                                        elementwise_builtins,
                                        python_builtins,
                                        random_builtins,
                                        NULL};

// A place in the tables. Start it as zeros.
typedef struct {
  size_t table, row;
} BuiltinCursor;

// NULL after the last.
static const Builtin *next_builtin(BuiltinCursor *at) {
  for (; tables[at->table]; at->table++, at->row = 0) {
    if (tables[at->table][at->row].text.name) {
      return &tables[at->table][at->row++];
    }
  }
  return NULL;
}

const RuleFunction *rule_function_at(size_t index) {
  BuiltinCursor cursor = {0};
  for (const Builtin *builtin; (builtin = next_builtin(&cursor));) {
    if (builtin->text.help && index-- == 0) {
      return &builtin->text;
    }
  }
  return NULL;
}

static const Builtin *builtin_named(const char *path) {
  BuiltinCursor cursor = {0};
  for (const Builtin *builtin; (builtin = next_builtin(&cursor));) {
    if (is_word(builtin->text.name, path)) {
      return builtin;
    }
  }
  return NULL;
}

static Value *path_value(Translator *t, const char *path) {
  Value *value = value_new(t, VALUE_PATH);
  value->text = path;
  return value;
}

const Value *find_module(Translator *t, const char *path) {
  bool exists = is_word(path, "np") || is_word(path, "np.linalg") || is_word(path, "hebbd") ||
                is_word(path, "hebbd.Rule");
  return exists ? path_value(t, path) : NULL;
}

const Value *find_builtin(Translator *t, const char *path) {
  static const struct {
    const char *name;
    double value;
  } constants[] = {{"np.pi", M_PI}, {"np.e", M_E}, {"np.inf", HUGE_VAL}, {"np.nan", (double)NAN}};
  const Builtin *builtin = builtin_named(path);
  if (builtin) {
    return builtin->is_method && !strchr(path, '.') ? NULL : path_value(t, path);
  }
  for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
    if (is_word(path, constants[i].name)) {
      return number(t, TYPE_FLOAT, constants[i].value);
    }
  }
  if (is_word(path, "np.newaxis")) {
    return value_new(t, VALUE_NONE);
  }
  return strchr(path, '.') ? find_module(t, path) : NULL;
}

const Value *find_method(Translator *t, const Value *array, const char *name) {
  BuiltinCursor cursor = {0};
  for (const Builtin *builtin; (builtin = next_builtin(&cursor));) {
    const char *dot = strchr(builtin->text.name, '.');
    const char *own = dot ? dot + 1 : builtin->text.name;
    if (builtin->is_method && is_word(own, name)) {
      Value *method = path_value(t, builtin->text.name);
      method->self = array;
      return method;
    }
  }
  Spelling spelling = {name};
  cursor = (BuiltinCursor){0};
  for (const Builtin *builtin; (builtin = next_builtin(&cursor));) {
    if (builtin->is_method && strchr(builtin->text.name, '.')) {
      spelling_offer(&spelling, builtin->text.name + strlen("np."));
    }
  }
  const char *path = pool_print(t->pool, "np.%s", name);
  if (!spelling.nearest && !builtin_named(path)) {
    refuse_builtin(t, path);
  }
  refuse(t->pool, "an array has no %s; did you mean %s?", name,
         builtin_named(path) ? path : spelling.nearest);
}

void refuse_builtin(Translator *t, const char *path) {
  static const struct {
    const char *name, *advice;
  } alternatives[] = {
      {"np", "add the line: import numpy as np"},
      {"hebbd", "add the line: import hebbd"},
      {"np.random", "draw from trial.random, which you can keep as self.random"},
      {"np.hstack", "use np.concatenate"},
      {"np.vstack", "use np.concatenate or np.stack"},
      {"np.append", "use np.concatenate"},
      {"np.r_", "use np.concatenate"},
      {"np.roll", "use np.concatenate of two slices"},
      {"np.einsum", "use @, np.outer or np.sum"},
      {"np.empty", "use np.zeros"},
      {"np.identity", "use np.eye"},
      {"np.diag", "multiply by np.eye"},
      {"np.fill_diagonal", "multiply by 1 - np.eye(n)"},
      {"np.var", "use np.mean((x - np.mean(x)) ** 2)"},
      {"np.std", "use np.sqrt(np.mean((x - np.mean(x)) ** 2))"},
      {"np.fill", "write x[:] = value"},
      {"np.tan", "use np.sin(x) / np.cos(x)"},
      {"np.arctan", "use np.arctan2(x, 1)"},
      {"hebbd.MazeRule", "use hebbd.Rule"},
      {"hebbd.ArenaRule", "use hebbd.Rule"},
      {"random.choice", "index an array with random.integers"},
      {"print", "keep the value in an attribute, and trace it"},
      {"sum", "use np.sum"},
      {"any", "use np.any"},
      {"all", "use np.all"},
      {"round", "use np.round"},
      {"enumerate", "use for over range(len(x))"},
      {"zip", "use for over range(len(x))"},
      {"reversed", "use a range with a step of -1"},
  };
  for (size_t i = 0; i < sizeof alternatives / sizeof *alternatives; i++) {
    if (is_word(path, alternatives[i].name)) {
      refuse(t->pool, "%s cannot be used here; %s", path, alternatives[i].advice);
    }
  }
  Spelling spelling = {path};
  for (size_t i = 0; rule_function_at(i); i++) {
    spelling_offer(&spelling, rule_function_at(i)->name);
  }
  if (!strchr(path, '.')) {
    refuse(t->pool, "%s has no value here; %s", path,
           spelling_advice(t->pool, &spelling, "set it before this line"));
  }
  refuse(t->pool, "%s is not among the functions that a rule can call; %s", path,
         spelling_advice(t->pool, &spelling,
                         "use the functions that the manual lists, or give the class to the Python "
                         "client, which can compile more of NumPy"));
}

// Replaces the arguments from `first` on with one tuple of them.
static Arguments gather_rest(Translator *t, const Arguments *arguments, size_t first) {
  size_t end = 0;
  while (end < arguments->count && !arguments->names[end]) {
    end++;
  }
  if (end < first || end < arguments->count) {
    refuse(t->pool, "give this function its arguments in order, without names");
  }
  Arguments gathered = {0};
  for (size_t i = 0; i < first; i++) {
    add_argument(t, &gathered, NULL, arguments->values[i]);
  }
  add_argument(t, &gathered, NULL,
               tuple_of(t, end > 0 ? arguments->values + first : NULL, end - first));
  return gathered;
}

const Value *call_builtin(Translator *t, const char *path, const Arguments *arguments) {
  const Builtin *builtin = builtin_named(path);
  if (!builtin) {
    refuse(t->pool, "%s cannot be called", path);
  }
  const char *names[ARGUMENTS_MAX];
  size_t count = 0;
  size_t needed = 0;
  Arguments given = *arguments;
  size_t size = strlen(builtin->text.arguments) + 1;
  char *list = memcpy(pool_take(t->pool, size), builtin->text.arguments, size);
  for (char *rest = NULL, *name; (name = strtok_r(list, ", ", &rest)); list = NULL) {
    if (*name == '*') {
      given = gather_rest(t, arguments, count);
    }
    needed += !strchr(name, '=');
    names[count++] = strsep(&name, "=");
  }
  Call call = {t, builtin};
  match_arguments(t, path, &given, names, count, call.arguments);
  for (size_t i = 0; i < needed; i++) {
    if (!call.arguments[i]) {
      refuse(t->pool, "%s needs its argument %s; it takes (%s)", path, names[i],
             builtin->text.arguments);
    }
  }
  return builtin->translate(&call);
}
