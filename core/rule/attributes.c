// An attribute of self is state, with a buffer of its own, or else a name for a constant. It is
// taken for a constant until __init__ shows otherwise, unless `act` or `learn` writes to it.
#include "rule/translator.h"

#include <stdio.h>
#include <stdlib.h>

static AttributeFacts *facts_of(Translator *t, const char *name) {
  void **slot = names_slot(t->pool, &t->facts, name);
  if (!*slot) {
    const Usage *usage = names_find(t->rule->usages, name);
    AttributeFacts *facts = *slot = NEW(t->pool, AttributeFacts);
    facts->is_state = usage && usage->is_changed;
  }
  return *slot;
}

static Variable *attribute_named(Translator *t, const char *name) {
  void **slot = names_slot(t->pool, &t->now.attribute_names, name);
  if (!*slot) {
    if (t->now.attribute_count == RULE_ATTRIBUTES_MAX) {
      refuse_past_limit(t->pool, "a rule can have at most %d attributes; keep several in one array",
                        RULE_ATTRIBUTES_MAX);
    }
    Variable *attribute = *slot = NEW(t->pool, Variable);
    attribute->name = name;
    t->now.attributes[t->now.attribute_count++] = attribute;
  }
  return *slot;
}

static _Noreturn void refuse_attribute(Translator *t, const char *name) {
  Spelling spelling = {name};
  spelling_offer_all(&spelling, t->now.attribute_names);
  spelling_offer_all(&spelling, t->now.class_body->variables);
  refuse(t->pool, "self.%s has no value here; %s", name,
         spelling_advice(t->pool, &spelling, "set it in __init__"));
}

static const Value *member_of_class(Translator *t, const char *name) {
  const Variable *member = names_find(t->now.class_body->variables, name);
  if (!member && is_word(name, "trial")) {
    return value_new(t, VALUE_TRIAL);
  }
  if (!member || !member->value) {
    refuse_attribute(t, name);
  }
  if (member->value->kind == VALUE_UNUSABLE) {
    refuse(t->pool, "self.%s %s", name, member->value->text);
  }
  if (member->value->kind != VALUE_FUNCTION) {
    return member->value;
  }
  const Syntax *decorator = member->value->syntax->c;
  Value *method = value_new(t, VALUE_FUNCTION);
  *method = *member->value;
  if (!decorator || is_word(decorator->text, "property")) {
    method->self = value_new(t, VALUE_SELF);
  }
  return decorator && method->self ? call_function(t, method, &(Arguments){0}) : method;
}

const Value *read_attribute(Translator *t, const char *name, bool is_to_write) {
  const Variable *attribute = names_find(t->now.attribute_names, name);
  if (!attribute || !attribute->value) {
    return member_of_class(t, name);
  }
  const Value *value = attribute->value;
  if (value->kind == VALUE_UNUSABLE) {
    refuse(t->pool, "self.%s %s", name, value->text);
  }
  if (attribute->number == 0 || is_to_write) {
    return value;
  }
  // The attribute's buffer may be given other contents while this value is still in use.
  const Value *snapshot = apply(t, OP_SNAPSHOT, value, NULL, NULL);
  join_families(t, snapshot, value);
  return snapshot;
}

static Buffer *storage_for(Translator *t, Variable *attribute, const Value *value) {
  Code *code = &t->now.code;
  AttributeFacts *facts = facts_of(t, attribute->name);
  facts->type = wider(facts->type, value->type);
  if (attribute->number == 0) {
    APPEND(t->pool, code->attributes, code->attribute_count, (StateArray){attribute->name});
    attribute->number = (int)code->attribute_count;
  }
  Buffer **buffer = &code->attributes[attribute->number - 1].buffer;
  if (*buffer && !shapes_equal((*buffer)->shape, shape_of(value))) {
    if (t->now.routine != ROUTINE_START || t->now.block->parent) {
      refuse(t->pool,
             "self.%s has the shape %s, and cannot change to %s; give it this shape in __init__",
             attribute->name, shape_text(t, (*buffer)->shape), shape_text(t, shape_of(value)));
    }
    (*buffer)->region = REGION_SCRATCH;
    *buffer = NULL;
  }
  if (!*buffer) {
    *buffer = buffer_new(t, REGION_STATE, facts->type, shape_of(value));
  }
  if ((*buffer)->type != facts->type) {
    (*buffer)->type = facts->type;
    t->now.must_repeat = true;
  }
  return *buffer;
}

static bool holds_numbers(const Value *value) {
  return value->kind == VALUE_NUMBERS && shape_count(shape_of(value)) > 0;
}

// Until self has an attribute of its own, Python reads the class's. So if the first assignment may
// come late or never, the attribute must begin with the class's value.
static void note_first_assignment(Translator *t, const char *name, AttributeFacts *facts) {
  bool is_certain = t->now.routine == ROUTINE_START && !t->now.block->parent;
  if (is_certain || facts->is_inherited || !names_find(t->now.class_body->variables, name)) {
    return;
  }
  facts->is_inherited = t->now.must_repeat = true;
  facts->place = t->pool->place;
  APPEND(t->pool, t->inherited, t->inherited_count, name);
}

