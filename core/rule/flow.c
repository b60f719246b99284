// A variable is only a name for a value, so assigning to it emits nothing. Where two paths
// through the code meet with different values, it gets a holder: a new buffer that each path copies
// into. A compiler in SSA form would call that a phi node.
#include "rule/translator.h"

#include <assert.h>

typedef struct {
  Binding *items;
  size_t count;
} Bindings;

Variable *variable_in(Translator *t, Frame *frame, const char *name) {
  void **slot = names_slot(t->pool, &frame->variables, name);
  if (!*slot) {
    Variable *variable = *slot = NEW(t->pool, Variable);
    *variable = (Variable){name, .frame = frame};
  }
  return *slot;
}

void set_variable(Translator *t, Variable *variable, const Value *value) {
  APPEND(t->pool, t->now.undo_log, t->now.undo_count, (Binding){variable, variable->value});
  variable->value = value;
}

// Undoes the assignments that were made since the undo log had this length. Returns each variable
// that they changed, with the last value that it was given.
static Bindings undo_to(Translator *t, size_t mark) {
  Bindings undone = {0};
  t->stamp++;
  while (t->now.undo_count > mark) {
    Binding old = t->now.undo_log[--t->now.undo_count];
    Variable *variable = old.variable;
    if (variable->stamp != t->stamp && !(variable->frame && variable->frame->is_over)) {
      variable->stamp = t->stamp;
      APPEND(t->pool, undone.items, undone.count, (Binding){variable, variable->value});
    }
    variable->value = old.value;
  }
  return undone;
}

// The same buffers as new arrays, so that a write on one path does not make another's stale.
static const Value *new_arrays_over(Translator *t, const Value *value) {
  if (value->kind == VALUE_TUPLE) {
    const Value **items = NEW_ARRAY(t->pool, const Value *, value->count);
    for (size_t i = 0; i < value->count; i++) {
      items[i] = new_arrays_over(t, value->items[i]);
    }
    return tuple_like(t, value, items, value->count);
  }
  if (value->kind != VALUE_NUMBERS) {
    return value;
  }
  Value *fresh = array_on(t, value->array->buffer);
  fresh->array->attribute = value->array->attribute;
  fresh->array->is_widened = value->array->is_widened;
  note_alias(t, fresh, value);
  return fresh;
}

const Value *attribute_after(Translator *t, const Value *a, const Value *b) {
  if (!a || !b || a == b) {
    return a ? a : b;
  }
  if (!a->array || !a->array->attribute || !b->array || !b->array->attribute) {
    refuse(t->pool,
           "an attribute is %s on one path through the code and %s on another; give it the same "
           "shape on both",
           describe(t, a), describe(t, b));
  }
  const Value *both = new_arrays_over(t, a);
  note_alias(t, both, b);
  return both;
}

static const Value *holder_for(Translator *t, const Value *a, const Value *b);

static const Value *holder_for_tuples(Translator *t, const Value *a, const Value *b) {
  nesting_enter(t->pool);
  const Value **items = NEW_ARRAY(t->pool, const Value *, a->count);
  const Value *holder = tuple_like(t, a, items, a->count);
  for (size_t i = 0; i < a->count; i++) {
    items[i] = holder_for(t, a->items[i], b->items[i]);
    holder = items[i]->kind == VALUE_UNUSABLE ? items[i] : holder;
  }
  nesting_leave(t->pool);
  return holder;
}

// New storage that can hold either, or else a value that says why there is none.
static const Value *holder_for(Translator *t, const Value *a, const Value *b) {
  spend(t, 1);
  if (!a || !b) {
    return unusable(
        t, "is not set on every path that leads here; give it a value before the if or for");
  }
  if (a->kind == VALUE_UNUSABLE || b->kind == VALUE_UNUSABLE) {
    return a->kind == VALUE_UNUSABLE ? a : b;
  }
  if (a->kind == VALUE_TUPLE && b->kind == VALUE_TUPLE && a->count == b->count) {
    return holder_for_tuples(t, a, b);
  }
  if (a->kind == VALUE_NUMBERS && b->kind == VALUE_NUMBERS &&
      shapes_equal(shape_of(a), shape_of(b))) {
    if (a->array->stale_since || b->array->stale_since) {
      return unusable(t, "could share its numbers with an array that was changed in place; take a "
                         ".copy() where it got its value");
    }
    Type type = wider(a->type, b->type);
    const Value *holder = array_on(t, buffer_new(t, REGION_SCRATCH, type, shape_of(a)));
    holder->array->is_widened = type != TYPE_BOOL && (may_be_bool(a) || may_be_bool(b));
    return holder;
  }
  if (a == b || (a->kind == b->kind && a->kind >= VALUE_NONE)) {
    return a;
  }
  return unusable(
      t, pool_print(
             t->pool,
             "is %s on one path through the code and %s on another; give it the same shape on both",
             describe(t, a), describe(t, b)));
}

