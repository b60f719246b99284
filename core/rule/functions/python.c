// Python's own functions.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

static const Value *single(Translator *t, const Value *value) {
  value = as_numbers(t, value);
  if (shape_count(shape_of(value)) != 1) {
    refuse(t->pool,
           "a single number is needed here, but this is %s; for a whole array, use .astype(), "
           "np.minimum or np.maximum",
           describe(t, value));
  }
  return reshape(t, value, (Shape){0});
}

static const Value *call_item(const Call *call) {
  const Value *value = single(call->t, call->arguments[0]);
  return value->array->has_no_axes ? copy_of(call->t, value) : value;
}

static const Value *call_scalar(const Call *call) {
  return cast(call->t, call_item(call), call->builtin->type);
}

static const Value *call_abs(const Call *call) {
  return operate(call->t, OP_ABS, call->arguments[0], NULL);
}

static const Value *call_len(const Call *call) {
  const Value *value = call->arguments[0];
  double length =
      is_array(value) ? shape_of(value).sizes[0] : (double)as_tuple(call->t, value)->count;
  return parameter(call->t, TYPE_INT, length);
}

static const Value *call_extreme(const Call *call) {
  Translator *t = call->t;
  const Value *values = call->arguments[0];
  const Value *list = as_numbers(t, values->count == 1 ? values->items[0] : tuple_of(t, NULL, 0));
  if (values->count == 1 && rank_of(list) == 1) {
    return reduce(t, call->builtin->op == OP_MAXIMUM ? OP_GREATEST : OP_LEAST, list);
  }
  if (values->count < 2) {
    refuse(t->pool, "min and max take several numbers, or one list of them; use np.min or np.max");
  }
  const Value *result = single(t, values->items[0]);
  for (size_t i = 1; i < values->count; i++) {
    result = operate(t, call->builtin->op, result, single(t, values->items[i]));
  }
  return result;
}

static const Value *call_range(const Call *call) {
  const Value *const *given = call->arguments;
  return range_of(call->t, given[0], given[1], given[2], TYPE_INT);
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

const Builtin python_builtins[] = {
    {{"float", "x", "One number as a float."}, call_scalar, .type = TYPE_FLOAT},
    {{"int", "x", "One number as an integer, towards zero."}, call_scalar, .type = TYPE_INT},
    {{"bool", "x", "Whether one number is not zero."}, call_scalar, .type = TYPE_BOOL},
    {{"len", "x", "The size of the first axis."}, call_len},
    {{"abs", "x", "The size without the sign."}, call_abs},
    {{"min", "*values", "The least of some numbers."}, call_extreme, OP_MINIMUM},
    {{"max", "*values", "The greatest of some numbers."}, call_extreme, OP_MAXIMUM},
    {{"range", "start, stop=, step=", "Fixed integers for a loop."}, call_range},
    {{"slice", "start, stop=, step=", "A fixed slice, to keep under a name."}, call_slice},
    {{"item", "a"}, call_item, .is_method = true},
    {{"super", ""}, call_super},
    {{"hebbd.Rule.__init__", "trial"}, call_nothing},
    {{0}},
};