void inherit_attributes(Translator *t) {
  for (size_t i = 0; i < t->inherited_count; i++) {
    const char *name = t->inherited[i];
    t->pool->place = facts_of(t, name)->place;
    assign_attribute(t, name, member_of_class(t, name));
  }
}

void assign_attribute(Translator *t, const char *name, const Value *value) {
  Variable *attribute = attribute_named(t, name);
  AttributeFacts *facts = facts_of(t, name);
  bool is_starting = t->now.routine == ROUTINE_START;
  if (!attribute->value) {
    note_first_assignment(t, name, facts);
  }
  if (!holds_numbers(value)) {
    bool is_empty = value->kind == VALUE_NUMBERS;
    if (attribute->number > 0 || (!is_empty && (facts->is_state || !is_starting))) {
      refuse(t->pool,
             "self.%s changes as the robot runs, so it must hold a number or an array, but this is "
             "%s; use np.array, and an attribute of its own for a flag",
             name, describe(t, value));
    }
    set_variable(t, attribute, value);
    return;
  }
  if (!facts->is_state && is_starting && is_known(value) && !t->now.block->parent) {
    set_variable(t, attribute, value);
    return;
  }
  if (attribute->number == 0 && attribute->value) {
    if (facts->is_state) {
      refuse(t->pool, "self.%s was %s, and cannot change to %s; give it this shape from the start",
             name, describe(t, attribute->value), describe(t, value));
    }
    facts->is_state = true;
    start_again(t);
  }
  facts->is_state = true;
  read_view(t, value);
  Value *stored = array_on(t, storage_for(t, attribute, value));
  stored->array->attribute = attribute;
  store(t, stored, convert(t, value, stored->type));
  join_families(t, stored, value);
  set_variable(t, attribute, stored);
}

void freeze(Translator *t, const Value *value, const char *owner) {
  spend(t, 1);
  nesting_enter(t->pool);
  for (size_t i = 0; value->kind == VALUE_TUPLE && i < value->count; i++) {
    freeze(t, value->items[i], owner);
  }
  nesting_leave(t->pool);
  if (value->kind == VALUE_UNUSABLE) {
    refuse(t->pool, "%s %s", owner, value->text);
  }
  if (value->kind != VALUE_NUMBERS) {
    return;
  }
  if (!is_known(value)) {
    refuse(t->pool,
           "%s holds an array that is random, changing or large; in __init__, give each such array "
           "an attribute of its own",
           owner);
  }
  value->array->owner = owner;
}

// An array that no parameter went into may be a network for callers to give, such as one of zeros.
static bool is_state(const Variable *attribute) {
  const Value *value = attribute->value;
  if (!holds_numbers(value)) {
    return false;
  }
  bool is_size = rank_of(value) == 0 && value->type == TYPE_INT;
  return !is_known(value) || !(value->array->is_from_params || is_size || *attribute->name == '_');
}

void settle_attributes(Translator *t) {
  for (size_t i = 0; i < t->now.attribute_count; i++) {
    const Variable *attribute = t->now.attributes[i];
    if (attribute->number == 0 && attribute->value && is_state(attribute)) {
      facts_of(t, attribute->name)->is_state = t->now.must_repeat = true;
    }
  }
  if (t->now.must_repeat) {
    start_again(t);
  }
  for (size_t i = 0; i < t->now.attribute_count; i++) {
    const Variable *attribute = t->now.attributes[i];
    if (attribute->number == 0 && attribute->value) {
      freeze(t, attribute->value, pool_print(t->pool, "self.%s", attribute->name));
    }
  }
}

const Value *input(Translator *t, Region region, Type type, size_t count, const char *name) {
  const Value *value = array_on(t, buffer_new(t, region, type, (Shape){1, {(int32_t)count}}));
  value->array->owner = name;
  return value;
}

static const Value *element(Translator *t, const Value *list, size_t index) {
  return with_view(t, list, view_at(list->view, 0, (int32_t)index));
}

// A real is held as a float, but its owner typed something like 0.7, and int(10 * that) is 7.
static double as_typed(double value) {
  char text[32];
  for (int digits = 6; digits < 9; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    if ((float)strtod(text, NULL) == (float)value) {
      return strtod(text, NULL);
    }
  }
  return value;
}

const Value *value_of_setting(Translator *t, const char *name) {
  const Settings *settings = t->agent->settings;
  const Setting *setting = settings_find(settings, name);
  if (!setting) {
    Spelling spelling = {name};
    for (size_t i = 0; i < settings->count; i++) {
      spelling_offer(&spelling, settings->items[i].param->name);
    }
    refuse(t->pool, "this world has no parameter %s; %s", name,
           spelling_advice(t->pool, &spelling, "make it an attribute of the class"));
  }
  const Param *param = setting->param;
  if (param->is_damage) {
    refuse(t->pool, "%s is damage, which a rule is not told of; find it out from the observations",
           name);
  }
  if (param->optional && setting->value == PARAM_UNSET) {
    return value_new(t, VALUE_NONE);
  }
  if (param->type == PARAM_CHOICE) {
    Value *word = value_new(t, VALUE_STRING);
    word->text = param->choices[(size_t)setting->value];
    return word;
  }
  if (param->type == PARAM_REAL) {
    return parameter(t, TYPE_FLOAT, as_typed(setting->value));
  }
  return parameter(t, param->type == PARAM_BOOLEAN ? TYPE_BOOL : TYPE_INT, setting->value);
}

