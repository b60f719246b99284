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

static const Value *as_index(Translator *t, const Value *index) {
  index = as_numbers(t, index);
  if (index->type == TYPE_BOOL) {
    refuse(t->pool, "a mask would give a shape that depends on the data; use np.where(mask, a, b), "
                    "or multiply by the mask");
  }
  if (index->type == TYPE_FLOAT) {
    refuse(t->pool, "an index must be an integer, but this is %s; use int() or //",
           describe(t, index));
  }
  return index;
}

// Puts the index's axes in the place of `axis`.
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
    Value as_array = *part; // even one element is in the family, so that a write to it is checked
    as_array.view.shape.rank = 1;
    join_families(t, &as_array, value);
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

// With an array among the indices, NumPy may put its axes first. This allows it only where it does
// not matter.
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
    refuse(t->pool, "an array of indices can only have slices or single integers next to it; index "
                    "in two steps, as in x[i][:, indices]");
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
    } else if (item = as_index(t, item), is_known(item) && rank_of(item) == 0) {
      view = view_at(view, axis, fixed_index(t, item, view.shape.sizes[axis]));
    } else if (is_to_write && rank_of(item) > 0) {
      refuse(t->pool, "an array of indices can be read but not written through; use np.where, or "
                      "a for loop over the indices");
    } else {
      computed[computed_count++] = (Computed){item, axis++};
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

// A list's elements in another shape.
static View unflatten(View list, Shape shape) {
  View view = list;
  view.shape = shape;
  int32_t step = list.steps[0];
  for (int axis = shape.rank - 1; axis >= 0; axis--) {
    view.axes[axis] = list.axes[0];
    view.steps[axis] = step;
    step *= shape.sizes[axis];
  }
  return view;
}

static View without_unit_axes(View view) {
  for (int axis = view.shape.rank - 1; axis >= 0; axis--) {
    view = view.shape.sizes[axis] == 1 ? view_at(view, axis, 0) : view;
  }
  return view;
}

// An array that the caller will fill, whose contents stay known if all that goes into it is.
static const Value *blank(Translator *t, Type type, Shape shape, bool will_be_known) {
  if (will_be_known || shape_count(shape) == 0) {
    return full(t, type, shape, 0);
  }
  return array_on(t, buffer_new(t, REGION_SCRATCH, type, shape));
}

const Value *reshape(Translator *t, const Value *value, Shape shape) {
  double count = shape_count(shape);
  if (count != shape_count(shape_of(value))) {
    refuse(t->pool, "%s cannot take the shape %s, which has another number of elements",
           describe(t, value), shape_text(t, shape));
  }
  if (count == 0) {
    return full(t, value->type, shape, 0);
  }
  View view = without_unit_axes(value->view);
  if (shapes_equal(view.shape, without_unit_axes((View){.shape = shape}).shape)) {
    for (int axis = 0; axis < shape.rank; axis++) {
      view = shape.sizes[axis] == 1 ? view_insert_axis(view, axis, 1) : view;
    }
    // A single number never changes, so it cannot be a view of an array, nor an array of it.
    bool must_copy = (shape.rank == 0) != (rank_of(value) == 0);
    return must_copy ? copy_of(t, with_view(t, value, view)) : with_view(t, value, view);
  }
  if (view.shape.rank == 1) {
    return with_view(t, value, unflatten(view, shape));
  }
  read_view(t, value);
  const Value *list = blank(t, value->type, (Shape){1, {(int32_t)count}}, is_known(value));
  store(t, with_view(t, list, unflatten(list->view, shape_of(value))), value);
  join_families(t, list, value);
  return with_view(t, list, unflatten(list->view, shape));
}

const Value *flatten(Translator *t, const Value *value) {
  value = as_numbers(t, value);
  return reshape(t, value, (Shape){1, {(int32_t)shape_count(shape_of(value))}});
}

const Value *transpose(Translator *t, const Value *value) {
  View view = value->view;
  for (int axis = 0; axis + 1 < view.shape.rank; axis++) {
    view = view_move_axis(view, view.shape.rank - 1, axis);
  }
  return with_view(t, value, view);
}

int as_axis(Translator *t, const Value *value, int rank) {
  int32_t axis = as_fixed_integer(t, value, "an axis");
  if (axis < -rank || axis >= rank) {
    refuse(t->pool, "there is no axis %d in an array with %d; axes count from 0", axis, rank);
  }
  return axis < 0 ? axis + rank : axis;
}

static const Value *part_to_join(Translator *t, const Value *part, int axis, bool adds_axis) {
  part = as_numbers(t, part);
  read_view(t, part);
  if (adds_axis && axis <= rank_of(part)) {
    return with_view(t, part, view_insert_axis(part->view, axis, 1));
  }
  if (axis >= rank_of(part)) {
    refuse(t->pool, "%s has no axis %d to join along; put a single number in brackets, as in [x]",
           describe(t, part), axis);
  }
  return part;
}

const Value *concatenate(Translator *t, const Value *parts, int axis, bool adds_axis) {
  parts = as_tuple(t, parts);
  if (parts->count == 0) {
    refuse(t->pool, "there must be at least one array to join");
  }
  const Value **arrays = NEW_ARRAY(t->pool, const Value *, parts->count);
  Type type = TYPE_BOOL;
  bool are_known = true;
  Shape shape = {0};
  for (size_t i = 0; i < parts->count; i++) {
    arrays[i] = part_to_join(t, parts->items[i], axis, adds_axis);
    Shape grown = shape_of(arrays[i]);
    int32_t added = grown.sizes[axis];
    grown.sizes[axis] = shape.sizes[axis];
    if (i > 0 && !shapes_equal(grown, shape)) {
      refuse(t->pool, "%s cannot be joined to %s, since their other sizes differ",
             describe(t, parts->items[i]), describe(t, parts->items[0]));
    }
    shape = grown;
    shape.sizes[axis] += added;
    check_shape(t, shape);
    type = wider(type, arrays[i]->type);
    are_known = are_known && is_known(arrays[i]);
  }
  const Value *whole = blank(t, type, shape, are_known);
  int32_t first = 0;
  for (size_t i = 0; i < parts->count; i++) {
    int32_t count = shape_of(arrays[i]).sizes[axis];
    store(t, with_view(t, whole, view_slice(whole->view, axis, first, count, 1)),
          convert(t, arrays[i], type));
    first += count;
  }
  return whole;
}
