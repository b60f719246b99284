// NumPy's products, and its functions that reduce an array along its axes.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

static const Value *call_outer(const Call *call) {
  Translator *t = call->t;
  const Value *column = as_column(t, flatten(t, call->arguments[0]));
  return operate(t, OP_MULTIPLY, column, flatten(t, call->arguments[1]));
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

// Reduces `value` along each of the axes, in increasing order.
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
  return reduce_axes(call, call->builtin->op, as_numbers(call->t, given[0]), given[1], given[2]);
}

static const Value *call_any(const Call *call) {
  const Value *const *given = call->arguments;
  return reduce_axes(call, call->builtin->op, convert(call->t, given[0], TYPE_BOOL), given[1],
                     given[2]);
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
  // An empty array is refused by `reduce`, whichever axis was given.
  if (is_absent(axis) || shape_count(shape_of(value)) == 0) {
    return reduce(t, call->builtin->op, flatten(t, value));
  }
  as_axis(t, axis, rank_of(value)); // refuses a tuple, which reduce_axes would take
  return reduce_axes(call, call->builtin->op, value, axis, NULL);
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

#define REDUCING "a, axis=, keepdims="

const Builtin reduction_builtins[] = {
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
    {{0}},
};
