// Gives elements another shape, and joins arrays.
#include "rule/translator.h"

// A view with one axis, in another shape.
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
  list->array->is_widened = value->array->is_widened;
  note_alias(t, list, value);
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
    refuse(t->pool, "there is no axis %d, because the number of axes is %d; axes count from 0",
           axis, rank);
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
  bool may_be_bools = true;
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
    may_be_bools = may_be_bools && may_be_bool(arrays[i]);
  }
  const Value *whole = blank(t, type, shape, are_known);
  whole->array->is_widened = type != TYPE_BOOL && may_be_bools;
  int32_t first = 0;
  for (size_t i = 0; i < parts->count; i++) {
    int32_t count = shape_of(arrays[i]).sizes[axis];
    store(t, with_view(t, whole, view_slice(whole->view, axis, first, count, 1)),
          convert(t, arrays[i], type));
    first += count;
  }
  return whole;
}
