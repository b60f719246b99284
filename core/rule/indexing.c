// Indices and slices.
#include "rule/translator.h"

typedef struct {
  int32_t first, count, step;
} Span;

static int32_t slice_bound(const Value *bound, int32_t size, int32_t step, int32_t otherwise) {
  if (is_absent(bound)) {
    return otherwise;
  }
  double at = known_number(bound) < 0 ? known_number(bound) + size : known_number(bound);
  return (int32_t)(step > 0 ? fmin(fmax(at, 0), size) : fmin(fmax(at, -1), size - 1));
}

static Span span_of(const Value *slice, int32_t size) {
  int32_t step = is_absent(slice->items[2]) ? 1 : (int32_t)known_number(slice->items[2]);
  int32_t first = slice_bound(slice->items[0], size, step, step > 0 ? 0 : size - 1);
  int32_t stop = slice_bound(slice->items[1], size, step, step > 0 ? size : -1);
  return (Span){first, (int32_t)fmax(0, ceil((double)(stop - first) / step)), step};
}

static int32_t fixed_index(Translator *t, const Value *index, int32_t size) {
  int32_t at = as_fixed_integer(t, index, "this index");
  if (at < -size || at >= size) {
    refuse(t->pool, "the index %d is out of range for a length of %d; indices count from 0", at,
           size);
  }
  return at < 0 ? at + size : at;
}

static const Value *item_of_tuple(Translator *t, const Value *tuple, const Value *index) {
  if (index->kind == VALUE_NUMBERS && !is_known(index)) {
    refuse(t->pool, "a tuple or list needs a fixed index; make it an array with np.array");
  }
  if (index->kind != VALUE_SLICE) {
    return tuple->items[fixed_index(t, index, (int32_t)tuple->count)];
  }
  Span span = span_of(index, (int32_t)tuple->count);
  spend(t, span.count);
  const Value **items = NEW_ARRAY(t->pool, const Value *, (size_t)span.count);
  for (int32_t i = 0; i < span.count; i++) {
    items[i] = tuple->items[span.first + i * span.step];
  }
  return tuple_like(t, tuple, items, (size_t)span.count);
}

static const Value *as_index(Translator *t, const Value *index, bool is_to_write) {
  index = as_numbers(t, index);
  if (index->type == TYPE_BOOL) {
    refuse(t->pool, "a mask would give a shape that depends on the data; use np.where(mask, a, b), "
                    "or multiply by the mask");
  }
  if (index->type == TYPE_FLOAT) {
    refuse(t->pool, "an index must be an integer, but this is %s; use int() or //",
           describe(t, index));
  }
  if (index->array->is_widened && is_array(index)) {
    refuse_widened(t, "indexing");
  }
  if (is_to_write && is_array(index)) {
    refuse(t->pool, "a rule cannot assign to elements that an array of indices chooses; use "
                    "np.where, or a for loop over the indices");
  }
  return index;
}

// Indexes one axis by a computed index, whose own axes take that axis's place.
static const Value *take(Translator *t, const Value *value, int axis, const Value *index) {
  int32_t size = shape_of(value).sizes[axis];
  if (size == 0) {
    refuse(t->pool, "an empty array has no elements to index; test its len() first");
  }
  index = apply(t, OP_INDEX, index, number(t, TYPE_INT, size), NULL);
  check_shape(t, (Shape){rank_of(value) - 1 + rank_of(index) > RULE_RANK_MAX ? AXES_MAX : 0});
  View source = view_move_axis(value->view, axis, rank_of(value) - 1);
  View chosen = index->view;
  for (int i = 0; i < rank_of(index); i++) {
    source = view_insert_axis(source, axis + i, shape_of(index).sizes[i]);
  }
  Shape shape = source.shape;
  shape.rank--;
  while (chosen.shape.rank < shape.rank - axis) {
    chosen = view_insert_axis(chosen, chosen.shape.rank, 1);
  }
  value = with_view(t, value, source);
  const Value *part =
      apply(t, OP_TAKE, with_view(t, index, view_broadcast(chosen, shape)), value, NULL);
  if (rank_of(index) == 0) {
    part->array->source = value;
    part->array->index = index;
    Value as_array = *part; // even one element is an alias, so that a write to it is checked
    as_array.view.shape.rank = 1;
    note_alias(t, &as_array, value);
  }
  return part;
}

