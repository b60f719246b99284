// Translates statements.
#include "rule/translator.h"

// A loop that uses its counter is unrolled if it is this short, so that its indices are fixed.
enum { UNROLL_TRIPS_MAX = 16, UNROLL_COPIES_MAX = 256 };

static void assign(Translator *t, const Syntax *target, const Value *value);

static void unpack(Translator *t, const Syntax *targets, const Value *value) {
  value = as_tuple(t, value);
  size_t count = 0;
  for (const Syntax *target = targets; target; target = target->next) {
    count++;
  }
  if (count != value->count) {
    refuse(t->pool, "there are %zu names on the left, and %zu values on the right", count,
           value->count);
  }
  for (size_t i = 0; i < count; i++, targets = targets->next) {
    assign(t, targets, value->items[i]);
  }
}

static void assign_name(Translator *t, const char *name, const Value *value) {
  Variable *variable = variable_in(t, t->now.frame, name);
  if (variable->is_outer) {
    refuse(t->pool,
           "%s is set here, which makes it a local variable, but this function also reads the %s "
           "from outside it; choose another name, or keep the value in an attribute of self",
           name, name);
  }
  set_variable(t, variable, value);
}

static void assign(Translator *t, const Syntax *target, const Value *value) {
  t->pool->place = target->place;
  switch (target->kind) {
  case SYNTAX_NAME:
    assign_name(t, target->text, value);
    return;
  case SYNTAX_TUPLE:
    unpack(t, target->a, value);
    return;
  case SYNTAX_INDEX:
    write_in_place(t, evaluate_target(t, target), as_numbers(t, value));
    return;
  case SYNTAX_MEMBER:
    if (evaluate(t, target->a)->kind == VALUE_SELF) {
      t->pool->place = target->place;
      assign_attribute(t, target->text, value);
      return;
    }
    break;
  default:
    break;
  }
  refuse(t->pool, "this cannot be assigned to; use a name, an attribute of self, or an element");
}

// x += y changes an array in place, but only gives a new value to the name of a single number.
static void update(Translator *t, const Syntax *node) {
  const Value *target = evaluate_target(t, node->a);
  bool is_element = node->a->kind == SYNTAX_INDEX;
  bool is_numbers = target->kind == VALUE_NUMBERS;
  if (target->kind == VALUE_TUPLE && *target->text == '[') {
    refuse(t->pool, "a list cannot be changed in place; write x = x + y, or use an array");
  }
  bool is_in_place = is_array(target);
  const Value *before = is_numbers && !is_in_place ? copy_of(t, target) : target;
  const Value *change = evaluate(t, node->b);
  t->pool->place = node->place;
  if (is_in_place && target->array->attribute && !is_element &&
      target->array->attribute->value != target) {
    refuse(
        t->pool,
        "the right side assigns to this same attribute; compute the right side on an earlier line");
  }
  const Value *after = binary_operator(t, node->text, before, change);
  if (is_in_place && !shapes_equal(shape_of(after), shape_of(target))) {
    refuse(t->pool, "%s= cannot change the shape %s to %s; give the array that shape to begin with",
           node->text, shape_text(t, shape_of(target)), shape_text(t, shape_of(after)));
  }
  if (is_element || (is_in_place && after->type <= target->type)) {
    write_in_place(t, target, after);
    return;
  }
  // NumPy would write in place. Here an array that becomes floats, or has no axes, is replaced.
  if (is_in_place || (is_numbers && target->array->has_no_axes)) {
    note_write(t, target);
    target->array->stale_since = target->array->attribute ? 0 : node->place.line;
    after->array->has_no_axes = rank_of(after) == 0;
  }
  assign(t, node->a, after);
}

static void require(Translator *t, const Syntax *node) {
  const Value *condition = as_condition(t, evaluate(t, node->a));
  t->pool->place = node->place;
  if (is_known(condition) && known_number(condition) != 0) {
    return;
  }
  if (is_known(condition) && !t->now.block->arm) {
    refuse(t->pool, "%s", *node->text ? node->text : "this assertion fails with these parameters");
  }
  View tested = read_view(t, condition);
  emit(t, OP_REQUIRE)->inputs[0] = tested;
  t->now.last->target = view_whole(buffer_new(t, REGION_SCRATCH, TYPE_BOOL, (Shape){0}));
}

static bool always_returns(const Syntax *list) {
  while (list && list->next) {
    list = list->next;
  }
  if (list && list->kind == SYNTAX_IF) {
    return always_returns(list->b) && always_returns(list->c);
  }
  return list && list->kind == SYNTAX_RETURN;
}

