// Calls. The user's own functions are inlined, each with a Frame for its variables.
#include "rule/translator.h"

void add_argument(Translator *t, Arguments *arguments, const char *name, const Value *value) {
  size_t count = arguments->count;
  APPEND(t->pool, arguments->names, count, name);
  APPEND(t->pool, arguments->values, arguments->count, value);
}

Arguments evaluate_list(Translator *t, const Syntax *list) {
  Arguments arguments = {0};
  for (; list; list = list->next) {
    if (list->kind == SYNTAX_STAR) {
      const Value *items = as_tuple(t, evaluate(t, list->a));
      spend(t, (double)items->count);
      for (size_t i = 0; i < items->count; i++) {
        add_argument(t, &arguments, NULL, items->items[i]);
      }
    } else if (list->kind == SYNTAX_ARGUMENT) {
      add_argument(t, &arguments, list->text, evaluate(t, list->a));
    } else {
      add_argument(t, &arguments, NULL, evaluate(t, list));
    }
  }
  return arguments;
}

static const char *with_commas(Translator *t, const char *const *words, size_t count) {
  const char *list = "";
  for (size_t i = 0; i < count; i++) {
    list = pool_print(t->pool, "%s%s%s", list, i > 0 ? ", " : "", words[i]);
  }
  return list;
}

void match_arguments(Translator *t, const char *function, const Arguments *arguments,
                     const char *const *parameters, size_t count, const Value **slots) {
  for (size_t i = 0; i < arguments->count; i++) {
    const char *name = arguments->names[i];
    size_t slot = name ? 0 : i;
    while (name && slot < count && !is_word(parameters[slot], name)) {
      spend(t, 1.0 / 16);
      slot++;
    }
    if (slot >= count && name) {
      refuse(t->pool, "%s takes no argument %s in a rule; it takes (%s)", function, name,
             with_commas(t, parameters, count));
    }
    if (slot >= count) {
      refuse(t->pool, "%s takes at most %zu argument%s, and is given %zu", function, count,
             count == 1 ? "" : "s", arguments->count);
    }
    if (slots[slot]) {
      refuse(t->pool, "%s is given %s twice", function, parameters[slot]);
    }
    slots[slot] = arguments->values[i];
  }
}

static Arguments with_self(Translator *t, const Value *self, const Arguments *arguments) {
  Arguments all = {0};
  if (self) {
    add_argument(t, &all, NULL, self);
  }
  for (size_t i = 0; i < arguments->count; i++) {
    add_argument(t, &all, arguments->names[i], arguments->values[i]);
  }
  return all;
}

Frame *frame_new(Translator *t, const Syntax *function) {
  Frame *frame = NEW(t->pool, Frame);
  *frame = (Frame){t->now.frame, function, .result.frame = frame, .has_returned.frame = frame};
  frame->has_returned.value = number(t, TYPE_BOOL, 0);
  return frame;
}

static void bind_parameters(Translator *t, Frame *frame, const Arguments *arguments,
                            const Value *const *defaults) {
  const Syntax *function = frame->function;
  const char **names = NULL;
  size_t count = 0;
  for (const Syntax *parameter = function->a; parameter; parameter = parameter->next) {
    APPEND(t->pool, names, count, parameter->text);
  }
  spend(t, (double)count);
  const Value **values = NEW_ARRAY(t->pool, const Value *, count);
  match_arguments(t, function->text, arguments, names, count, values);
  for (size_t i = 0; i < count; i++) {
    if (!values[i] && !defaults[i]) {
      refuse(t->pool, "%s needs its argument %s", function->text, names[i]);
    }
    variable_in(t, frame, names[i])->value = values[i] ? values[i] : defaults[i];
  }
}

const Value *call_function(Translator *t, const Value *function, const Arguments *arguments) {
  const Syntax *syntax = function->syntax;
  for (const Frame *caller = t->now.frame; caller; caller = caller->caller) {
    if (caller->function == syntax) {
      refuse(t->pool,
             "%s calls itself, and a rule cannot use recursion; use for over a fixed range",
             syntax->text);
    }
  }
  Place place = t->pool->place;
  Frame *caller = t->now.frame;
  Frame *frame = t->now.frame = frame_new(t, syntax);
  Arguments all = with_self(t, function->self, arguments);
  bind_parameters(t, frame, &all, function->items);
  run(t, syntax->b);
  frame->is_over = true;
  t->now.frame = caller;
  t->pool->place = place;

  const Value *result = frame->result.value;
  if (is_absent(result)) {
    return value_new(t, VALUE_NONE);
  }
  if (!is_known(frame->has_returned.value)) {
    refuse(t->pool, "%s does not always return a value; end it with a return", syntax->text);
  }
  if (result->kind == VALUE_UNUSABLE) {
    refuse(t->pool, "what %s returns %s", syntax->text, result->text);
  }
  return result;
}

const Value *evaluate_call(Translator *t, const Syntax *node) {
  const Value *function = evaluate(t, node->a);
  Arguments arguments = evaluate_list(t, node->b);
  t->pool->place = node->place;
  if (function->kind == VALUE_FUNCTION) {
    return call_function(t, function, &arguments);
  }
  if (function->kind != VALUE_PATH) {
    refuse(t->pool, "%s cannot be called; to multiply, write *", describe(t, function));
  }
  arguments = with_self(t, function->self, &arguments);
  return call_builtin(t, function->text, &arguments);
}
