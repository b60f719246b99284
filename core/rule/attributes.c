// An attribute of self is either state, with a buffer of its own, or a name for a constant. One
// that `act` or `learn` writes to is state. Any other is treated as a constant until __init__ shows
// that it is not.
#include "rule/translator.h"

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
  note_alias(t, snapshot, value);
  return snapshot;
}

static Buffer *storage_for(Translator *t, Variable *attribute, const Value *value) {
  Code *code = &t->now.code;
  AttributeFacts *facts = facts_of(t, attribute->name);
  facts->type = wider(facts->type, value->type);
  if (may_be_bool(value) && !facts->may_be_bool) {
    facts->may_be_bool = true;
    t->now.must_repeat |= facts->type != TYPE_BOOL;
  }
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
             "%s; use np.array, and keep a separate bool attribute in place of None",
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
  stored->array->is_widened = stored->type != TYPE_BOOL && facts->may_be_bool;
  store(t, stored, convert(t, value, stored->type));
  note_alias(t, stored, value);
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
           "%s holds an array that is random, changing or too large for a constant; in __init__, "
           "give each such array an attribute of its own",
           owner);
  }
  value->array->owner = owner;
}

// Even a constant is state if it does not depend on parameters or sizes. An array of zeros, for
// example, may be a network that a caller will give.
static bool is_state(const Variable *attribute) {
  const Value *value = attribute->value;
  if (!holds_numbers(value)) {
    return false;
  }
  bool is_size = rank_of(value) == 0 && value->type == TYPE_INT;
  return !is_known(value) || !(value->array->is_from_params || is_size || *attribute->name == '_');
}

void choose_state_attributes(Translator *t) {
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