static void fill(Translator *t, const Value *holder, const Value *value) {
  if (holder->kind == VALUE_TUPLE) {
    for (size_t i = 0; i < holder->count; i++) {
      fill(t, holder->items[i], value->items[i]);
    }
  } else if (holder->kind == VALUE_NUMBERS) {
    // Whether it is stale was checked when it was still the variable's value.
    Value contents = *value;
    Array array = {value->array->buffer};
    contents.array = &array;
    store(t, holder, convert(t, &contents, holder->type));
    note_alias(t, holder, value);
  }
}

static Block *open_block(Translator *t, Op op, int32_t trips) {
  Block *outer = t->now.block;
  Block *block = NEW(t->pool, Block);
  *block = (Block){outer, trips > 0 ? outer->arm : block, outer->arm_depth + (trips == 0), trips,
                   outer->repeats * fmax(trips, 1)};
  t->now.block = block;
  emit(t, op);
  return block;
}

// What one arm of a branch did.
typedef struct {
  Block *block;
  Node *last;
  Bindings changes;
  bool has_returned;
} Outcome;

static void fill_at_end(Translator *t, Outcome *outcome, const Value *holder, const Value *value) {
  Block *block = t->now.block;
  Node *last = t->now.last;
  t->now.block = outcome->block;
  t->now.last = outcome->last;
  fill(t, holder, value);
  outcome->last = t->now.last;
  t->now.block = block;
  t->now.last = last;
}

static bool are_one_constant(const Value *a, const Value *b) {
  if (!a || !b || !is_known(a) || !is_known(b) || rank_of(a) + rank_of(b) > 0) {
    return false;
  }
  return a->type == b->type && a->type != TYPE_FLOAT && known_number(a) == known_number(b);
}

static const Value *merge(Translator *t, const Variable *variable, Outcome outcomes[2],
                          const Value *values[2]) {
  if (variable->number > 0) {
    return attribute_after(t, values[0], values[1]);
  }
  const Frame *frame = t->now.frame;
  for (int arm = 0; arm < 2; arm++) {
    bool is_dead = variable->frame == frame && variable->name && outcomes[arm].has_returned;
    if (is_dead || (variable == &frame->result && !values[arm])) {
      return values[!arm];
    }
  }
  if (values[0] == values[1] || are_one_constant(values[0], values[1])) {
    return values[0];
  }
  const Value *holder = holder_for(t, values[0], values[1]);
  fill_at_end(t, &outcomes[0], holder, values[0]);
  fill_at_end(t, &outcomes[1], holder, values[1]);
  return holder;
}

void branch(Translator *t, const Value *condition, Arm *arm, void *context) {
  Place place = t->pool->place;
  View tested = read_view(t, condition);
  Outcome outcomes[2];
  for (int i = 0; i < 2; i++) {
    size_t mark = t->now.undo_count;
    Block *block = open_block(t, i == 0 ? OP_IF : OP_ELSE, 0);
    t->now.last->inputs[0] = i == 0 ? tested : (View){0};
    arm(t, i == 0, context);
    const Value *returned = t->now.frame->has_returned.value;
    bool has_returned = is_known(returned) && known_number(returned) != 0;
    outcomes[i] = (Outcome){block, t->now.last, undo_to(t, mark), has_returned};
    t->now.block = block->parent;
  }
  t->pool->place = place;
  emit(t, OP_END_IF);

  // The second undo left its stamp on the variables that the second arm changed.
  Bindings *second = &outcomes[1].changes;
  size_t in_second = t->stamp;
  size_t merged = ++t->stamp;
  for (size_t i = 0; i < second->count; i++) {
    second->items[i].variable->slot = i;
  }
  for (int arm_index = 0; arm_index < 2; arm_index++) {
    for (size_t i = 0; i < outcomes[arm_index].changes.count; i++) {
      Binding change = outcomes[arm_index].changes.items[i];
      Variable *variable = change.variable;
      if (variable->stamp == merged) {
        continue;
      }
      const Value *values[2] = {arm_index == 0 ? change.value : variable->value,
                                variable->stamp == in_second ? second->items[variable->slot].value
                                                             : variable->value};
      variable->stamp = merged;
      set_variable(t, variable, merge(t, variable, outcomes, values));
    }
  }
}

// A variable that a loop's body sets.
typedef struct {
  Variable *variable;
  const Value *holder;   // has its value from one trip to the next, and after the loop
  const Value *at_entry; // the holder, or else why the value from before cannot be used
  const Value *at_end;
} Carried;

