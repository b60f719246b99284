// Translates a whole rule: the file, the class, and then __init__, act and learn.
#include "rule/translator.h"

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
    refuse(t->pool, "a rule's file can have only one class; keep this class's values in the rule's "
                    "attributes, and turn its methods into functions");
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
  set_variable(
      t, variable_in(t, t->now.file, node->text),
      unusable(t, "is the class, whose attributes are only the defaults; read them from self"));
}

void run_file(Translator *t) {
  t->now = (struct Attempt){.unrolled = 1};
  t->pool->nesting = 0;
  begin_routine(t, ROUTINE_START);
  t->now.frame = t->now.file = frame_new(t, NULL);
  run(t, t->rule->file);
  freeze_all(t, t->now.file->variables);
}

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
    refuse(t->pool, "%s must be a plain method; do not use that name for anything else", name);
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

// A digest of which attributes may share an array.
static uint64_t alias_digest(Translator *t) {
  Variable *const *attributes = t->now.attributes;
  uint64_t digest = 0;
  for (size_t i = 0; i < t->now.attribute_count; i++) {
    for (size_t k = 0; k < i && attributes[i]->number > 0; k++) {
      if (attributes[k]->number > 0 && may_alias(t, attributes[k]->value, attributes[i]->value)) {
        digest = digest * 1000003 + i * RULE_ATTRIBUTES_MAX + k;
        break;
      }
    }
  }
  return digest;
}

// Aliases between attributes last from one tick to the next. With `self.c = self.b` followed by
// `self.b = self.a`, it takes two ticks until c may share a's array. So ticks are translated until
// the aliases repeat.
static void translate_ticks(Translator *t) {
  uint64_t *seen = NULL;
  size_t count = 0;
  while (!t->now.must_repeat) {
    translate_tick(t);
    uint64_t sharing = alias_digest(t);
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
  choose_state_attributes(t);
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
    // The error was in a loop. Try again with that loop unrolled, because its body may need a fixed
    // counter, as it does to slice by it.
    loops_to_unroll[t.unroll_count++] = t.now.loop;
    in_loop = *error;
  }
}