// An index that is not a fixed integer or a slice, and the axis of the view that it is for.
typedef struct {
  const Value *index;
  int axis;
} Computed;

static size_t count_of_kind(const Value *const *items, size_t count, ValueKind kind) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    found += items[i]->kind == kind;
  }
  return found;
}

// If a slice stands between an array of indices and another index, NumPy moves the array's axes to
// the front. That case is refused, so that the axes can always stay in place.
static void check_array_index(Translator *t, const Value *const *items, size_t count) {
  size_t arrays = 0;
  size_t groups = 0;
  bool is_in_group = false;
  for (size_t i = 0; i < count; i++) {
    ValueKind kind = items[i]->kind;
    bool is_index = kind == VALUE_NUMBERS || kind == VALUE_TUPLE || kind == VALUE_RANGE;
    arrays += is_index && (kind != VALUE_NUMBERS || is_array(items[i]));
    groups += is_index && !is_in_group;
    is_in_group = is_index;
  }
  if (arrays > 1) {
    refuse(t->pool, "only one index can be an array, a list or a range; for the pairs of a matrix "
                    "with n columns, use x.ravel()[rows * n + columns]");
  }
  if (arrays == 1 && groups > 1) {
    refuse(t->pool, "a slice cannot stand between an array of indices and another index; index in "
                    "two steps, as in x[i][:, indices]");
  }
}

static const Value *index_array(Translator *t, const Value *value, const Value *index,
                                bool is_to_write) {
  bool is_several = index->kind == VALUE_TUPLE && *index->text == '(';
  const Value *const *items = is_several ? index->items : &index;
  size_t count = is_several ? index->count : 1;
  size_t ellipses = count_of_kind(items, count, VALUE_ELLIPSIS);
  size_t used = count - ellipses - count_of_kind(items, count, VALUE_NONE);
  if (used > (size_t)rank_of(value) || ellipses > 1) {
    refuse(t->pool, "there are too many indices for %s", describe(t, value));
  }
  check_array_index(t, items, count);
  View view = value->view;
  Computed computed[RULE_RANK_MAX];
  int computed_count = 0;
  int axis = 0;
  for (size_t i = 0; i < count; i++) {
    const Value *item = items[i];
    if (item->kind == VALUE_ELLIPSIS) {
      axis += rank_of(value) - (int)used;
    } else if (item->kind == VALUE_NONE) {
      view = view_insert_axis(view, axis++, 1);
      check_shape(t, view.shape);
    } else if (item->kind == VALUE_SLICE) {
      Span span = span_of(item, view.shape.sizes[axis]);
      view = view_slice(view, axis++, span.first, span.count, span.step);
    } else {
      item = as_index(t, item, is_to_write);
      if (is_known(item) && rank_of(item) == 0) {
        view = view_at(view, axis, fixed_index(t, item, view.shape.sizes[axis]));
      } else {
        computed[computed_count++] = (Computed){item, axis++};
      }
    }
  }
  value = with_view(t, value, view);
  for (int i = 0, added = 0; i < computed_count; i++) {
    value = take(t, value, computed[i].axis + added, computed[i].index);
    added += rank_of(computed[i].index) - 1;
  }
  return value;
}

const Value *select_items(Translator *t, const Value *value, const Value *index) {
  if (!is_array(value)) {
    refuse(t->pool, "only an array's elements can be changed, and this is %s; use np.array",
           describe(t, value));
  }
  return index_array(t, value, index, true);
}

const Value *subscript(Translator *t, const Value *value, const Value *index) {
  if (value->kind == VALUE_PARAMS && index->kind == VALUE_STRING) {
    return value_of_setting(t, index->text);
  }
  if (value->kind == VALUE_TUPLE) {
    return item_of_tuple(t, value, index);
  }
  if (value->kind != VALUE_NUMBERS) {
    refuse(t->pool, "%s cannot be indexed by %s", describe(t, value), describe(t, index));
  }
  const Value *part = index_array(t, value, index, false);
  return rank_of(part) == 0 || rank_of(value) == 0 ? copy_of(t, part) : part;
}