typedef struct {
  Carried *items;
  size_t count;
} CarriedList;

static bool can_hold(const Value *holder, const Value *value) {
  if (!holder || holder->kind != value->kind || holder->count != value->count) {
    return holder && holder->kind == VALUE_UNUSABLE;
  }
  for (size_t i = 0; holder->kind == VALUE_TUPLE && i < holder->count; i++) {
    if (!can_hold(holder->items[i], value->items[i])) {
      return false;
    }
  }
  if (holder->kind != VALUE_NUMBERS) {
    return true;
  }
  bool has_type = holder->type >= value->type && (may_be_bool(holder) || !may_be_bool(value));
  return has_type && shapes_equal(shape_of(holder), shape_of(value)) && !value->array->stale_since;
}

// Gives the variable a holder that can take its value at the end of the body. Returns whether its
// present holder already could.
static bool fit_holder(Translator *t, Carried *carried) {
  const Value *end = carried->at_end;
  if (carried->variable->number > 0) {
    carried->holder = carried->at_entry = attribute_after(t, carried->variable->value, end);
    return true;
  }
  bool is_carried_in = carried->at_entry == carried->holder;
  if (can_hold(carried->holder, end)) {
    return true;
  }
  if (is_carried_in) {
    const Value *before = carried->holder ? carried->holder : carried->variable->value;
    carried->at_entry = holder_for(t, before, end);
  }
  bool is_usable = carried->at_entry->kind != VALUE_UNUSABLE;
  carried->holder = is_usable ? carried->at_entry : holder_for(t, end, end);
  return false;
}

static bool fit_holders(Translator *t, CarriedList *list, Bindings changes) {
  t->stamp++;
  for (size_t i = 0; i < list->count; i++) {
    list->items[i].variable->stamp = t->stamp;
    list->items[i].variable->slot = i;
  }
  for (size_t i = 0; i < changes.count; i++) {
    Variable *variable = changes.items[i].variable;
    if (variable->stamp != t->stamp) {
      variable->slot = list->count;
      APPEND(t->pool, list->items, list->count, (Carried){variable});
    }
    assert(list->items && variable->slot < list->count);
    list->items[variable->slot].at_end = changes.items[i].value;
  }
  bool were_right = true;
  for (size_t i = 0; i < list->count; i++) {
    were_right &= fit_holder(t, &list->items[i]);
  }
  return were_right;
}

static void enter_loop(Translator *t, const CarriedList *list) {
  for (size_t i = 0; i < list->count; i++) {
    const Carried *carried = &list->items[i];
    Variable *variable = carried->variable;
    const Value *entry = carried->at_entry;
    if (variable->number == 0 && entry == carried->holder) {
      fill(t, entry, variable->value);
      entry = new_arrays_over(t, entry);
    }
    set_variable(t, variable, entry);
  }
}

// Copies through spare buffers, since one holder's next value may be in another holder.
static void pass_to_next_trip(Translator *t, const CarriedList *list) {
  const Value **spares = NEW_ARRAY(t->pool, const Value *, list->count);
  for (size_t i = 0; i < list->count; i++) {
    if (list->items[i].variable->number == 0) {
      spares[i] = holder_for(t, list->items[i].at_end, list->items[i].at_end);
      fill(t, spares[i], list->items[i].at_end);
    }
  }
  for (size_t i = 0; i < list->count; i++) {
    if (spares[i] && can_hold(list->items[i].holder, spares[i])) {
      fill(t, list->items[i].holder, spares[i]);
    }
  }
}

// The body is translated repeatedly, until the holders and the known contents of buffers no longer
// change from one pass to the next.
void repeat(Translator *t, int32_t trips, void (*body)(Translator *t, void *context),
            void *context) {
  Place place = t->pool->place;
  Node *before = t->now.last;
  CarriedList carried = {0};
  for (int pass = 0;; pass++) {
    size_t mark = t->now.undo_count;
    size_t forgotten_count = t->now.forgotten_count;
    enter_loop(t, &carried);
    Block *block = open_block(t, OP_LOOP, trips);
    body(t, context);
    t->pool->place = place;
    t->now.block = block->parent;
    bool were_right = fit_holders(t, &carried, undo_to(t, mark));
    t->now.block = block;
    pass_to_next_trip(t, &carried);
    emit(t, OP_END_LOOP);
    t->now.block = block->parent;
    if (pass > 0 && were_right && forgotten_count == t->now.forgotten_count) {
      break;
    }
    t->now.last = before;
    before->next = NULL;
  }
  for (size_t i = 0; i < carried.count; i++) {
    set_variable(t, carried.items[i].variable, new_arrays_over(t, carried.items[i].holder));
  }
}
