// Finds the writes that would mean something else in NumPy, where two names can share one array.
// See Array, in translator.h.
#include "rule/translator.h"

typedef struct AliasSet {
  struct AliasSet *joined_to;
  Array *first, *last;
} AliasSet;

// The sets are a union-find structure, and each keeps a list of its arrays.
static AliasSet *alias_set_of(Translator *t, Array *array) {
  if (!array->aliases) {
    array->aliases = NEW(t->pool, AliasSet);
    *array->aliases = (AliasSet){.first = array, .last = array};
  }
  while (array->aliases->joined_to) {
    spend(t, 1.0 / 64);
    array->aliases = array->aliases->joined_to;
  }
  return array->aliases;
}

void note_alias(Translator *t, const Value *a, const Value *b) {
  if (rank_of(b) == 0 && !b->array->has_no_axes) {
    return; // a single number cannot be changed in place
  }
  a->array->has_no_axes = b->array->has_no_axes;
  AliasSet *joining = alias_set_of(t, a->array);
  AliasSet *set = alias_set_of(t, b->array);
  if (joining != set) {
    set->last->next_alias = joining->first;
    set->last = joining->last;
    joining->joined_to = set;
  }
}

bool may_alias(Translator *t, const Value *a, const Value *b) {
  return alias_set_of(t, a->array) == alias_set_of(t, b->array);
}

// Whether a write to one also reaches the other's buffer.
static bool is_written_with(Translator *t, const Array *written, const Array *other) {
  while (written->buffer != other->buffer && written->source) {
    spend(t, 1.0 / 64);
    written = written->source->array;
  }
  return written->buffer == other->buffer;
}

void note_write(Translator *t, const Value *target) {
  read_view(t, target);
  AliasSet *set = alias_set_of(t, target->array);
  Array **link = &set->first;
  for (Array *member = set->first; member; member = member->next_alias) {
    spend(t, 1.0 / 16);
    if (member->owner) {
      refuse(t->pool,
             "in NumPy this could change %s in place; take a .copy() of that, or write x = x + y "
             "in place of x += y",
             member->owner);
    }
    if (is_written_with(t, target->array, member)) {
      set->last = *link = member;
      link = &member->next_alias;
      continue;
    }
    const Variable *attribute = member->attribute;
    if (attribute && attribute->value && attribute->value->array == member) {
      refuse(t->pool,
             "in NumPy this could also change self.%s, which shares the array; write to self.%s by "
             "that name, or take a .copy() where one is set from the other",
             attribute->name, attribute->name);
    }
    member->stale_since = t->pool->place.line;
  }
  *link = NULL;
}
