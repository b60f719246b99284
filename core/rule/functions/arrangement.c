// NumPy's functions that join arrays, or give their elements another shape.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

static const Value *call_ravel(const Call *call) {
  Translator *t = call->t;
  const Value *value = as_numbers(t, call->arguments[0]);
  const Value *list = flatten(t, value);
  if (view_is_whole(&value->view)) {
    return list;
  }
  // NumPy copies a part of an array unless its elements are next to each other.
  const Value *copy = copy_of(t, list);
  note_alias(t, copy, list);
  return copy;
}

static const Value *call_flatten(const Call *call) {
  return copy_of(call->t, flatten(call->t, call->arguments[0]));
}

// A shape or a list of axes may be one argument or several.
static const Value *unwrapped(const Value *tuple) {
  return tuple->count == 1 && tuple->items[0]->kind == VALUE_TUPLE ? tuple->items[0] : tuple;
}

static const Value *call_reshape(const Call *call) {
  Translator *t = call->t;
  const Value *value = as_numbers(t, call->arguments[0]);
  const Value *given = unwrapped(call->arguments[1]);
  const Value **sizes = NEW_ARRAY(t->pool, const Value *, given->count);
  int rest = NO_AXIS;
  for (size_t i = 0; i < given->count; i++) {
    bool is_rest = rest == NO_AXIS && as_fixed_integer(t, given->items[i], "a size") == -1;
    rest = is_rest ? (int)i : rest;
    sizes[i] = is_rest ? number(t, TYPE_INT, 1) : given->items[i];
  }
  Shape shape = as_shape(t, tuple_of(t, sizes, given->count));
  if (rest != NO_AXIS) {
    shape.sizes[rest] = (int32_t)(shape_count(shape_of(value)) / fmax(shape_count(shape), 1));
  }
  return reshape(t, value, shape);
}

static const Value *call_transpose(const Call *call) {
  Translator *t = call->t;
  const Value *value = as_numbers(t, call->arguments[0]);
  const Value *axes = unwrapped(call->arguments[1]);
  if (axes->count == 0) {
    return transpose(t, value);
  }
  View view = value->view;
  unsigned used = 0;
  for (size_t i = 0; i < axes->count && i < (size_t)view.shape.rank; i++) {
    int axis = as_axis(t, axes->items[i], view.shape.rank);
    used |= 1U << axis;
    view.shape.sizes[i] = value->view.shape.sizes[axis];
    view.steps[i] = value->view.steps[axis];
    view.axes[i] = value->view.axes[axis];
  }
  if (axes->count != (size_t)view.shape.rank || used + 1 != 1U << view.shape.rank) {
    refuse(t->pool, "np.transpose must name each axis of %s once", describe(t, value));
  }
  return with_view(t, value, view);
}

static const Value *call_broadcast_to(const Call *call) {
  Translator *t = call->t;
  const Value *value = as_numbers(t, call->arguments[0]);
  const Value *wide = broadcast(t, value, as_shape(t, call->arguments[1]));
  return rank_of(value) == 0 || rank_of(wide) == 0 ? copy_of(t, wide) : wide;
}

static const Value *join(const Call *call, bool adds_axis) {
  Translator *t = call->t;
  const Value *parts = as_tuple(t, call->arguments[0]);
  int axis = 0;
  if (call->arguments[1] && parts->count > 0) {
    axis = as_axis(t, call->arguments[1], rank_of(as_numbers(t, parts->items[0])) + adds_axis);
  }
  return concatenate(t, parts, axis, adds_axis);
}

static const Value *call_concatenate(const Call *call) {
  return join(call, false);
}

static const Value *call_stack(const Call *call) {
  return join(call, true);
}

const Builtin arrangement_builtins[] = {
    {{"np.concatenate", "arrays, axis=", "Joins arrays along an axis that they have."},
     call_concatenate},
    {{"np.stack", "arrays, axis=", "Joins arrays along a new axis."}, call_stack},
    {{"np.reshape", "a, *shape", "The same elements in another shape; one size may be -1."},
     call_reshape,
     .is_method = true},
    {{"np.ravel", "a", "The elements as one list."}, call_ravel, .is_method = true},
    {{"np.transpose", "a, *axes", "The axes in reverse, or in the given order."},
     call_transpose,
     .is_method = true},
    {{"np.broadcast_to", "array, shape", "Repeats an array to fill a shape."}, call_broadcast_to},
    {{"flatten", "a"}, call_flatten, .is_method = true},
    {{0}},
};
