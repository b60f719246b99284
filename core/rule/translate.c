// Translates a whole rule: the file, the class, and then __init__, act and learn.
#include "rule/translator.h"

#include <float.h>

enum { INTEGER_PARAM_MAX = 1000000000 };

void start_again(Translator *t) {
  t->now.must_repeat = true;
  longjmp(t->pool->escape, 1);
}

static void begin_routine(Translator *t, RoutineKind kind) {
  Routine *routine = &t->now.code.routines[kind];
  *routine = (Routine){.place = t->rule->definition->place};
  t->now.routine = kind;
  t->now.last = &routine->head;
  t->now.block = NEW(t->pool, Block);
  t->now.block->repeats = 1;
}

static void freeze_all(Translator *t, const Names *names) {
  if (!names) {
    return;
  }
  const Variable *variable = names->item;
  if (variable->value && variable->value->kind != VALUE_UNUSABLE) {
    freeze(t, variable->value, pool_print(t->pool, "the constant %s", variable->name));
  }
  for (size_t i = 0; i < 4; i++) {
    freeze_all(t, names->children[i]);
  }
}

static void check_special_methods(Translator *t) {
  static const char *const names[] = {"__new__", "__setattr__", "__getattribute__"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (names_find(t->now.class_body->variables, names[i])) {
      refuse(t->pool, "a rule cannot have %s; do its work in __init__, act or learn", names[i]);
    }
  }
}

void run_class(Translator *t, const Syntax *node) {
  if (node != t->rule->definition || t->now.class_body) {
    refuse(t->pool, "a rule's file has one class; keep this one's values in the rule's attributes, "
                    "and make its methods functions");
  }
  const Value *base = node->a && !node->a->next ? evaluate(t, node->a) : NULL;
  if (!base || base->kind != VALUE_PATH || !is_word(base->text, "hebbd.Rule")) {
    refuse(t->pool, "the class must begin: class %s(hebbd.Rule)", node->text);
  }
  t->now.frame = t->now.class_body = frame_new(t, NULL);
  run(t, node->b);
  t->now.frame = t->now.file;
  t->pool->place = node->place;
  check_special_methods(t);
  freeze_all(t, t->now.class_body->variables);
  set_variable(t, variable_in(t, t->now.file, node->text),
               unusable(t, "is the class, whose attributes are only defaults; use self"));
}

static void run_file(Translator *t) {
  t->now = (struct Attempt){.unrolled = 1};
  t->pool->nesting = 0;
  begin_routine(t, ROUTINE_START);
  t->now.frame = t->now.file = frame_new(t, NULL);
  run(t, t->rule->file);
  freeze_all(t, t->now.file->variables);
}

// Reading the class

bool is_world_params(const Syntax *statement) {
  return statement->kind == SYNTAX_ASSIGN && statement->a->kind == SYNTAX_NAME &&
         !statement->a->next && is_word(statement->a->text, "world_params");
}

static const ParamDefault *read_world_params(Translator *t, const Syntax *dict) {
  t->pool->place = dict->place;
  if (dict->kind != SYNTAX_DICT) {
    refuse(t->pool, "world_params must be written out, as in {\"train_ticks\": 30000}");
  }
  ParamDefault *defaults = NULL;
  size_t count = 0;
  for (const Syntax *entry = dict->a; entry; entry = entry->next) {
    if (count == SETTINGS_MAX) {
      refuse_past_limit(t->pool, "world_params can have at most %d entries", SETTINGS_MAX);
    }
    const Value *value = evaluate(t, entry->a);
    ParamDefault given = {entry->text, .word = value->kind == VALUE_STRING ? value->text : NULL};
    given.value = given.word ? 0 : as_fixed_number(t, value, "a world's parameter");
    APPEND(t->pool, defaults, count, given);
  }
  APPEND(t->pool, defaults, count, (ParamDefault){0});
  return defaults;
}

// The comment at the end of a line, or NULL.
static const char *comment_on(Translator *t, int line) {
  const char *at = t->rule->source;
  for (; line > 1 && *at; line--) {
    at += strcspn(at, "\r\n");
    at += at[0] == '\r' && at[1] == '\n' ? 2 : *at != '\0';
  }
  at += strcspn(at, "#\r\n");
  if (*at != '#') {
    return NULL;
  }
  at += strspn(at, "# ");
  return pool_print(t->pool, "%.*s", (int)strcspn(at, "\r\n"), at);
}