// If one arm of an `if` always returns, the statements after it belong to the other. They are
// `rest`.
typedef struct {
  const Syntax *node, *rest;
} Arms;

static void run_arm(Translator *t, bool is_true, void *context) {
  const Arms *arms = context;
  run(t, is_true ? arms->node->b : arms->node->c);
  run(t, arms->rest);
}

// Returns the statements that are left to run.
static const Syntax *run_if(Translator *t, const Syntax *node) {
  const Value *condition = as_condition(t, evaluate(t, node->a));
  if (is_known(condition)) {
    t->now.is_chosen_by_params += condition->array->is_from_params;
    run(t, known_number(condition) != 0 ? node->b : node->c);
    t->now.is_chosen_by_params -= condition->array->is_from_params;
    return node->next;
  }
  spend(t, node->size / 256.0); // for searching its arms
  bool takes_rest = always_returns(node->b) || always_returns(node->c);
  branch(t, condition, run_arm, &(Arms){node, takes_rest ? node->next : NULL});
  return takes_rest ? NULL : node->next;
}

typedef struct {
  const Syntax *node;
  const Value *counter, *step; // NULL if the body does not use it
} Loop;

static void run_trip(Translator *t, void *context) {
  const Loop *loop = context;
  if (loop->counter) {
    assign(t, loop->node->a, copy_of(t, loop->counter));
  }
  run(t, loop->node->c);
  if (loop->counter) {
    t->pool->place = loop->node->place;
    store(t, loop->counter, operate(t, OP_ADD, loop->counter, loop->step));
  }
}

static bool must_unroll(Translator *t, const Syntax *node, double trips, bool uses_counter) {
  for (size_t i = 0; i < t->unroll_count; i++) {
    if (t->loops_to_unroll[i] == node) {
      return true;
    }
  }
  bool is_short = trips <= UNROLL_TRIPS_MAX && trips * t->now.unrolled <= UNROLL_COPIES_MAX;
  return trips <= 1 || (uses_counter && is_short) || !t->now.frame->function ||
         syntax_mentions(node->c, SYNTAX_RETURN, "return");
}

static void unroll(Translator *t, const Syntax *node, const Value *sequence) {
  // An array's elements are read as the loop reaches them, since the body may change them.
  const Value *items = is_array(sequence) ? NULL : as_tuple(t, sequence);
  size_t count = items ? items->count : (size_t)shape_of(sequence).sizes[0];
  double unrolled = t->now.unrolled;
  t->now.unrolled *= (double)count;
  for (size_t i = 0; i < count; i++) {
    assign(t, node->a,
           items ? items->items[i] : subscript(t, sequence, number(t, TYPE_INT, (double)i)));
    run(t, node->c);
  }
  t->now.unrolled = unrolled;
}

static void run_for(Translator *t, const Syntax *node) {
  const Value *sequence = evaluate(t, node->b);
  t->pool->place = node->place;
  spend(t, node->size / 32.0); // for searching its body
  bool is_range = sequence->kind == VALUE_RANGE && node->a->kind == SYNTAX_NAME;
  double trips = is_range ? known_number(sequence->items[1]) : 0;
  bool uses_counter = is_range && syntax_mentions(node->c, SYNTAX_NAME, node->a->text);
  double step = is_range ? known_number(sequence->items[2]) : 0;
  double end = is_range ? known_number(sequence->items[0]) + trips * step : 0;
  bool would_overflow = uses_counter && fabs(end) > INT32_MAX;
  if (would_overflow || must_unroll(t, node, trips, uses_counter)) {
    unroll(t, node, sequence);
    return;
  }
  Loop loop = {node, NULL, sequence->items[2]};
  if (uses_counter) {
    loop.counter = array_on(t, buffer_new(t, REGION_SCRATCH, TYPE_INT, (Shape){0}));
    store(t, loop.counter, sequence->items[0]);
  }
  const Syntax *outer = t->now.loop;
  t->now.loop = node;
  repeat(t, (int32_t)trips, run_trip, &loop);
  t->now.loop = outer;
  if (!uses_counter) {
    assign(t, node->a, number(t, TYPE_INT, end - step));
  }
}

