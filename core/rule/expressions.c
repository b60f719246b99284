// Translates expressions.
#include "rule/translator.h"

static const Value *variable_value(Translator *t, const char *name) {
  const Variable *variable = names_find(t->now.frame->variables, name);
  if (!variable || !variable->value) {
    if (t->now.frame->function) {
      variable_in(t, t->now.frame, name)->is_outer = true;
    }
    variable = names_find(t->now.file->variables, name);
  }
  const Value *value = variable && variable->value ? variable->value : find_builtin(t, name);
  if (!value) {
    Spelling spelling = {name};
    spelling_offer_all(&spelling, t->now.frame->variables);
    spelling_offer_all(&spelling, t->now.file->variables);
    if (names_find(t->now.attribute_names, name) ||
        (t->now.class_body && names_find(t->now.class_body->variables, name))) {
      spelling.nearest = pool_print(t->pool, "self.%s", name);
    }
    if (!spelling.nearest) {
      refuse_builtin(t, name);
    }
    refuse(t->pool, "%s has no value here; did you mean %s?", name, spelling.nearest);
  }
  if (value->kind == VALUE_UNUSABLE) {
    refuse(t->pool, "%s %s", name, value->text);
  }
  return value;
}

static const Value *member_of_array(Translator *t, const Value *array, const char *name) {
  Shape shape = shape_of(array);
  if (is_word(name, "T")) {
    return transpose(t, array);
  }
  if (is_word(name, "size") || is_word(name, "ndim")) {
    return parameter(t, TYPE_INT, *name == 's' ? shape_count(shape) : shape.rank);
  }
  if (is_word(name, "shape")) {
    const Value **sizes = NEW_ARRAY(t->pool, const Value *, (size_t)shape.rank);
    for (int axis = 0; axis < shape.rank; axis++) {
      sizes[axis] = parameter(t, TYPE_INT, shape.sizes[axis]);
    }
    return tuple_of(t, sizes, (size_t)shape.rank);
  }
  if (is_word(name, "dtype")) {
    return find_builtin(t, (const char *[]){"bool", "int", "float"}[array->type]);
  }
  return find_method(t, array, name);
}

static const Value *member_of_path(Translator *t, const char *module, const char *name) {
  const char *path = pool_print(t->pool, "%s.%s", module, name);
  const Value *value = find_builtin(t, path);
  if (!value) {
    refuse_builtin(t, path);
  }
  return value;
}

static const Value *member(Translator *t, const Value *object, const char *name, bool is_to_write) {
  switch (object->kind) {
  case VALUE_SELF:
    return read_attribute(t, name, is_to_write);
  case VALUE_TRIAL:
    return member_of_trial(t, name);
  case VALUE_STEP:
    return member_of_step(t, name);
  case VALUE_NUMBERS:
    return member_of_array(t, object, name);
  case VALUE_GENERATOR:
    return member_of_path(t, "random", name);
  case VALUE_PATH:
    return member_of_path(t, object->text, name);
  default:
    if (object->kind == VALUE_SLICE && (is_word(name, "start") || is_word(name, "stop"))) {
      return object->items[is_word(name, "stop")];
    }
    refuse(t->pool, "%s has no attribute %s in a rule; use arrays of a fixed shape",
           describe(t, object), name);
  }
}

// One of two values, of which only the chosen one is computed. A side whose syntax is NULL gives
// `otherwise`, as `and` and `or` give their left operand.
typedef struct {
  const Syntax *if_true, *if_false;
  const Value *otherwise;
  Variable result;
} Choice;

static void choose_arm(Translator *t, bool is_true, void *context) {
  Choice *choice = context;
  const Syntax *node = is_true ? choice->if_true : choice->if_false;
  set_variable(t, &choice->result, node ? evaluate(t, node) : choice->otherwise);
}

static const Value *choose(Translator *t, const Value *tested, const Syntax *if_true,
                           const Syntax *if_false) {
  const Value *condition = as_condition(t, tested);
  Frame *frame = NEW(t->pool, Frame);
  Choice *choice = NEW(t->pool, Choice); // the undo log outlives this call
  *choice = (Choice){if_true, if_false, tested, {.frame = frame}};
  if (is_known(condition)) {
    choose_arm(t, known_number(condition) != 0, choice);
  } else {
    branch(t, condition, choose_arm, choice);
  }
  frame->is_over = true;
  const Value *result = choice->result.value;
  if (result->kind == VALUE_UNUSABLE) {
    refuse(t->pool, "this value %s", result->text);
  }
  if (condition->array->is_from_params && is_known(result)) {
    result->array->is_from_params = true;
  }
  return result;
}

// The rest of a chain such as a < b < c, once its earlier part is true.
typedef struct {
  const Syntax *node;
  const Value *left, *right;
  Variable result;
} Chain;

static void chain_arm(Translator *t, bool is_true, void *context) {
  Chain *chain = context;
  const Value *result = number(t, TYPE_BOOL, 0);
  if (is_true) {
    chain->right = evaluate(t, chain->node->b);
    t->pool->place = chain->node->place;
    result = as_condition(t, binary_operator(t, chain->node->text, chain->left, chain->right));
  }
  set_variable(t, &chain->result, result);
}

