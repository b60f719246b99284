// The functions that a rule may call. One row gives a function its name, the checks on its
// arguments, its translation, and its line in the manual and in the editor's completion.
#include "rule/translator.h"

#include <stdlib.h>

enum { ARGUMENTS_MAX = 5 };

// A call whose arguments are in the order of the row's. One that was left out is NULL.
typedef struct {
  Translator *t;
  Op op;
  double number;
  const Value *arguments[ARGUMENTS_MAX];
} Call;

// Making arrays

static Type type_named(Translator *t, const Value *dtype, Type otherwise) {
  if (is_absent(dtype)) {
    return otherwise;
  }
  const char *name = dtype->kind == VALUE_PATH || dtype->kind == VALUE_STRING ? dtype->text : "";
  name += strncmp(name, "np.", 3) == 0 ? 3 : 0;
  static const char *const names[] = {"bool",  "bool_", "bool",    "int",    "int32",
                                      "int64", "float", "float32", "float64"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (is_word(name, names[i])) {
      return (Type)(i / 3);
    }
  }
  refuse(t->pool, "a dtype must be float, int or bool, but this is %s", describe(t, dtype));
}

// For a new value that NumPy gives as an array even when it is one number.
static const Value *as_array(const Value *value) {
  value->array->has_no_axes = rank_of(value) == 0;
  return value;
}

static const Value *filled(Translator *t, Shape shape, const Value *value, const Value *dtype,
                           Type otherwise) {
  value = convert(t, value, type_named(t, dtype, otherwise));
  return as_array(copy_of(t, broadcast(t, value, shape)));
}

static const Value *call_zeros(const Call *call) {
  Translator *t = call->t;
  return filled(t, as_shape(t, call->arguments[0]), number(t, TYPE_INT, call->number),
                call->arguments[1], TYPE_FLOAT);
}

static const Value *call_full(const Call *call) {
  Translator *t = call->t;
  const Value *value = as_numbers(t, call->arguments[1]);
  return filled(t, as_shape(t, call->arguments[0]), value, call->arguments[2], value->type);
}

static const Value *call_zeros_like(const Call *call) {
  Translator *t = call->t;
  const Value *model = as_numbers(t, call->arguments[0]);
  return filled(t, shape_of(model), number(t, TYPE_INT, call->number), call->arguments[1],
                model->type);
}

static const Value *call_full_like(const Call *call) {
  const Value *model = as_numbers(call->t, call->arguments[0]);
  return filled(call->t, shape_of(model), call->arguments[1], call->arguments[2], model->type);
}

static const Value *call_array(const Call *call) {
  const Value *value = as_numbers(call->t, call->arguments[0]);
  return filled(call->t, shape_of(value), value, call->arguments[1], value->type);
}

static const Value *call_asarray(const Call *call) {
  const Value *value = as_numbers(call->t, call->arguments[0]);
  value = convert(call->t, value, type_named(call->t, call->arguments[1], value->type));
  bool is_array = rank_of(value) > 0 || value->array->has_no_axes;
  return is_array ? value : as_array(copy_of(call->t, value));
}

// 0, 1, 2 and so on.
static const Value *counting(Translator *t, double count) {
  Buffer *constant = constant_new(t, TYPE_INT, (Shape){1, {(int32_t)fmin(count, INT32_MAX)}});
  for (int32_t i = 0; i < count; i++) {
    constant->values[i] = i;
  }
  return array_on(t, constant);
}

// The start, the number of values, and the step.
static const Value *call_range(const Call *call) {
  Translator *t = call->t;
  const Value *const *given = call->arguments;
  const Value **items = NEW_ARRAY(t->pool, const Value *, 3);
  items[0] = is_absent(given[1]) ? number(t, TYPE_INT, 0) : given[0];
  items[1] = is_absent(given[1]) ? given[0] : given[1];
  items[2] = is_absent(given[2]) ? number(t, TYPE_INT, 1) : given[2];
  double numbers[3];
  for (size_t i = 0; i < 3; i++) {
    numbers[i] = call->op == OP_TO_INT ? as_fixed_integer(t, items[i], "a range's bound")
                                       : as_fixed_number(t, items[i], "a range's bound");
  }
  double count = ceil((numbers[1] - numbers[0]) / numbers[2]);
  if (numbers[2] == 0 || !(count <= INT32_MAX)) {
    refuse(t->pool, "this range never ends; give it a step that is not 0");
  }
  items[1] = number(t, TYPE_INT, fmax(count, 0));
  Value *range = value_new(t, VALUE_RANGE);
  range->items = items;
  return range;
}