static void add_param(Translator *t, Rule *rule, const Syntax *name, size_t *count) {
  const Variable *member = names_find(t->now.class_body->variables, name->text);
  const Value *value = member ? member->value : NULL;
  if (*name->text == '_' || !value || !is_known(value) || rank_of(value) > 0 ||
      !(fabs(known_number(value)) <= (double)FLT_MAX)) {
    return;
  }
  for (size_t i = 0; i < *count; i++) {
    if (is_word(rule->params[i].name, name->text)) {
      return;
    }
  }
  t->pool->place = name->place;
  if (*count == RULE_PARAMS_MAX) {
    refuse_past_limit(t->pool,
                      "a rule can have at most %d parameters; begin the name of a constant with _",
                      RULE_PARAMS_MAX);
  }
  const Usage *found = names_find(rule->usages, name->text);
  Usage usage = found ? *found : (Usage){0};
  const char *comment = comment_on(t, name->place.line);
  Param param = {name->text,
                 PARAM_REAL,
                 .default_value = known_number(value),
                 .low = -(double)FLT_MAX,
                 .high = (double)FLT_MAX,
                 .live = !usage.fixes_state && !usage.is_changed,
                 .source = SOURCE_ASSUMED,
                 .meaning = comment ? comment : "A parameter of the rule."};
  if (value->type == TYPE_BOOL) {
    param.type = PARAM_BOOLEAN;
    param.low = 0;
    param.high = 1;
  } else if (value->type == TYPE_INT && usage.is_whole) {
    param.type = PARAM_INTEGER;
    param.high = fmax(INTEGER_PARAM_MAX, fabs(param.default_value));
    param.low = -param.high;
  }
  rule->params[(*count)++] = param;
}

static void add_params(Translator *t, Rule *rule, const Syntax *targets, size_t *count) {
  for (const Syntax *target = targets; target; target = target->next) {
    if (target->kind == SYNTAX_TUPLE) {
      add_params(t, rule, target->a, count);
    } else if (target->kind == SYNTAX_NAME) {
      add_param(t, rule, target, count);
    }
  }
}

void translate_class(Rule *rule) {
  Translator translator = {&rule->pool, rule};
  Translator *t = &translator;
  run_file(t);
  size_t count = 0;
  for (const Syntax *node = rule->definition->b; node; node = node->next) {
    if (is_world_params(node)) {
      rule->controller.defaults = read_world_params(t, node->b);
    } else if (node->kind == SYNTAX_ASSIGN) {
      add_params(t, rule, node->a, &count);
    }
  }
}

// Translating the methods

// As in Python, a parameter that was written as a whole number is an integer until it is given a
// fraction.
static void apply_settings(Translator *t) {
  for (const Param *param = t->rule->params; param->name; param++) {
    Variable *member = variable_in(t, t->now.class_body, param->name);
    const Value *value = value_of_setting(t, param->name);
    double given = known_number(value);
    if (member->value->type == TYPE_INT && given == floor(given) && fabs(given) <= INT32_MAX) {
      value = parameter(t, TYPE_INT, given);
    }
    member->value = value;
    const Usage *usage = names_find(t->rule->usages, param->name);
    if (usage && usage->is_changed) {
      assign_attribute(t, param->name, value);
    }
  }
}

void give_action(Translator *t, const Value *value) {
  Space space = t->agent->interface.action;
  value = as_numbers(t, value);
  if (shape_count(shape_of(value)) != (double)space.size && space.discrete) {
    refuse(t->pool, "act must return the index of a behaviour here, but this is %s; use np.argmax",
           describe(t, value));
  }
  if (shape_count(shape_of(value)) != (double)space.size) {
    refuse(t->pool, "act must return %zu number%s here, but this is %s; use trial.action_size",
           space.size, space.size == 1 ? "" : "s", describe(t, value));
  }
  const Value *action = input(t, REGION_ACTION, TYPE_FLOAT, space.size, "the action");
  read_view(t, value);
  store(t, action, reshape(t, convert(t, value, TYPE_FLOAT), shape_of(action)));
}

// Returns NULL if the class has no such method.
static const Value *call_method(Translator *t, const char *name, const Value *argument) {
  const Syntax *definition = syntax_find(t->rule->definition->b, SYNTAX_FUNCTION, name);
  if (!definition) {
    if (names_find(t->now.class_body->variables, name) ||
        names_find(t->now.attribute_names, name)) {
      t->pool->place = t->rule->definition->place;
      refuse(t->pool, "%s must be a plain method; write def %s directly in the class", name, name);
    }
    return NULL;
  }
  t->pool->place = t->now.code.routines[t->now.routine].place = definition->place;
  const Value *method = read_attribute(t, name, false);
  if (method->kind != VALUE_FUNCTION) {
    refuse(t->pool, "%s must be a plain method; give that name to nothing else", name);
  }
  Arguments arguments = {0};
  add_argument(t, &arguments, NULL, argument);
  return call_function(t, method, &arguments);
}