static _Noreturn void refuse_member(Translator *t, const char *object, const char *name,
                                    const char *members, const Slice *slices) {
  for (; slices->name; slices++) {
    members = pool_print(t->pool, "%s, %s", members, slices->name);
  }
  refuse(t->pool, "the %s has no %s in this world; it has %s", object, name, members);
}

const Value *member_of_trial(Translator *t, const char *name) {
  const Interface *interface = &t->agent->interface;
  Space action = interface->action;
  if (is_word(name, "observation_size")) {
    return parameter(t, TYPE_INT, (double)interface->observation.size);
  }
  if (is_word(name, "action_size")) {
    return parameter(t, TYPE_INT, action.discrete ? (double)action.high + 1 : (double)action.size);
  }
  if (is_word(name, "random")) {
    return value_new(t, VALUE_GENERATOR);
  }
  if (is_word(name, "seed") || is_word(name, "params")) {
    return value_new(t, *name == 's' ? VALUE_SEED : VALUE_PARAMS);
  }
  Slice sensors = slice_named(interface->sensors, name);
  if (!sensors.name) {
    refuse_member(t, "trial", name, "observation_size, action_size, random, seed, params",
                  interface->sensors);
  }
  return slice_of(t, parameter(t, TYPE_INT, (double)sensors.first),
                  parameter(t, TYPE_INT, (double)(sensors.first + sensors.count)), NULL);
}

const Value *seed_value(Translator *t, const Value *divisor) {
  enum { DIVISOR_MAX = 46340 }; // its square fits in an integer
  if (!divisor || t->now.routine != ROUTINE_START) {
    refuse(t->pool, "the seed has 48 bits, and integers have 32; draw from trial.random, or keep "
                    "trial.seed %% n in __init__");
  }
  int32_t n = as_fixed_integer(t, divisor, "the seed's divisor");
  if (n < 1 || n > DIVISOR_MAX) {
    refuse(t->pool, "the seed's divisor must be from 1 to %d", DIVISOR_MAX);
  }
  const Value *halves = input(t, REGION_FLAGS, TYPE_INT, 2, "the seed");
  const Value *high = operate(t, OP_REMAINDER, element(t, halves, 0), divisor);
  high = operate(t, OP_MULTIPLY, high, number(t, TYPE_INT, (1 << SEED_HALF_BITS) % n));
  const Value *low = operate(t, OP_REMAINDER, element(t, halves, 1), divisor);
  return operate(t, OP_REMAINDER, operate(t, OP_ADD, high, low), divisor);
}

static const Value *signal_of_step(Translator *t, const char *name) {
  const Interface *interface = &t->agent->interface;
  Slice signal = slice_named(interface->signals, name);
  if (!signal.name) {
    refuse_member(t, "step", name,
                  "observation, action, next_observation, reward, terminated, tick, training",
                  interface->signals);
  }
  const Value *all = input(t, REGION_SIGNALS, TYPE_FLOAT, interface->signal_count,
                           pool_print(t->pool, "step.%s", name));
  const Value *value =
      with_view(t, all, view_slice(all->view, 0, (int32_t)signal.first, (int32_t)signal.count, 1));
  value = signal.is_single ? element(t, value, 0) : value;
  return signal.is_boolean ? convert(t, value, TYPE_BOOL) : value;
}

const Value *member_of_step(Translator *t, const char *name) {
  const Interface *interface = &t->agent->interface;
  if (is_word(name, "observation") || is_word(name, "next_observation")) {
    return input(t, *name == 'o' ? REGION_OBSERVATION : REGION_NEXT_OBSERVATION, TYPE_FLOAT,
                 interface->observation.size, "the observation");
  }
  if (is_word(name, "action")) {
    const Value *action =
        input(t, REGION_ACTION, TYPE_FLOAT, interface->action.size, "step.action");
    return interface->action.discrete ? convert(t, element(t, action, 0), TYPE_INT) : action;
  }
  if (is_word(name, "reward")) {
    return element(t, input(t, REGION_REWARD, TYPE_FLOAT, 1, name), 0);
  }
  if (is_word(name, "tick")) {
    return element(t, input(t, REGION_TICK, TYPE_INT, 1, name), 0);
  }
  if (is_word(name, "terminated") || is_word(name, "training")) {
    return element(t, input(t, REGION_FLAGS, TYPE_BOOL, 2, name), is_word(name, "training"));
  }
  return signal_of_step(t, name);
}
