// NumPy's functions that make a new array.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

static Type type_named(Translator *t, const Value *dtype, Type otherwise) {
  if (is_absent(dtype)) {
    return otherwise;
  }
  const char *name = dtype->kind == VALUE_PATH || dtype->kind == VALUE_STRING ? dtype->text : "";
  name += strncmp(name, "np.", 3) == 0 ? 3 : 0;
  static const struct {
    const char *name;
    Type type;
  } types[] = {{"bool", TYPE_BOOL},     {"bool_", TYPE_BOOL},   {"int", TYPE_INT},
               {"int32", TYPE_INT},     {"int64", TYPE_INT},    {"float", TYPE_FLOAT},
               {"float32", TYPE_FLOAT}, {"float64", TYPE_FLOAT}};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    if (is_word(name, types[i].name)) {
      return types[i].type;
    }
  }
  refuse(t->pool, "a dtype must be float, int or bool, but this is %s", describe(t, dtype));
}

static const Value *filled(Translator *t, Shape shape, const Value *value, const Value *dtype,
                           Type otherwise) {
  value = is_absent(dtype) ? convert(t, value, otherwise)
                           : cast(t, value, type_named(t, dtype, otherwise));
  return as_array(copy_of(t, broadcast(t, value, shape)));
}

static const Value *call_zeros(const Call *call) {
  Translator *t = call->t;
  return filled(t, as_shape(t, call->arguments[0]), number(t, TYPE_INT, call->builtin->fill_value),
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
  return filled(t, shape_of(model), number(t, TYPE_INT, call->builtin->fill_value),
                call->arguments[1], model->type);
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
  return is_array(value) || value->array->has_no_axes ? value : as_array(copy_of(call->t, value));
}

// The integers from 0 up to `count`.
static const Value *integers_below(Translator *t, double count) {
  Buffer *constant = constant_new(t, TYPE_INT, (Shape){1, {(int32_t)fmin(count, INT32_MAX)}});
  for (int32_t i = 0; i < count; i++) {
    constant->values[i] = i;
  }
  return array_on(t, constant);
}

static const Value *call_arange(const Call *call) {
  Translator *t = call->t;
  const Value *const *range =
      range_of(t, call->arguments[0], call->arguments[1], call->arguments[2], TYPE_FLOAT)->items;
  const Value *values =
      operate(t, OP_MULTIPLY, integers_below(t, known_number(range[1])), range[2]);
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
  const Value *share = operate(t, OP_DIVIDE, integers_below(t, count),
                               number(t, TYPE_INT, fmax(count - has_end, 1)));
  const Value *values = operate(t, OP_ADD, operate(t, OP_MULTIPLY, share, width), start);
  return convert(t, values, type_named(t, given[4], TYPE_FLOAT));
}

static const Value *call_eye(const Call *call) {
  Translator *t = call->t;
  const Value *const *given = call->arguments;
  const Value *sizes[] = {given[0], is_absent(given[1]) ? given[0] : given[1]};
  Shape shape = as_shape(t, tuple_of(t, sizes, 2));
  const Value *rows = as_column(t, integers_below(t, shape.sizes[0]));
  rows = given[2] ? operate(t, OP_ADD, rows, given[2]) : rows;
  return convert(t, operate(t, OP_EQUAL, rows, integers_below(t, shape.sizes[1])),
                 type_named(t, given[3], TYPE_FLOAT));
}

const Builtin creation_builtins[] = {
    {{"np.zeros", "shape, dtype=", "An array of zeros."}, call_zeros},
    {{"np.ones", "shape, dtype=", "An array of ones."}, call_zeros, .fill_value = 1},
    {{"np.full", "shape, fill_value, dtype=", "An array of one value."}, call_full},
    {{"np.zeros_like", "a, dtype=", "Zeros with the shape and type of a."}, call_zeros_like},
    {{"np.ones_like", "a, dtype=", "Ones with the shape and type of a."},
     call_zeros_like,
     .fill_value = 1},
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
    {{0}},
};