static const Value *call_arange(const Call *call) {
  Translator *t = call->t;
  const Value *const *range = call_range(call)->items;
  const Value *values = operate(t, OP_MULTIPLY, counting(t, known_number(range[1])), range[2]);
  values = operate(t, OP_ADD, values, range[0]);
  const Value *stop = call->arguments[!is_absent(call->arguments[1])];
  Type type = stop->type == TYPE_FLOAT ? TYPE_FLOAT : values->type;
  return convert(t, values, type_named(t, call->arguments[3], type));
}

static const Value *call_linspace(const Call *call) {
  Translator *t = call->t;
  const Value *const *given = call->arguments;
  int32_t count = given[2] ? as_shape(t, given[2]).sizes[0] : 50;
  bool has_end = !given[3] || as_fixed_number(t, given[3], "endpoint") != 0;
  const Value *start = convert(t, given[0], TYPE_FLOAT);
  const Value *width = operate(t, OP_SUBTRACT, given[1], start);
  if (rank_of(width) > 0) {
    refuse(t->pool, "the ends of np.linspace must be single numbers");
  }
  const Value *share =
      operate(t, OP_DIVIDE, counting(t, count), number(t, TYPE_INT, fmax(count - has_end, 1)));
  const Value *values = operate(t, OP_ADD, operate(t, OP_MULTIPLY, share, width), start);
  return convert(t, values, type_named(t, given[4], TYPE_FLOAT));
}

static const Value *as_column(Translator *t, const Value *list) {
  return with_view(t, list, view_insert_axis(list->view, 1, 1));
}

static const Value *call_eye(const Call *call) {
  Translator *t = call->t;
  const Value *const *given = call->arguments;
  const Value *sizes[] = {given[0], is_absent(given[1]) ? given[0] : given[1]};
  Shape shape = as_shape(t, tuple_of(t, sizes, 2));
  const Value *rows = as_column(t, counting(t, shape.sizes[0]));
  rows = given[2] ? operate(t, OP_ADD, rows, given[2]) : rows;
  return convert(t, operate(t, OP_EQUAL, rows, counting(t, shape.sizes[1])),
                 type_named(t, given[3], TYPE_FLOAT));
}

// Arranging them

static const Value *flat(Translator *t, const Value *value) {
  value = as_numbers(t, value);
  return reshape(t, value, (Shape){1, {(int32_t)shape_count(shape_of(value))}});
}

