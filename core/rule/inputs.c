// What the world gives a rule: the members of `trial` and of `step`.
#include "rule/translator.h"

#include <stdio.h>
#include <stdlib.h>

const Value *input(Translator *t, Region region, Type type, size_t count, const char *name) {
  const Value *value = array_on(t, buffer_new(t, region, type, (Shape){1, {(int32_t)count}}));
  value->array->owner = name;
  return value;
}

static const Value *element(Translator *t, const Value *list, size_t index) {
  return with_view(t, list, view_at(list->view, 0, (int32_t)index));
}

// A real parameter is held as a float. This finds the short decimal that the user typed, such as
// 0.7, so that int(10 * 0.7) is 7 as it is in Python.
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
    refuse(t->pool,
           "%s is damage, and a rule cannot read such parameters; it can only notice their effect "
           "on its observations",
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
    refuse(
        t->pool,
        "the seed has 48 bits, and a rule's integers have only 32; draw from trial.random, or keep "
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