static void run_import(Translator *t, const Syntax *node) {
  const char *path = node->a->text;
  if (strncmp(path, "numpy", strlen("numpy")) == 0) {
    path = pool_print(t->pool, "np%s", path + strlen("numpy"));
  }
  bool is_for_hints = strstr(path, "typing") || strncmp(path, "__future__", 10) == 0 ||
                      strncmp(path, "hebbd.", 6) == 0;
  const Value *value = find_module(t, path);
  if (!value && strncmp(path, "np.", 3) == 0) {
    value = find_builtin(t, path);
  }
  if (!value && !is_for_hints) {
    if (strncmp(path, "np.", 3) == 0) {
      refuse_builtin(t, path);
    }
    refuse(t->pool, "a rule can only import numpy and hebbd; use NumPy's functions in place of %s",
           path);
  }
  value = value ? value : unusable(t, "can only be used in a type hint; a rule uses hebbd.Rule");
  set_variable(t, variable_in(t, t->now.frame, node->text), value);
}

// As in Python, they are worked out once, where the function is defined.
static const Value *const *defaults_of(Translator *t, const Syntax *function) {
  const Value **defaults = NULL;
  size_t count = 0;
  for (const Syntax *parameter = function->a; parameter; parameter = parameter->next) {
    spend(t, 1);
    const Value *value = parameter->a ? evaluate(t, parameter->a) : NULL;
    if (value) {
      freeze(t, value, "a default argument");
    }
    APPEND(t->pool, defaults, count, value);
  }
  return defaults;
}

static void define(Translator *t, const Syntax *node) {
  if (t->now.frame->function) {
    refuse(t->pool, "%s cannot be defined inside a function; move it to the top of the file",
           node->text);
  }
  if (node->kind == SYNTAX_CLASS) {
    run_class(t, node);
    return;
  }
  Value *function = value_new(t, VALUE_FUNCTION);
  function->syntax = node;
  function->items = defaults_of(t, node);
  set_variable(t, variable_in(t, t->now.frame, node->text), function);
}

static void run_return(Translator *t, const Syntax *node) {
  Frame *frame = t->now.frame;
  if (!frame->function) {
    refuse(t->pool, "return can only be used inside a function");
  }
  const Value *result = node->a ? evaluate(t, node->a) : value_new(t, VALUE_NONE);
  t->pool->place = node->place;
  if (frame->caller == t->now.file && t->now.routine == ROUTINE_ACT) {
    give_action(t, result);
    result = number(t, TYPE_BOOL, 1);
  }
  set_variable(t, &frame->result, result);
  set_variable(t, &frame->has_returned, number(t, TYPE_BOOL, 1));
}

static void run_assignment(Translator *t, const Syntax *node) {
  if (t->now.frame == t->now.class_body && is_world_params(node)) {
    return; // read_parameters reads it
  }
  const Value *value = evaluate(t, node->b);
  if (t->now.is_chosen_by_params && is_known(value)) {
    value->array->is_from_params = true;
  }
  for (const Syntax *target = node->a; target; target = target->next) {
    assign(t, target, value);
  }
}

// Returns the statements that are left to run.
static const Syntax *run_statement(Translator *t, const Syntax *node) {
  switch (node->kind) {
  case SYNTAX_IF:
    return run_if(t, node);
  case SYNTAX_ASSIGN:
    run_assignment(t, node);
    break;
  case SYNTAX_UPDATE:
    update(t, node);
    break;
  case SYNTAX_FOR:
    run_for(t, node);
    break;
  case SYNTAX_RETURN:
    run_return(t, node);
    break;
  case SYNTAX_ASSERT:
    require(t, node);
    break;
  case SYNTAX_IMPORT:
    run_import(t, node);
    break;
  case SYNTAX_EXPRESSION:
    evaluate(t, node->a);
    break;
  default:
    define(t, node);
  }
  return node->next;
}

static void run_unless_returned(Translator *t, bool has_returned, void *context) {
  set_variable(t, &t->now.frame->has_returned, number(t, TYPE_BOOL, has_returned));
  if (!has_returned) {
    run(t, *(const Syntax **)context);
  }
}

void run(Translator *t, const Syntax *statements) {
  nesting_enter(t->pool);
  spend(t, 1);
  while (statements) {
    const Value *has_returned = t->now.frame->has_returned.value;
    t->pool->place = statements->place;
    if (!is_known(has_returned)) {
      branch(t, has_returned, run_unless_returned, &statements);
      break;
    }
    if (known_number(has_returned) != 0) {
      break;
    }
    spend(t, 1);
    statements = run_statement(t, statements);
  }
  nesting_leave(t->pool);
}