static const Value *call_ravel(const Call *call) {
  Translator *t = call->t;
  const Value *value = as_numbers(t, call->arguments[0]);
  const Value *list = flat(t, value);
  if (call->op == OP_COPY) {
    return copy_of(t, list);
  }
  if (view_is_whole(&value->view)) {
    return list;
  }
  // NumPy copies a part of an array unless its elements are next to each other.
  const Value *copy = copy_of(t, list);
  join_families(t, copy, list);
  return copy;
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

static const Value *call_concatenate(const Call *call) {
  Translator *t = call->t;
  const Value *parts = as_tuple(t, call->arguments[0]);
  bool adds_axis = call->number != 0;
  int axis = 0;
  if (call->arguments[1] && parts->count > 0) {
    axis = as_axis(t, call->arguments[1], rank_of(as_numbers(t, parts->items[0])) + adds_axis);
  }
  return concatenate(t, parts, axis, adds_axis);
}

// Computing with them

static const Value *call_elementwise(const Call *call) {
  return operate(call->t, call->op, call->arguments[0], call->arguments[1]);
}

static const Value *call_logical(const Call *call) {
  Translator *t = call->t;
  const Value *b = call->arguments[1] ? call->arguments[1] : number(t, TYPE_BOOL, 1);
  const Value *a = convert(t, call->arguments[0], TYPE_BOOL);
  return operate(t, call->op, a, convert(t, b, TYPE_BOOL));
}

static const Value *call_isnan(const Call *call) {
  const Value *value = as_numbers(call->t, call->arguments[0]);
  return operate(call->t, OP_NOT_EQUAL, value, value);
}

static const Value *call_isfinite(const Call *call) {
  Translator *t = call->t;
  const Value *size = operate(t, OP_ABS, convert(t, call->arguments[0], TYPE_FLOAT), NULL);
  return operate(t, OP_LESS, size, number(t, TYPE_FLOAT, HUGE_VAL));
}

static const Value *call_clip(const Call *call) {
  Translator *t = call->t;
  const Value *const *given = call->arguments;
  const Value *value = is_absent(given[1]) ? operate(t, OP_COPY, given[0], NULL)
                                           : operate(t, OP_MAXIMUM, given[0], given[1]);
  return is_absent(given[2]) ? value : operate(t, OP_MINIMUM, value, given[2]);
}

static const Value *call_where(const Call *call) {
  return as_array(where(call->t, call->arguments[0], call->arguments[1], call->arguments[2]));
}

static const Value *call_outer(const Call *call) {
  Translator *t = call->t;
  const Value *column = as_column(t, flat(t, call->arguments[0]));
  return operate(t, OP_MULTIPLY, column, flat(t, call->arguments[1]));
}

static const Value *call_matmul(const Call *call) {
  return matrix_product(call->t, call->arguments[0], call->arguments[1]);
}

static const Value *call_dot(const Call *call) {
  Translator *t = call->t;
  const Value *a = as_numbers(t, call->arguments[0]);
  const Value *b = as_numbers(t, call->arguments[1]);
  if (rank_of(a) == 0 || rank_of(b) == 0) {
    return operate(t, OP_MULTIPLY, a, b);
  }
  if (rank_of(b) > 2 && rank_of(a) > 1) {
    refuse(t->pool, "np.dot takes at most two axes on its right; use @ for a stack of matrices");
  }
  return matrix_product(t, a, b);
}

// Reduces `value` along the call's axes, the first of them first.
static const Value *reduce_axes(const Call *call, Op op, const Value *value, const Value *axes,
                                const Value *keepdims) {
  Translator *t = call->t;
  Shape kept = shape_of(value);
  unsigned chosen = is_absent(axes) ? ~0U : 0;
  const Value *list = is_absent(axes) || axes->kind == VALUE_TUPLE ? axes : tuple_of(t, &axes, 1);
  for (size_t i = 0; list && i < list->count; i++) {
    chosen |= 1U << as_axis(t, list->items[i], kept.rank);
  }
  const Value *result = value;
  for (int axis = 0, place = 0; axis < kept.rank; axis++) {
    if (chosen >> axis & 1) {
      View view = view_move_axis(result->view, place, rank_of(result) - 1);
      result = reduce(t, op, with_view(t, result, view));
      kept.sizes[axis] = 1;
    } else {
      place++;
    }
  }
  if (result == value) {
    result =
        copy_of(t, op == OP_ADD && value->type == TYPE_BOOL ? convert(t, value, TYPE_INT) : value);
  }
  bool keeps = keepdims && as_fixed_number(t, keepdims, "keepdims") != 0;
  return keeps ? reshape(t, result, kept) : result;
}

static const Value *call_reduce(const Call *call) {
  const Value *const *given = call->arguments;
  return reduce_axes(call, call->op, as_numbers(call->t, given[0]), given[1], given[2]);
}

static const Value *call_any(const Call *call) {
  const Value *const *given = call->arguments;
  return reduce_axes(call, call->op, convert(call->t, given[0], TYPE_BOOL), given[1], given[2]);
}

static const Value *call_mean(const Call *call) {
  Translator *t = call->t;
  const Value *value = convert(t, call->arguments[0], TYPE_FLOAT);
  const Value *sum = reduce_axes(call, OP_ADD, value, call->arguments[1], call->arguments[2]);
  double count = shape_count(shape_of(value)) / fmax(shape_count(shape_of(sum)), 1);
  return operate(t, OP_DIVIDE, sum, number(t, TYPE_FLOAT, count));
}

static const Value *call_argmax(const Call *call) {
  Translator *t = call->t;
  const Value *axis = call->arguments[1];
  const Value *value = as_numbers(t, call->arguments[0]);
  if (shape_count(shape_of(value)) == 0) {
    refuse(t->pool, "an empty array has no greatest or least value; test its len() first");
  }
  if (is_absent(axis)) {
    return reduce(t, call->op, flat(t, value));
  }
  as_axis(t, axis, rank_of(value));
  return reduce_axes(call, call->op, value, axis, NULL);
}

static const Value *call_norm(const Call *call) {
  Translator *t = call->t;
  const Value *const *given = call->arguments;
  const Value *value = convert(t, given[0], TYPE_FLOAT);
  if (is_absent(given[1])) {
    value = operate(t, OP_SQUARE, value, NULL);
    return operate(t, OP_SQRT, reduce_axes(call, OP_ADD, value, given[2], given[3]), NULL);
  }
  double order = as_fixed_number(t, given[1], "ord");
  bool is_of_vectors = is_absent(given[2]) ? rank_of(value) == 1 : given[2]->kind == VALUE_NUMBERS;
  if (!is_of_vectors || (order != 1 && order != 2 && order != HUGE_VAL)) {
    refuse(t->pool, "ord can be 1, 2 or np.inf, along one axis; leave it out for a whole matrix");
  }
  value = operate(t, order == 2 ? OP_SQUARE : OP_ABS, value, NULL);
  value = reduce_axes(call, order > 2 ? OP_GREATEST : OP_ADD, value, given[2], given[3]);
  return order == 2 ? operate(t, OP_SQRT, value, NULL) : value;
}

// Python's own

static const Value *single(Translator *t, const Value *value) {
  value = as_numbers(t, value);
  if (shape_count(shape_of(value)) != 1) {
    refuse(t->pool,
           "a single number is needed here, but this is %s; use NumPy's function, or "
           ".astype()",
           describe(t, value));
  }
  return reshape(t, value, (Shape){0});
}

static const Value *call_scalar(const Call *call) {
  const Value *value = single(call->t, call->arguments[0]);
  value = value->array->has_no_axes ? copy_of(call->t, value) : value;
  return call->op == OP_COPY ? value : convert(call->t, value, (Type)call->number);
}

static const Value *call_cast(const Call *call) {
  return copy_of(call->t, convert(call->t, call->arguments[0], (Type)call->number));
}

static const Value *call_len(const Call *call) {
  const Value *value = call->arguments[0];
  bool is_array = value->kind == VALUE_NUMBERS && rank_of(value) > 0;
  double length = is_array ? shape_of(value).sizes[0] : (double)as_tuple(call->t, value)->count;
  return parameter(call->t, TYPE_INT, length);
}

static const Value *call_extreme(const Call *call) {
  Translator *t = call->t;
  const Value *values = call->arguments[0];
  const Value *list = as_numbers(t, values->count == 1 ? values->items[0] : tuple_of(t, NULL, 0));
  if (values->count == 1 && rank_of(list) == 1) {
    return reduce(t, call->op == OP_MAXIMUM ? OP_GREATEST : OP_LEAST, list);
  }
  if (values->count < 2) {
    refuse(t->pool, "min and max take several numbers, or one list of them; use np.min or np.max");
  }
  const Value *result = single(t, values->items[0]);
  for (size_t i = 1; i < values->count; i++) {
    result = operate(t, call->op, result, single(t, values->items[i]));
  }
  return result;
}

static const Value *call_slice(const Call *call) {
  const Value *const *given = call->arguments;
  return given[1] ? slice_of(call->t, given[0], given[1], given[2])
                  : slice_of(call->t, NULL, given[0], NULL);
}

static const Value *call_super(const Call *call) {
  return find_module(call->t, "hebbd.Rule");
}

static const Value *call_nothing(const Call *call) {
  return value_new(call->t, VALUE_NONE);
}

// The generator

// Uniform draws: as many as `size`, or else as the two parameters broadcast to.
static const Value *draw(Translator *t, const Value *size, const Value *a, const Value *b) {
  Shape shape = {0};
  if (!is_absent(size)) {
    shape = as_shape(t, size);
  }
  if (a && is_absent(size)) {
    shape = broadcast_shapes(t, shape_of(a), shape_of(b));
  } else if (a) {
    broadcast(t, a, shape);
    broadcast(t, b, shape);
  }
  check_shape(t, shape);
  Shape flat_shape = {shape.rank > 0, {(int32_t)shape_count(shape)}};
  if (shape_count(shape) == 0) {
    return array_on(t, constant_new(t, TYPE_FLOAT, shape));
  }
  const Value *list = array_on(t, buffer_new(t, REGION_SCRATCH, TYPE_FLOAT, flat_shape));
  emit(t, OP_DRAW)->target = list->view;
  t->now.last->shape = flat_shape;
  return reshape(t, list, shape);
}

static const Value *argument_or(const Call *call, size_t index, double otherwise) {
  const Value *given = call->arguments[index];
  return given ? as_numbers(call->t, given) : number(call->t, TYPE_FLOAT, otherwise);
}

static const Value *call_random(const Call *call) {
  const Value *units = draw(call->t, call->arguments[0], NULL, NULL);
  return call->op == OP_NORMAL ? apply(call->t, OP_NORMAL, units, NULL, NULL) : units;
}

static const Value *call_uniform(const Call *call) {
  Translator *t = call->t;
  const Value *low = convert(t, argument_or(call, 0, 0), TYPE_FLOAT);
  const Value *high = argument_or(call, 1, 1);
  const Value *units = draw(t, call->arguments[2], low, high);
  return operate(t, OP_ADD, operate(t, OP_MULTIPLY, units, operate(t, OP_SUBTRACT, high, low)),
                 low);
}

static const Value *call_normal(const Call *call) {
  Translator *t = call->t;
  const Value *mean = argument_or(call, 0, 0);
  const Value *spread = argument_or(call, 1, 1);
  const Value *normals = apply(t, OP_NORMAL, draw(t, call->arguments[2], mean, spread), NULL, NULL);
  return operate(t, OP_ADD, operate(t, OP_MULTIPLY, normals, spread), mean);
}

static const Value *call_integers(const Call *call) {
  Translator *t = call->t;
  bool has_low = !is_absent(call->arguments[1]);
  const Value *low = convert(t, has_low ? call->arguments[0] : number(t, TYPE_INT, 0), TYPE_INT);
  const Value *high = convert(t, call->arguments[has_low], TYPE_INT);
  const Value *count = operate(t, OP_SUBTRACT, high, low);
  if (is_known(count) && rank_of(count) == 0 && known_number(count) <= 0) {
    refuse(t->pool, "integers has nothing to choose from, since high is left out of its range");
  }
  const Value *scaled = operate(t, OP_MULTIPLY, draw(t, call->arguments[2], low, high), count);
  return operate(t, OP_ADD, convert(t, scaled, TYPE_INT), low);
}

typedef struct {
  RuleFunction text; // a "*" before the last argument gives it all the rest, as a tuple
  const Value *(*call)(const Call *call);
  Op op;
  double number;
  bool is_method; // an array has it too
} Builtin;

#define REDUCING "a, axis=, keepdims="

static const Builtin builtins[] = {
    {{"np.zeros", "shape, dtype=", "An array of zeros."}, call_zeros},
    {{"np.ones", "shape, dtype=", "An array of ones."}, call_zeros, .number = 1},
    {{"np.full", "shape, fill_value, dtype=", "An array of one value."}, call_full},
    {{"np.zeros_like", "a, dtype=", "Zeros with the shape and type of a."}, call_zeros_like},
    {{"np.ones_like", "a, dtype=", "Ones with the shape and type of a."},
     call_zeros_like,
     .number = 1},
    {{"np.full_like", "a, fill_value, dtype=", "One value, with the shape and type of a."},
     call_full_like},
    {{"np.arange",
      "start, stop=, step=, dtype=", "Evenly spaced values, up to but not including stop."},
     call_arange},
    {{"np.linspace",
      "start, stop, num=, endpoint=, dtype=", "So many evenly spaced values from start to stop."},
     call_linspace},
    {{"np.eye", "N, M=, k=, dtype=", "A matrix with ones on a diagonal."}, call_eye},
    {{"np.array", "object, dtype=", "A new array from numbers, lists or another array."},
     call_array},
    {{"np.asarray", "a, dtype=", "The same, without a copy if a is such an array already."},
     call_asarray},
    {{"np.copy", "a", "A copy that can be changed on its own."}, call_array, .is_method = true},
    {{"np.astype", "x, dtype", "A copy as float, int or bool."}, call_array, .is_method = true},
    {{"np.concatenate", "arrays, axis=", "Joins arrays along an axis that they have."},
     call_concatenate},
    {{"np.stack", "arrays, axis=", "Joins arrays along a new axis."},
     call_concatenate,
     .number = 1},
    {{"np.reshape", "a, *shape", "The same elements in another shape; one size may be -1."},
     call_reshape,
     .is_method = true},
    {{"np.ravel", "a", "The elements as one list."}, call_ravel, .is_method = true},
    {{"np.transpose", "a, *axes", "The axes in reverse, or in the given order."},
     call_transpose,
     .is_method = true},
    {{"np.broadcast_to", "array, shape", "Repeats an array to fill a shape."}, call_broadcast_to},

    {{"np.outer", "a, b", "Each element of a times each element of b."}, call_outer},
    {{"np.dot", "a, b", "The product of vectors or matrices."}, call_dot, .is_method = true},
    {{"np.matmul", "x1, x2", "The same as x1 @ x2."}, call_matmul},
    {{"np.sum", REDUCING, "The sum."}, call_reduce, OP_ADD, .is_method = true},
    {{"np.mean", REDUCING, "The average."}, call_mean, .is_method = true},
    {{"np.max", REDUCING, "The greatest value."}, call_reduce, OP_GREATEST, .is_method = true},
    {{"np.min", REDUCING, "The least value."}, call_reduce, OP_LEAST, .is_method = true},
    {{"np.argmax", "a, axis=", "The index of the first greatest value."},
     call_argmax,
     OP_ARGMAX,
     .is_method = true},
    {{"np.argmin", "a, axis=", "The index of the first least value."},
     call_argmax,
     OP_ARGMIN,
     .is_method = true},
    {{"np.any", REDUCING, "Whether any value is true."}, call_any, OP_GREATEST, .is_method = true},
    {{"np.all", REDUCING, "Whether every value is true."}, call_any, OP_LEAST, .is_method = true},
    {{"np.linalg.norm", "x, ord=, axis=, keepdims=", "The length of a vector."}, call_norm},

    {{"np.abs", "x", "The size without the sign."}, call_elementwise, OP_ABS},
    {{"np.sign", "x", "-1, 0 or 1."}, call_elementwise, OP_SIGN},
    {{"np.square", "x", "x times itself."}, call_elementwise, OP_SQUARE},
    {{"np.sqrt", "x", "The square root."}, call_elementwise, OP_SQRT},
    {{"np.power", "x1, x2", "The same as x1 ** x2."}, call_elementwise, OP_POWER},
    {{"np.exp", "x", "e to the power of x."}, call_elementwise, OP_EXP},
    {{"np.expm1", "x", "exp(x) - 1, accurate for small x."}, call_elementwise, OP_EXPM1},
    {{"np.log", "x", "The natural logarithm."}, call_elementwise, OP_LOG},
    {{"np.log1p", "x", "log(1 + x), accurate for small x."}, call_elementwise, OP_LOG1P},
    {{"np.tanh", "x", "The hyperbolic tangent, from -1 to 1."}, call_elementwise, OP_TANH},
    {{"np.sin", "x", "The sine of an angle in radians."}, call_elementwise, OP_SIN},
    {{"np.cos", "x", "The cosine of an angle in radians."}, call_elementwise, OP_COS},
    {{"np.arctan2", "y, x", "The angle of the point (x, y), from -pi to pi."},
     call_elementwise,
     OP_ARCTAN2},
    {{"np.floor", "x", "Rounds down."}, call_elementwise, OP_FLOOR},
    {{"np.ceil", "x", "Rounds up."}, call_elementwise, OP_CEIL},
    {{"np.round", "a", "Rounds to the nearest whole number, and a half to the even one."},
     call_elementwise,
     OP_ROUND,
     .is_method = true},
    {{"np.minimum", "x1, x2", "The lesser of each pair."}, call_elementwise, OP_MINIMUM},
    {{"np.maximum", "x1, x2", "The greater of each pair."}, call_elementwise, OP_MAXIMUM},
    {{"np.clip", "a, a_min=, a_max=", "Keeps values between two limits."},
     call_clip,
     .is_method = true},
    {{"np.where", "condition, x, y", "x where the condition is true, and y elsewhere."},
     call_where},
    {{"np.logical_and", "x1, x2", "Whether both are true."}, call_logical, OP_AND},
    {{"np.logical_or", "x1, x2", "Whether either is true."}, call_logical, OP_OR},
    {{"np.logical_not", "x", "Whether it is false."}, call_logical, OP_XOR},
    {{"np.isnan", "x", "Whether a value is NaN, which is not a number."}, call_isnan},
    {{"np.isfinite", "x", "Whether a value is neither infinite nor NaN."}, call_isfinite},
    {{"np.float32", "x", "Converts to floats."}, call_cast, .number = TYPE_FLOAT},
    {{"np.int32", "x", "Converts to integers, towards zero."}, call_cast, .number = TYPE_INT},

    {{"float", "x", "One number as a float."}, call_scalar, .number = TYPE_FLOAT},
    {{"int", "x", "One number as an integer, towards zero."}, call_scalar, .number = TYPE_INT},
    {{"bool", "x", "Whether one number is not zero."}, call_scalar, .number = TYPE_BOOL},
    {{"len", "x", "The size of the first axis."}, call_len},
    {{"abs", "x", "The size without the sign."}, call_elementwise, OP_ABS},
    {{"min", "*values", "The least of some numbers."}, call_extreme, OP_MINIMUM},
    {{"max", "*values", "The greatest of some numbers."}, call_extreme, OP_MAXIMUM},
    {{"range", "start, stop=, step=", "Fixed integers for a loop."}, call_range, OP_TO_INT},
    {{"slice", "start, stop=, step=", "A fixed slice, to keep under a name."}, call_slice},

    {{"random.random", "size=", "Uniform draws from 0 up to 1."}, call_random},
    {{"random.uniform", "low=, high=, size=", "Uniform draws from low up to high."}, call_uniform},
    {{"random.normal",
      "loc=, scale=, size=", "Normal draws with this mean and standard deviation."},
     call_normal},
    {{"random.standard_normal", "size=", "Normal draws with mean 0 and standard deviation 1."},
     call_random,
     OP_NORMAL},
    {{"random.integers", "low, high=, size=", "Integers from low up to but not including high."},
     call_integers},

    // These have no help, and so are left out of lists.
    {{"flatten", "a"}, call_ravel, OP_COPY, .is_method = true},
    {{"item", "a"}, call_scalar, OP_COPY, .is_method = true},
    {{"np.float64", "x"}, call_cast, .number = TYPE_FLOAT},
    {{"np.int64", "x"}, call_cast, .number = TYPE_INT},
    {{"np.bool_", "x"}, call_cast, .number = TYPE_BOOL},
    {{"np.absolute", "x"}, call_elementwise, OP_ABS},
    {{"super", ""}, call_super},
    {{"hebbd.Rule.__init__", "trial"}, call_nothing},
};

enum { BUILTINS = sizeof builtins / sizeof *builtins };

const RuleFunction *rule_function_at(size_t index) {
  return index < BUILTINS && builtins[index].text.help ? &builtins[index].text : NULL;
}

static const Builtin *builtin_named(const char *path) {
  for (size_t i = 0; i < BUILTINS; i++) {
    if (is_word(builtins[i].text.name, path)) {
      return &builtins[i];
    }
  }
  return NULL;
}

static Value *path_value(Translator *t, const char *path) {
  Value *value = value_new(t, VALUE_PATH);
  value->text = path;
  return value;
}

const Value *find_module(Translator *t, const char *path) {
  bool exists = is_word(path, "np") || is_word(path, "np.linalg") || is_word(path, "hebbd") ||
                is_word(path, "hebbd.Rule");
  return exists ? path_value(t, path) : NULL;
}

const Value *find_builtin(Translator *t, const char *path) {
  static const struct {
    const char *name;
    double value;
  } constants[] = {{"np.pi", M_PI}, {"np.e", M_E}, {"np.inf", HUGE_VAL}, {"np.nan", (double)NAN}};
  const Builtin *builtin = builtin_named(path);
  if (builtin) {
    return builtin->is_method && !strchr(path, '.') ? NULL : path_value(t, path);
  }
  for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
    if (is_word(path, constants[i].name)) {
      return number(t, TYPE_FLOAT, constants[i].value);
    }
  }
  if (is_word(path, "np.newaxis")) {
    return value_new(t, VALUE_NONE);
  }
  return strchr(path, '.') ? find_module(t, path) : NULL;
}