// Sets `*right` to its last operand, which is only needed if the result is true.
static const Value *compare(Translator *t, const Syntax *node, const Value **right) {
  if (node->number == 0) {
    const Value *left = evaluate(t, node->a);
    *right = evaluate(t, node->b);
    t->pool->place = node->place;
    return binary_operator(t, node->text, left, *right);
  }
  Frame *frame = NEW(t->pool, Frame);
  Chain *chain = NEW(t->pool, Chain);
  *chain = (Chain){node, .result.frame = frame};
  nesting_enter(t->pool);
  const Value *earlier = as_condition(t, compare(t, node->a, &chain->left));
  nesting_leave(t->pool);
  if (is_known(earlier)) {
    chain_arm(t, known_number(earlier) != 0, chain);
  } else {
    branch(t, earlier, chain_arm, chain);
  }
  frame->is_over = true;
  *right = chain->right;
  return chain->result.value;
}

static const Value *evaluate_or_none(Translator *t, const Syntax *node) {
  return node ? evaluate(t, node) : NULL;
}

static const Value *literal(Translator *t, const Syntax *node) {
  switch (node->kind) {
  case SYNTAX_INTEGER:
    if (node->number > 0x1p53) {
      refuse(t->pool, "this integer is too large; write it as a float, such as 1e20");
    }
    return number(t, TYPE_INT, node->number);
  case SYNTAX_REAL:
    return number(t, TYPE_FLOAT, node->number);
  case SYNTAX_BOOLEAN:
    return number(t, TYPE_BOOL, node->number);
  case SYNTAX_STRING: {
    Value *string = value_new(t, VALUE_STRING);
    string->text = node->text;
    return string;
  }
  case SYNTAX_NONE:
    return value_new(t, VALUE_NONE);
  case SYNTAX_ELLIPSIS:
    return value_new(t, VALUE_ELLIPSIS);
  case SYNTAX_DICT:
    refuse(t->pool, "the only dict in a rule is world_params; use one name for each value");
  default:
    refuse(t->pool, "* can only unpack inside brackets");
  }
}

// Operands are evaluated first, so that the place of an error is the operator's.
static const Value *evaluate_operation(Translator *t, const Syntax *node) {
  const Value *a = evaluate(t, node->a);
  bool has_two = node->kind == SYNTAX_BINARY || node->kind == SYNTAX_INDEX;
  const Value *b = has_two ? evaluate(t, node->b) : NULL;
  t->pool->place = node->place;
  switch (node->kind) {
  case SYNTAX_MEMBER:
    return member(t, a, node->text, false);
  case SYNTAX_INDEX:
    return subscript(t, a, b);
  case SYNTAX_UNARY:
    return unary_operator(t, node->text, a);
  case SYNTAX_BINARY:
    return binary_operator(t, node->text, a, b);
  case SYNTAX_LOGICAL:
    return is_word(node->text, "and") ? choose(t, a, node->b, NULL) : choose(t, a, NULL, node->b);
  default:
    return choose(t, a, node->b, node->c);
  }
}

static const Value *evaluate_here(Translator *t, const Syntax *node) {
  switch (node->kind) {
  case SYNTAX_NAME:
    return variable_value(t, node->text);
  case SYNTAX_TUPLE: {
    Arguments items = evaluate_list(t, node->a);
    return tuple_like(t, &(Value){.text = node->text}, items.values, items.count);
  }
  case SYNTAX_SLICE: {
    const Value *start = evaluate_or_none(t, node->a);
    const Value *stop = evaluate_or_none(t, node->b);
    return slice_of(t, start, stop, evaluate_or_none(t, node->c));
  }
  case SYNTAX_CALL:
    return evaluate_call(t, node);
  case SYNTAX_COMPARISON:
    return compare(t, node, &(const Value *){NULL});
  case SYNTAX_MEMBER:
  case SYNTAX_INDEX:
  case SYNTAX_UNARY:
  case SYNTAX_BINARY:
  case SYNTAX_LOGICAL:
  case SYNTAX_CONDITIONAL:
    return evaluate_operation(t, node);
  default:
    return literal(t, node);
  }
}

const Value *evaluate(Translator *t, const Syntax *node) {
  t->pool->place = node->place;
  spend(t, 1);
  nesting_enter(t->pool);
  const Value *value = evaluate_here(t, node);
  nesting_leave(t->pool);
  return value;
}

const Value *evaluate_target(Translator *t, const Syntax *node) {
  if (node->kind == SYNTAX_MEMBER) {
    const Value *object =
        is_word(node->text, "T") ? evaluate_target(t, node->a) : evaluate(t, node->a);
    t->pool->place = node->place;
    return member(t, object, node->text, true);
  }
  if (node->kind != SYNTAX_INDEX) {
    return evaluate(t, node);
  }
  const Value *whole = evaluate_target(t, node->a);
  const Value *index = evaluate(t, node->b);
  t->pool->place = node->place;
  return select_items(t, whole, index);
}