// A caller's value takes the place of the last thing that __init__ writes to an attribute.
static void add_given(Translator *t, size_t index) {
  StateArray attribute = t->now.code.attributes[index];
  Node *head = &t->now.code.routines[ROUTINE_START].head;
  t->now.last = head;
  bool is_written = false;
  int depth = 0;
  for (Node *node = head->next; node; node = node->next) {
    depth += (node->op == OP_IF || node->op == OP_LOOP) -
             (node->op == OP_END_IF || node->op == OP_END_LOOP);
    is_written |= node->target.buffer == attribute.buffer;
    if (is_written && depth == 0) {
      t->now.last = node;
      is_written = false;
    }
  }
  Node *given = emit(t, OP_GIVEN);
  given->target = view_whole(attribute.buffer);
  given->shape = attribute.buffer->shape;
  given->attribute = (int)index + 1;
}

static void translate_tick(Translator *t) {
  const Value *before[RULE_ATTRIBUTES_MAX] = {0};
  for (size_t i = 0; i < t->now.attribute_count; i++) {
    before[i] = t->now.attributes[i]->value;
  }
  begin_routine(t, ROUTINE_ACT);
  const Value *observation = member_of_step(t, "observation");
  if (is_absent(call_method(t, "act", observation))) {
    refuse(t->pool, "act must return the action");
  }
  // Behind the autopilot, act is not called.
  for (size_t i = 0; i < t->now.attribute_count; i++) {
    Variable *attribute = t->now.attributes[i];
    if (attribute->number > 0) {
      attribute->value = attribute_after(t, before[i], attribute->value);
    }
  }
  begin_routine(t, ROUTINE_LEARN);
  call_method(t, "learn", value_new(t, VALUE_STEP));
}

// A number that differs when other attributes share an array.
static uint64_t sharing_of_attributes(Translator *t) {
  Variable *const *attributes = t->now.attributes;
  uint64_t digest = 0;
  for (size_t i = 0; i < t->now.attribute_count; i++) {
    for (size_t k = 0; k < i && attributes[i]->number > 0; k++) {
      if (attributes[k]->number > 0 &&
          are_one_family(t, attributes[k]->value, attributes[i]->value)) {
        digest = digest * 1000003 + i * RULE_ATTRIBUTES_MAX + k;
        break;
      }
    }
  }
  return digest;
}

// A tick sees the aliases that those before it left between attributes, and a chain of assignments
// passes one on by a link each tick. So ticks are translated until the aliases repeat.
static void translate_ticks(Translator *t) {
  uint64_t *seen = NULL;
  size_t count = 0;
  while (!t->now.must_repeat) {
    translate_tick(t);
    uint64_t sharing = sharing_of_attributes(t);
    for (size_t i = 0; i < count; i++) {
      spend(t, 1.0 / 64);
      if (seen[i] == sharing) {
        return;
      }
    }
    APPEND(t->pool, seen, count, sharing);
  }
}

static void attempt(void *context) {
  Translator *t = context;
  run_file(t);
  apply_settings(t);
  inherit_attributes(t);
  call_method(t, "__init__", value_new(t, VALUE_TRIAL));
  settle_attributes(t);
  Block *start = t->now.block;
  translate_ticks(t);
  t->now.block = start;
  for (size_t i = 0; i < t->now.code.attribute_count; i++) {
    if (*t->now.code.attributes[i].name != '_') {
      add_given(t, i);
    }
  }
}

bool translate(Pool *pool, const Rule *rule, const Agent *agent, Code *code, Error *error) {
  Translator t = {pool, rule, agent};
  const Syntax *loops_to_unroll[RULE_NESTING_MAX];
  t.loops_to_unroll = loops_to_unroll;
  Error in_loop = {0};
  for (;;) {
    *error = (Error){ERROR_INVALID};
    bool is_done = pool_try(pool, attempt, &t, error);
    if (error->kind == ERROR_LIMIT) {
      *error = in_loop.line > 0 ? in_loop : *error;
      return false;
    }
    if (t.now.must_repeat) {
      continue;
    }
    if (is_done) {
      *code = t.now.code;
      return true;
    }
    if (!t.now.loop || t.unroll_count == RULE_NESTING_MAX) {
      return false;
    }
    // The body may only work with a fixed counter, as when it slices by it.
    loops_to_unroll[t.unroll_count++] = t.now.loop;
    in_loop = *error;
  }
}