const Value *find_method(Translator *t, const Value *array, const char *name) {
  Spelling spelling = {name};
  for (const Builtin *builtin = builtins; builtin < builtins + BUILTINS; builtin++) {
    const char *dot = strchr(builtin->text.name, '.');
    const char *own = dot ? dot + 1 : builtin->text.name;
    if (builtin->is_method && is_word(own, name)) {
      Value *method = path_value(t, builtin->text.name);
      method->self = array;
      return method;
    }
  }
  for (const Builtin *builtin = builtins; builtin < builtins + BUILTINS; builtin++) {
    if (builtin->is_method && strchr(builtin->text.name, '.')) {
      spelling_offer(&spelling, builtin->text.name + strlen("np."));
    }
  }
  const char *path = pool_print(t->pool, "np.%s", name);
  if (!spelling.nearest && !builtin_named(path)) {
    refuse_builtin(t, path);
  }
  refuse(t->pool, "an array has no %s; did you mean %s?", name,
         builtin_named(path) ? path : spelling.nearest);
}

void refuse_builtin(Translator *t, const char *path) {
  static const struct {
    const char *name, *advice;
  } alternatives[] = {
      {"np", "add the line: import numpy as np"},
      {"hebbd", "add the line: import hebbd"},
      {"np.random", "draw from trial.random, which you can keep as self.random"},
      {"np.hstack", "use np.concatenate"},
      {"np.vstack", "use np.concatenate or np.stack"},
      {"np.append", "use np.concatenate"},
      {"np.r_", "use np.concatenate"},
      {"np.roll", "use np.concatenate of two slices"},
      {"np.einsum", "use @, np.outer or np.sum"},
      {"np.empty", "use np.zeros"},
      {"np.identity", "use np.eye"},
      {"np.diag", "multiply by np.eye"},
      {"np.fill_diagonal", "multiply by 1 - np.eye(n)"},
      {"np.var", "use np.mean((x - np.mean(x)) ** 2)"},
      {"np.std", "use np.sqrt(np.mean((x - np.mean(x)) ** 2))"},
      {"np.fill", "write x[:] = value"},
      {"np.tan", "use np.sin(x) / np.cos(x)"},
      {"np.arctan", "use np.arctan2(x, 1)"},
      {"hebbd.MazeRule", "use hebbd.Rule"},
      {"hebbd.ArenaRule", "use hebbd.Rule"},
      {"random.choice", "index an array with random.integers"},
      {"print", "keep the value in an attribute, and trace it"},
      {"sum", "use np.sum"},
      {"any", "use np.any"},
      {"all", "use np.all"},
      {"round", "use np.round"},
      {"enumerate", "use for over range(len(x))"},
      {"zip", "use for over range(len(x))"},
      {"reversed", "use a range with a step of -1"},
  };
  for (size_t i = 0; i < sizeof alternatives / sizeof *alternatives; i++) {
    if (is_word(path, alternatives[i].name)) {
      refuse(t->pool, "%s cannot be used here; %s", path, alternatives[i].advice);
    }
  }
  Spelling spelling = {path};
  for (size_t i = 0; rule_function_at(i); i++) {
    spelling_offer(&spelling, builtins[i].text.name);
  }
  if (!strchr(path, '.')) {
    refuse(t->pool, "%s has no value here; %s", path,
           spelling_advice(t->pool, &spelling, "set it before this line"));
  }
  refuse(t->pool, "%s is not among the functions of a rule; %s", path,
         spelling_advice(t->pool, &spelling,
                         "write it with those in the manual, or give the class to the Python "
                         "client, which knows more of NumPy"));
}

