// NumPy's functions that work on each element.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

static const Value *call_elementwise(const Call *call) {
  return operate(call->t, call->builtin->op, call->arguments[0], call->arguments[1]);
}

static const Value *call_logical(const Call *call) {
  Translator *t = call->t;
  const Value *b = call->arguments[1] ? call->arguments[1] : number(t, TYPE_BOOL, 1);
  const Value *a = convert(t, call->arguments[0], TYPE_BOOL);
  return operate(t, call->builtin->op, a, convert(t, b, TYPE_BOOL));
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

static const Value *call_cast(const Call *call) {
  return copy_of(call->t, cast(call->t, call->arguments[0], call->builtin->type));
}

const Builtin elementwise_builtins[] = {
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
    {{"np.float32", "x", "Converts to floats."}, call_cast, .type = TYPE_FLOAT},
    {{"np.int32", "x", "Converts to integers, towards zero."}, call_cast, .type = TYPE_INT},
    {{"np.float64", "x"}, call_cast, .type = TYPE_FLOAT},
    {{"np.int64", "x"}, call_cast, .type = TYPE_INT},
    {{"np.bool_", "x"}, call_cast, .type = TYPE_BOOL},
    {{"np.absolute", "x"}, call_elementwise, OP_ABS},
    {{0}},
};