// The arguments from `first` on that have no names, as one.
static Arguments gather_rest(Translator *t, const Arguments *arguments, size_t first) {
  size_t end = 0;
  while (end < arguments->count && !arguments->names[end]) {
    end++;
  }
  if (end < first || end < arguments->count) {
    refuse(t->pool, "give this function its arguments in order, without names");
  }
  Arguments gathered = {0};
  for (size_t i = 0; i < first; i++) {
    add_argument(t, &gathered, NULL, arguments->values[i]);
  }
  add_argument(t, &gathered, NULL,
               tuple_of(t, end > 0 ? arguments->values + first : NULL, end - first));
  return gathered;
}

const Value *call_builtin(Translator *t, const char *path, const Arguments *arguments) {
  const Builtin *builtin = builtin_named(path);
  if (!builtin) {
    refuse(t->pool, "%s cannot be called", path);
  }
  const char *names[ARGUMENTS_MAX];
  size_t count = 0;
  size_t needed = 0;
  Arguments given = *arguments;
  size_t size = strlen(builtin->text.arguments) + 1;
  char *list = memcpy(pool_take(t->pool, size), builtin->text.arguments, size);
  for (char *rest = NULL, *name; (name = strtok_r(list, ", ", &rest)); list = NULL) {
    given = *name == '*' ? gather_rest(t, arguments, count) : given;
    needed += !strchr(name, '=');
    names[count++] = strsep(&name, "=");
  }
  Call call = {t, builtin->op, builtin->number};
  match_arguments(t, path, &given, names, count, call.arguments);
  for (size_t i = 0; i < needed; i++) {
    if (!call.arguments[i]) {
      refuse(t->pool, "%s needs its argument %s; it takes (%s)", path, names[i],
             builtin->text.arguments);
    }
  }
  return builtin->call(&call);
}
